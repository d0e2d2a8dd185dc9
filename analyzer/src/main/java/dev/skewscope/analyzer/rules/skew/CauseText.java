package dev.skewscope.analyzer.rules.skew;

import dev.skewscope.analyzer.attribution.CauseDetail;
import dev.skewscope.analyzer.attribution.CauseId;
import dev.skewscope.analyzer.attribution.CauseShares;
import dev.skewscope.analyzer.attribution.ChannelLoad;
import dev.skewscope.analyzer.attribution.OperationLoad;
import dev.skewscope.analyzer.attribution.OverheadKind;
import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.model.redis.CommandTrait;
import dev.skewscope.model.snapshot.CallStats;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Names the causes of one shard's excess, and states their measurements. */
public record CauseText(
    DeploymentModel model, ShardModel shard, ShardMetric metric, CauseShares causeShares) {
  /** Smaller causes get no sentence of evidence. */
  private static final double MIN_DETAILED_SHARE = 0.1;

  /**
   * A script that issues this fraction of a shard's commands is named beside the keys that they
   * use.
   */
  private static final double MIN_SCRIPT_COMMAND_FRACTION = 0.25;

  static String getPlural(Cause.Kind kind) {
    return switch (kind) {
      case BIG_KEY -> "big keys";
      case HOT_KEY -> "hot keys";
      case HASH_TAG -> "hash tags";
      case PATTERN -> "patterns";
      case CLIENT_BUFFER -> "output buffers";
      case QUERY_BUFFER -> "query buffers";
      case COMMAND -> "commands";
      case SCRIPT -> "scripts";
      case CHANNEL -> "channels";
      case SLOT_COUNT, EXPIRED_KEYS, OVERHEAD, UNEXPLAINED -> "kinds of overhead";
    };
  }

  public String describeCause(CauseId causeId) {
    String subject = causeId.subject();
    if (subject == null) {
      return switch (causeId.kind()) {
        case SLOT_COUNT ->
            model.snapshot().isCluster()
                ? "its larger share of the slots"
                : "its larger part of the hash space";
        case BIG_KEY -> "strings of 1 MiB or more";
        case EXPIRED_KEYS -> "expired keys that were not yet reclaimed";
        case SCRIPT -> "scripts";
        case CHANNEL -> "pub/sub on many channels";
        default -> "slot " + causeId.slot();
      };
    }
    CauseDetail detail = causeShares.details().get(causeId);
    return switch (causeId.kind()) {
      case BIG_KEY, HOT_KEY -> "the key " + FindingText.formatKey(subject, causeId.database());
      case HASH_TAG -> "the hash tag " + FindingText.formatHashTag(subject);
      case PATTERN -> "the pattern " + FindingText.formatName(subject);
      case CLIENT_BUFFER -> "the output buffer of " + subject;
      case QUERY_BUFFER -> "the query buffer of " + subject;
      case COMMAND -> FindingText.formatName(subject) + formatTargets(detail);
      case SCRIPT ->
          (detail instanceof OperationLoad load && load.hasTrait(CommandTrait.FUNCTION_CALL)
                  ? "the function "
                  : "the script ")
              + FindingText.formatName(subject)
              + formatTargets(detail);
      case CHANNEL -> "the channel " + FindingText.formatName(subject);
      case SLOT_COUNT, EXPIRED_KEYS, OVERHEAD, UNEXPLAINED -> subject;
    };
  }

  /** Names the replica that has most of the shard's load; empty if the primary has it. */
  String formatBusyReplica() {
    NodeSnapshot busiestNode = metric.findBusiestNode(shard);
    if (busiestNode.isPrimary()) {
      return "";
    }
    double share =
        Objects.requireNonNull(metric.findValue(busiestNode)) / metric.requireValue(shard);
    return ". The busy process is its replica "
        + busiestNode.getAddress()
        + (metric == ShardMetric.CPU
            ? ""
            : ", with " + UnitFormat.formatPercent(share) + " of that");
  }

  /** One sentence for each large cause that has measurements of its own. */
  public List<String> listEvidence() {
    List<CauseId> causes =
        new ArrayList<>(
            causeShares.parts().stream()
                .filter(part -> part.share() >= MIN_DETAILED_SHARE)
                .map(CauseShares.CauseShare::causeId)
                .toList());
    if (metric == ShardMetric.COMMANDS) {
      causeShares.details().values().stream()
          .filter(this::isDominantScript)
          .forEach(script -> causes.add(script.causeId()));
    }
    return causes.stream().distinct().map(this::findEvidence).filter(Objects::nonNull).toList();
  }

  private boolean isDominantScript(CauseDetail detail) {
    return detail instanceof OperationLoad load
        && load.sample() != null
        && load.hasTrait(CommandTrait.SCRIPT)
        && load.callsPerSecond()
                * (1 + (double) load.sample().innerCommands() / load.sample().count())
            >= MIN_SCRIPT_COMMAND_FRACTION * metric.requireValue(shard);
  }

  private @Nullable String findEvidence(CauseId causeId) {
    return switch (causeShares.details().get(causeId)) {
      case OperationLoad load -> describeOperation(load);
      case ChannelLoad load -> describeChannel(load);
      case null ->
          switch (causeId.kind()) {
            case EXPIRED_KEYS ->
                describeExpiredKeys(Objects.requireNonNull(shard.getExpiredKeys()));
            case QUERY_BUFFER -> describeQueryBuffer(Objects.requireNonNull(causeId.subject()));
            case OVERHEAD -> findOverheadEvidence(Objects.requireNonNull(causeId.overhead()));
            default -> null;
          };
    };
  }

  private String describeOperation(OperationLoad load) {
    CallStats.Operation sample = load.sample();
    double micros = load.getSecondsPerCall() * 1e6;
    return "Calls of "
        + describeCause(load.causeId())
        + ": "
        + UnitFormat.formatRate(load.callsPerSecond())
        + " a second, at "
        + (load.estimated() ? "an estimated " : "")
        + (micros < 1000
            ? UnitFormat.formatCount(micros) + " µs"
            : UnitFormat.formatRate(micros / 1000) + " ms")
        + (sample == null || sample.innerCommands() == 0
            ? ""
            : " and "
                + UnitFormat.formatCount(
                    (double) sample.innerCommands() / sample.count(), "command"))
        + " each"
        + (load.clients().isEmpty() ? "" : ", from " + FindingText.formatClients(load.clients()))
        + "."
        + (metric == ShardMetric.NETWORK
            ? " It has most of the node's command time, so the output that no key explains is attributed to it."
            : "");
  }

  private String describeChannel(ChannelLoad load) {
    return "Messages of "
        + describeCause(load.causeId())
        + ": "
        + UnitFormat.formatRate(load.messagesPerSecond())
        + " a second, of "
        + UnitFormat.formatBytes(load.bytesPerMessage())
        + " each"
        + (load.clients().isEmpty() ? "" : ", from " + FindingText.formatClients(load.clients()))
        + ". "
        + (load.maxSubscribers() == load.subscribers()
            ? "This shard delivers each to "
                + UnitFormat.formatCount(load.subscribers(), "subscriber")
                + "."
            : "Its subscribers were not all counted: this shard delivers each to between "
                + UnitFormat.formatCount(load.subscribers())
                + " and "
                + UnitFormat.formatCount(load.maxSubscribers(), "client")
                + ".");
  }

  private static String describeExpiredKeys(KeyspaceStats.ExpiredKeys expiredKeys) {
    Long freedBytes = expiredKeys.freedBytes();
    return UnitFormat.formatCount(expiredKeys.keys(), "key")
        + " had expired and still used memory. "
        + (freedBytes == null
            ? "A replica was scanned, so they are still there."
            : "This audit's SCAN deleted them, which freed "
                + UnitFormat.formatBytes(freedBytes)
                + ".");
  }

  private @Nullable String describeQueryBuffer(String address) {
    return Optional.ofNullable(shard.getPrimary().clients())
        .map(ClientBufferStats::queryBuffers)
        .stream()
        .flatMap(List::stream)
        .filter(buffer -> buffer.address().equals(address))
        .map(buffer ->
            FindingText.formatClient(address, buffer.name())
                + " holds "
                + UnitFormat.formatBytes(buffer.bytes())
                + " for input that is not executed yet; its last command is "
                + FindingText.formatName(
                    buffer.lastCommand().replace('|', ' ').toUpperCase(Locale.ROOT))
                + ".")
        .findFirst()
        .orElse(null);
  }

  private @Nullable String findOverheadEvidence(OverheadKind overhead) {
    return switch (overhead) {
      case SCRIPT_CACHE -> formatInfoFields("number_of_cached_scripts");
      case SCRIPT_VMS ->
          formatInfoFields(
              "used_memory_vm_eval", "used_memory_vm_functions", "number_of_cached_scripts");
      case TRACKING_TABLE ->
          formatInfoFields("tracking_total_keys", "tracking_total_items", "tracking_clients");
      case HASH_TABLES ->
          formatInfoFields("used_memory_overhead", "mem_overhead_db_hashtable_rehashing");
      default -> null;
    };
  }

  private @Nullable String formatInfoFields(String... names) {
    ServerInfo server = Objects.requireNonNull(shard.getPrimary().server());
    List<String> fields =
        Stream.of(names)
            .filter(name -> server.findInfoField(name) != null)
            .map(name -> name + " " + UnitFormat.formatCount(server.getInfoField(name)))
            .toList();
    return fields.isEmpty() ? null : "INFO has " + FindingText.formatList(fields) + ".";
  }

  /** The keys that an operation uses: by name, or else by hash tag or pattern. */
  private String formatTargets(@Nullable CauseDetail detail) {
    if (!(detail instanceof OperationLoad load) || load.sample() == null) {
      return "";
    }
    CallStats.Operation sample = load.sample();
    boolean hasDominantKeys =
        sample.keys().stream().mapToDouble(CallStats.KeyShare::share).sum() >= 0.5;
    boolean hasDominantTags =
        sample.tags().stream().mapToDouble(CallStats.TagShare::share).sum() >= 0.5;
    Stream<String> names =
        hasDominantKeys
            ? sample.keys().stream()
                .map(row -> FindingText.formatKey(row.key().name(), row.key().database()))
            : hasDominantTags
                ? sample.tags().stream()
                    .map(row -> "keys tagged " + FindingText.formatHashTag(row.tag()))
                : sample.shapes().stream()
                    .map(row -> FindingText.formatName(model.patterns().getPattern(row.shape())));
    List<String> targets = names.distinct().limit(2).toList();
    return targets.isEmpty() ? "" : " on " + FindingText.formatList(targets);
  }
}
