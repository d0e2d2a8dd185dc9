package dev.skewscope.analyzer.rules.remediation;

import dev.skewscope.analyzer.attribution.CauseId;
import dev.skewscope.analyzer.attribution.CauseShares;
import dev.skewscope.analyzer.attribution.ShardKeyLoad;
import dev.skewscope.analyzer.attribution.ShardTraffic;
import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.PeerComparison;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.analyzer.findings.Remediation;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.MonitorAlternatives;
import dev.skewscope.analyzer.rules.SizedKeys;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.snapshot.ServerInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Builds the remediation for an overloaded shard: for its largest kind of cause, and any other with
 * at least 25% of the excess.
 */
public final class SkewRemediation {
  private static final double MIN_ADVISED_SHARE = 0.25;

  /** If no key or hash tag has this fraction of their total, moving slots can separate them. */
  private static final double MIN_DOMINANT_SHARE = 0.25;

  private static final int LARGE_VALUE_BYTES = 10 << 10;
  private static final String FULL_SCAN_ADVICE =
      "Audit with a full scan to see which keys it holds.";

  private final DeploymentModel model;
  private final PeerComparison comparison;
  private final ShardModel shard;
  private final ShardMetric metric;
  private final RemediationBuilder remediation;
  private final boolean isCluster;
  private final ShardMetric balanceMetric;

  public SkewRemediation(DeploymentModel model, PeerComparison comparison, ShardMetric metric) {
    this.model = model;
    this.comparison = comparison;
    shard = comparison.shard();
    this.metric = metric;
    remediation = new RemediationBuilder(model.snapshot(), shard.getAddress());
    isCluster = model.snapshot().isCluster();
    balanceMetric = metric.isTraffic() ? ShardMetric.COMMANDS : ShardMetric.MEMORY;
  }

  public Remediation build(CauseShares causeShares, Function<CauseId, String> describeCause) {

    Map<Cause.Kind, List<CauseShares.CauseShare>> byKind =
        causeShares.parts().stream()
            .collect(
                Collectors.groupingBy(
                    part -> part.causeId().kind(), LinkedHashMap::new, Collectors.toList()));
    List<List<CauseShares.CauseShare>> groups = new ArrayList<>(byKind.values());
    groups.sort(Comparator.comparingDouble(SkewRemediation::sumShares).reversed());
    for (int index = 0;
        index < groups.size() && (index == 0 || sumShares(groups.get(index)) >= MIN_ADVISED_SHARE);
        index++) {
      List<CauseShares.CauseShare> parts = groups.get(index);
      CauseId largestCause = parts.getFirst().causeId();
      boolean noDominantCause = parts.getFirst().share() < MIN_DOMINANT_SHARE * sumShares(parts);
      if (noDominantCause && isCluster && largestCause.slot() != null) {
        remediation.addSlotMove(
            "No single "
                + (largestCause.kind() == Cause.Kind.HASH_TAG ? "hash tag" : "key")
                + " dominates the excess, so move slots by "
                + balanceMetric.getLabel()
                + " to balance the load.",
            balanceMetric);
      } else {
        addCauseAdvice(largestCause, describeCause.apply(largestCause), causeShares);
      }
    }
    return remediation.build();
  }

  private static double sumShares(List<CauseShares.CauseShare> parts) {
    return parts.stream().mapToDouble(CauseShares.CauseShare::share).sum();
  }

  private void addCauseAdvice(CauseId causeId, String description, CauseShares causeShares) {
    switch (causeId.kind()) {
      case SLOT_COUNT -> {
        if (isCluster) {
          remediation.addSlotMove(
              "Move slots from it to the less loaded primaries.", balanceMetric);
        } else {
          remediation.addAdvice(
              "Give it fewer slots or a lower weight, or use more virtual nodes; skewscope simulate shows what each would move.");
        }
      }
      case BIG_KEY -> addBigKeyAdvice(causeId, description);
      case HOT_KEY -> addHotKeyAdvice(causeId, description);
      case HASH_TAG ->
          TagRemediation.addAdvice(
              remediation,
              shard.getPrimary(),
              causeId.subject(),
              Objects.requireNonNull(causeId.slot()),
              balanceMetric);
      case PATTERN ->
          new PatternRemediation(model, comparison, Objects.requireNonNull(causeId.subject()))
              .addAdvice(remediation, balanceMetric);
      case CLIENT_BUFFER -> addBufferAdvice(Objects.requireNonNull(causeId.subject()));
      case QUERY_BUFFER ->
          OverheadRemediation.addQueryBufferAdvice(
              remediation, Objects.requireNonNull(causeId.subject()));
      case EXPIRED_KEYS -> OverheadRemediation.addExpiredKeysAdvice(remediation);
      case OVERHEAD ->
          OverheadRemediation.addAdvice(remediation, Objects.requireNonNull(causeId.overhead()));
      case COMMAND, SCRIPT, CHANNEL -> addOperationAdvice(causeId, causeShares);
      case UNEXPLAINED -> {
        if (!metric.isTraffic()) {
          addUnexplainedDataAdvice();
        } else {
          addUnexplainedTrafficAdvice();
        }
      }
    }
  }

