package dev.skewscope.analyzer.rules.remediation;

import dev.skewscope.analyzer.attribution.ShardKeyLoad;
import dev.skewscope.analyzer.attribution.ShardTraffic.KeyAccess;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.model.text.UnitFormat;
import java.util.Optional;

/** The remediation for one big key or hot key. */
public final class KeyRemediation {
  /** An element of this size is itself a big value, so regrouping the elements gains little. */
  private static final long HUGE_ELEMENT_BYTES = 512 << 10;

  private static final double MIN_MISS_SHARE = 0.5;

  private static final String UNKNOWN_DIRECTION_ADVICE =
      "If it is mostly read, cache it in the clients; if written, split it over several keys.";

  private KeyRemediation() {}

  public static RemediationBuilder addBigKeyAdvice(
      RemediationBuilder remediation, NodeSnapshot node, KeyspaceStats.LargeKey largeKey) {
    KeyDetail detail = largeKey.detail();
    KeyGroup group = KeyGroup.ofKey(node, largeKey.key(), detail);
    Optional<String> libraryAdvice = group.findLibraryAdvice(false);
    long elementCount = detail.countElements();
    if (libraryAdvice.isPresent()) {
      remediation.addAdvice(libraryAdvice.get());
    } else {
      if (elementCount > 0
          && detail.bytes() / elementCount >= HUGE_ELEMENT_BYTES
          && !detail.type().equals("stream")) {
        remediation.addAdvice(
            "It has only "
                + UnitFormat.formatCount(elementCount, "element")
                + ", of "
                + UnitFormat.formatBytes((double) detail.bytes() / elementCount)
                + " on average, so the size is in the values. Compress them, divide each into chunks, or keep them in an object store.");
      } else {
        RetentionEvidence.findKeyAdvice(group, detail).ifPresent(remediation::addAdvice);
        addTypeAdvice(remediation, largeKey);
      }
      remediation.addAdvice("If nothing needs it, remove it with UNLINK, not DEL.");
    }
    return remediation.addKeyCommand(
        largeKey.key().database(), largeKey.key().name(), "MEMORY USAGE");
  }

  private static void addTypeAdvice(
      RemediationBuilder remediation, KeyspaceStats.LargeKey largeKey) {
    int database = largeKey.key().database();
    String name = largeKey.key().name();
    switch (largeKey.detail().type()) {
      case "string" ->
          remediation
              .addAdvice(
                  "Compress the value, split it over several keys, or keep it in an object store.")
              .addKeyCommand(database, name, "STRLEN");
      case "hash" ->
          remediation
              .addAdvice(
                  "Split it into several hashes by a hash of the field, and read it with HSCAN or HMGET.")
              .addKeyCommand(database, name, "HLEN");
      case "set" ->
          remediation
              .addAdvice(
                  "Split it into several sets by a hash of the member, and read it with SSCAN.")
              .addKeyCommand(database, name, "SCARD");
      case "zset" ->
          remediation
              .addAdvice(
                  "Trim it in batches with ZREMRANGEBYRANK or ZREMRANGEBYSCORE, or split it by score range.")
              .addKeyCommand(database, name, "ZCARD");
      case "list" ->
          remediation
              .addAdvice(
                  "If it is a queue, its consumers are behind. Otherwise cap it with LTRIM, in batches.")
              .addKeyCommand(database, name, "LLEN");
      case "stream" -> StreamRemediation.addAdvice(remediation, largeKey);
      default -> remediation.addAdvice("Split it over several keys.");
    }
  }

  /** {@code hotByBytes} is whether the key is hot by bandwidth rather than by command rate. */
  public static RemediationBuilder addHotKeyAdvice(
      RemediationBuilder remediation, ShardModel shard, ShardKeyLoad key, boolean hotByBytes) {
    KeyAccess sample = key.sample();
    Optional<Boolean> direction = key.findMostlyReads(hotByBytes);
    boolean mostlyReads = direction.orElse(false);
    KeyGroup group =
        KeyGroup.ofKey(shard.getPrimary(), key.key(), sample == null ? null : sample.detail());
    Optional<String> libraryAdvice = group.findLibraryAdvice(true);
    if (libraryAdvice.isPresent()) {
      remediation.addAdvice(libraryAdvice.get());
    } else if (direction.isEmpty()) {
      remediation.addAdvice(
          hotByBytes
              ? "Transfer less of it at a time: read or write only the part that is needed, compress it, or cache it in the clients."
              : UNKNOWN_DIRECTION_ADVICE);
    } else if (mostlyReads && isMissing(shard, key.key())) {
      remediation.addAdvice(
          "The key does not exist, so its reads miss. If it is a cache entry, this is a stampede that also reaches its origin: let one client rebuild it under a lock (SET NX), check that its write succeeds, and cache an empty result too. If clients poll for it, poll less often.");
    } else if (hotByBytes && mostlyReads && sample != null && sample.inferred()) {
      remediation.addAdvice(
          "Read fewer elements at a time, make them smaller, or cache the result in the clients.");
    } else if (hotByBytes) {
      remediation.addAdvice(
          mostlyReads
              ? "Avoid reading the full value: read only the part that is needed, compress it, or cache it in the clients (CLIENT TRACKING invalidates their copies)."
              : "Avoid rewriting the full value: split it, so that a write sends only what changed.");
    } else if (mostlyReads) {
      remediation
          .addAdvice(
              "Cache it in the clients, for a second or until CLIENT TRACKING reports a change.")
          .addAdvice(
              shard.getReplicas().isEmpty()
                  ? "Or add a replica and read from that."
                  : "Or spread its reads over the shard's replicas.");
    } else if (remediation.hasOneShard()) {
      remediation.addAdvice(
          "Batch its writes in the clients. On one server, splitting the key does not reduce the load.");
    } else if (TagRemediation.findJointUser(group).isPresent()) {
      remediation.addAdvice(
          "Batch its writes in the clients. It is used together with other keys of its slot, so split it only together with those, into sets that each have their own hash tag.");
    } else {
      remediation
          .addAdvice(
              "Split it into several keys"
                  + (key.key().tag() == null ? "" : " with different hash tags")
                  + ", write to one at random and combine them when reading, or batch the writes in the clients.")
          .addAdvice("Replicas and caches do not help with writes.");
    }
    return remediation.addKeyCommand(
        key.key().database(), key.key().name(), hotByBytes ? "MEMORY USAGE" : "TYPE");
  }

  /** Whether a capture shows misses, or the key was absent after the sample and INFO has misses. */
  private static boolean isMissing(ShardModel shard, NamedKey key) {
    return shard.getNodes().stream().anyMatch(node -> isMissing(node, key));
  }

  private static boolean isMissing(NodeSnapshot node, NamedKey key) {
    TrafficStats traffic = node.traffic();
    Long serverMisses =
        node.server() == null ? null : node.server().findInfoField("keyspace_misses");
    return traffic != null
        && traffic.keys().keys().stream()
            .filter(row -> row.key().equals(key))
            .anyMatch(row ->
                (row.replies() != null && 2 * row.replies().replies() > row.reads())
                    ? row.replies().misses() >= MIN_MISS_SHARE * row.replies().replies()
                    : traffic.keys().isMissing(key)
                        && (serverMisses == null || serverMisses >= MIN_MISS_SHARE * row.reads()));
  }

  public static RemediationBuilder addFrequentKeyAdvice(
      RemediationBuilder remediation, int database, String key) {
    return remediation
        .addAdvice(UNKNOWN_DIRECTION_ADVICE)
        .addKeyCommand(database, key, "OBJECT FREQ");
  }
}