  private void addBigKeyAdvice(CauseId causeId, String description) {
    SizedKeys.listSizedKeys(shard).stream()
        .filter(largeKey -> matchesKey(causeId, largeKey.key()))
        .findFirst()
        .ifPresentOrElse(
            largeKey ->
                KeyRemediation.addBigKeyAdvice(
                    remediation.addAdvice(
                        "Shrink " + description + ", since moving it would only move the problem."),
                    shard.getPrimary(),
                    largeKey),
            () -> remediation.addAdvice(FULL_SCAN_ADVICE));
  }

  private void addHotKeyAdvice(CauseId causeId, String description) {
    String name = causeId.subject();
    if (name == null) {
      remediation
          .addAdvice(getSamplingAdvice())
          .addTagListing(null, Objects.requireNonNull(causeId.slot()));
      return;
    }
    remediation.addAdvice("Reduce the load on " + description + ".");
    ShardKeyLoad.listLoads(shard.getNodes(), new ShardTraffic(shard.getNodes(), model.patterns()))
        .stream()
        .filter(key -> matchesKey(causeId, key.key()))
        .findFirst()
        .ifPresentOrElse(
            key ->
                KeyRemediation.addHotKeyAdvice(
                    remediation,
                    shard,
                    key,
                    metric != ShardMetric.COMMANDS
                        && key.byteRate() >= LARGE_VALUE_BYTES * key.commandRate()),
            () -> KeyRemediation.addFrequentKeyAdvice(remediation, causeId.database(), name));
  }

  private void addOperationAdvice(CauseId causeId, CauseShares causeShares) {
    String subject = Objects.toString(causeId.subject());
    KeyGroup group =
        causeId.kind() == Cause.Kind.CHANNEL
            ? KeyGroup.ofChannel(shard.getPrimary(), subject)
            : KeyGroup.ofScript(shard.getPrimary(), subject);
    group
        .findLibraryAdvice(true)
        .ifPresentOrElse(
            remediation::addAdvice,
            () ->
                OperationRemediation.addAdvice(
                    remediation,
                    metric.findBusiestNode(shard).getAddress(),
                    Objects.requireNonNull(causeShares.details().get(causeId)),
                    isCluster));
  }

  private void addBufferAdvice(String client) {
    ClientBufferStats clients = shard.getPrimary().clients();
    if (clients != null
        && clients.buffers().stream()
            .anyMatch(buffer ->
                buffer.address().equals(client)
                    && buffer.kind() == ClientBufferStats.Kind.REPLICA)) {
      remediation
          .addAdvice("Find out why the replica " + client + " lags.")
          .addCommand("INFO", "replication");
    } else {
      remediation
          .addAdvice(
              "Disconnect "
                  + client
                  + ", which frees its buffer at once; then find out why it stopped reading.")
          .addClientKill(client);
    }
  }

  private void addUnexplainedTrafficAdvice() {
    KeyspaceStats scan = shard.getPrimary().keyspace();
    if (shard.getPrimary().traffic() != null) {
      remediation.addAdvice(
          metric == ShardMetric.NETWORK
              ? "MONITOR does not show the size of replies: look for wide ranges of collections, large script results, and subscribers."
              : "Observe for longer, and compare its command statistics with its peers'.");
    } else {
      if (scan != null && !scan.frequentKeys().isEmpty()) {
        NamedKey key =
            Collections.max(
                    scan.frequentKeys(),
                    Comparator.comparingInt(KeyspaceStats.FrequentKey::frequency))
                .key();
        remediation.addAdvice(
            "Start with the key "
                + FindingText.formatKey(key.name(), key.database())
                + ", which has its highest access counter.");
      }
      remediation.addAdvice(getSamplingAdvice());
    }
    remediation.addNodeCommand(metric.findBusiestNode(shard).getAddress(), "INFO", "commandstats");
  }

  private void addUnexplainedDataAdvice() {
    KeyspaceStats scan = shard.getRepresentativeScan();
    ServerInfo server = shard.getPrimary().server();
    if (scan == null || scan.coverage() != KeyspaceStats.Coverage.FULL) {
      remediation.addAdvice(FULL_SCAN_ADVICE);
    } else if (shard.getPrimary().clients() == null) {
      remediation.addAdvice("Audit with CLIENT LIST to see whether its clients' buffers hold it.");
    } else {
      remediation
          .addAdvice("Compare its INFO memory with its peers'.")
          .addAdvice("MEMORY USAGE can miss one huge element in a large collection.");
      if (server != null && server.getServerVersion().isValkey()) {
        remediation.addAdvice(
            "Valkey 9 omits large queued replies from omem, so look for a client or subscriber whose oll stays above 0.");
      }
    }
    remediation.addCommand("INFO", "memory");
  }

  private String getSamplingAdvice() {
    boolean isMonitorUnavailable =
        shard
            .getPrimary()
            .findGap(CollectionGap.Source.MONITOR)
            .filter(gap -> gap.kind() != CollectionGap.Kind.SKIPPED)
            .isPresent();
    return (isMonitorUnavailable
            ? "MONITOR could not run there."
            : "Audit with MONITOR to see which keys take the load.")
        + MonitorAlternatives.findAdvice(model.snapshot(), shard.getPrimary())
            .map(advice -> " " + advice)
            .orElse("");
  }

  private static boolean matchesKey(CauseId causeId, NamedKey key) {
    return key.name().equals(causeId.subject()) && key.database() == causeId.database();
  }
}
