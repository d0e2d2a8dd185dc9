package dev.skewscope.analyzer.rules.keys;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.SampleRateScaler;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.DataKind;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.Saturation;
import dev.skewscope.analyzer.rules.SizedKeys;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.TrafficCoverage;
import dev.skewscope.model.redis.CommandCatalog;
import dev.skewscope.model.redis.KeyId;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** Flags KEYS, and O(N) commands on big collections, which block the node. */
public final class DangerousCommandRule implements Rule {
  static final ThresholdDefinition MIN_KEYS =
      new ThresholdDefinition(
          "keys-floor", Unit.NUMBER, 1000, "KEYS is info on a node with fewer keys.");
  static final ThresholdDefinition SLOW_CALL =
      new ThresholdDefinition(
          "slow-call",
          Unit.SECONDS,
          0.05,
          "From this SLOWLOG duration, an O(N) read or DEL counts even if its key's size is "
              + "unknown.");

  /**
   * SLOWLOG keeps entries until newer ones replace them. Entries older than this have severity
   * info.
   */
  private static final Duration MAX_WARNING_AGE = Duration.ofHours(1);

  private static final Duration MAX_REPORTED_AGE = Duration.ofDays(1);

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "dangerous-command",
        SubjectKind.COMMAND,
        Set.of(DataKind.TRAFFIC_SAMPLE),
        "KEYS, or an O(N) read or DEL of a big collection, blocks the node until it "
            + "completes. The sources are INFO commandstats, MONITOR and the last day of SLOWLOG, "
            + "whose entries are info after an hour. Other slow commands and scripts count from "
            + "time-share, and are critical if one alone reaches saturation-cpu.",
        "Use SCAN, HSCAN, SSCAN, ZSCAN or a bounded range, and UNLINK in place of DEL.",
        List.of(
            MIN_KEYS,
            BigKeyRule.COLLECTION_SIZE,
            BigKeyRule.ELEMENTS,
            SLOW_CALL,
            ExpensiveCommandCheck.TIME_SHARE,
            Saturation.CPU));
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    Snapshot snapshot = model.snapshot();
    var peers = model.peers();
    var coverage = new TrafficCoverage(model, peers);
    Map<String, List<CommandOccurrence>> byCommand = new TreeMap<>();
    BiConsumer<String, CommandOccurrence> addOccurrence =
        (command, occurrence) ->
            byCommand.computeIfAbsent(command, _ -> new ArrayList<>()).add(occurrence);
    for (ShardModel shard : peers.getAllShards()) {
      Map<KeyId, NamedKey> bigCollections = new LinkedHashMap<>();
      for (KeyspaceStats.LargeKey largeKey : SizedKeys.listSizedKeys(shard)) {
        if (isBigCollection(largeKey, thresholds)) {
          bigCollections.put(
              new KeyId(largeKey.key().database(), largeKey.key().name()), largeKey.key());
        }
      }
      KeyspaceStats scan = shard.getRepresentativeScan();
      boolean allSized =
          scan != null && scan.sized() && scan.coverage() == KeyspaceStats.Coverage.FULL;
      for (NodeSnapshot node : shard.getNodes()) {
        collectFromCommandStats(node, thresholds, addOccurrence);
        collectFromMonitor(result, node, bigCollections, thresholds, addOccurrence);
        collectFromSlowLog(
            snapshot.provenance().startedAt(),
            node,
            bigCollections,
            allSized,
            thresholds,
            addOccurrence);
      }
    }
    byCommand.forEach((command, occurrences) ->
        result.addFinding(CommandOccurrence.createFinding(snapshot, command, occurrences)));
    ExpensiveCommandCheck.addFindings(model, thresholds, byCommand.keySet(), result);
    if (byCommand.isEmpty()) {
      coverage.markIfIdle(result);
    }
    return result.build(
        "No KEYS, O(N) read or DEL of a big collection, or expensive command was observed.");
  }

  private static boolean isBigCollection(KeyspaceStats.LargeKey largeKey, Thresholds thresholds) {
    String name = largeKey.key().name();
    KeyDetail detail = largeKey.detail();
    return !BigKeyRule.isString(detail)
        && (detail.bytes() >= thresholds.getValue(BigKeyRule.COLLECTION_SIZE, name)
            || detail.countElements() >= thresholds.getValue(BigKeyRule.ELEMENTS, name));
  }

  private static void collectFromCommandStats(
      NodeSnapshot node,
      Thresholds thresholds,
      BiConsumer<String, CommandOccurrence> addOccurrence) {
    CounterDeltas activity = node.activity();
    if (activity == null) {
      return;
    }
    for (CounterDeltas.CommandStat stat : activity.commandStats()) {
      if (stat.command().equals("KEYS") && stat.calls() > 0) {
        String evidence =
            "INFO commandstats on "
                + node.getAddress()
                + " has "
                + UnitFormat.formatCount(stat.calls(), "call")
                + " in "
                + UnitFormat.formatSeconds(activity.seconds())
                + ", at "
                + UnitFormat.formatSeconds(stat.micros() / 1e6 / stat.calls())
                + " each.";
        addOccurrence.accept(
            "KEYS",
            new CommandOccurrence(
                node,
                null,
                getKeysCommandSeverity(node, thresholds),
                stat.calls() / activity.seconds(),
                stat.calls(),
                evidence));
      }
    }
  }

  private static void collectFromMonitor(
      RuleResultBuilder result,
      NodeSnapshot node,
      Map<KeyId, NamedKey> bigCollections,
      Thresholds thresholds,
      BiConsumer<String, CommandOccurrence> addOccurrence) {
    TrafficStats traffic = node.traffic();
    if (traffic == null) {
      return;
    }
    SampleRateScaler scaler = SampleRateScaler.of(node, traffic);
    for (TrafficStats.BlockingCall call : traffic.riskyCalls()) {
      String evidence =
          "MONITOR saw "
              + UnitFormat.formatCount(call.count(), "call")
              + (node.server() == null ? "" : " on " + node.getAddress())
              + ", from "
              + call.client()
              + ".";
      NamedKey key = call.key();
      double rate = scaler.toRate(call.count());
      if (key == null) {
        // INFO commandstats has the exact KEYS count; the sample adds the client address.
        double uncountedRate =
            node.activity() == null || node.activity().commandStats().isEmpty() ? rate : 0;
        addOccurrence.accept(
            call.command(),
            new CommandOccurrence(
                node,
                null,
                getKeysCommandSeverity(node, thresholds),
                uncountedRate,
                call.count(),
                evidence));
      } else if (bigCollections.containsKey(new KeyId(key.database(), key.name()))
          && !isLazyDelete(node, call.command())) {
        addOccurrence.accept(
            call.command(),
            new CommandOccurrence(node, key, Severity.WARNING, rate, call.count(), evidence));
      } else if (node.server() == null) {
        result.markUnevaluated(node, "a capture has O(N) reads of collections of unknown size");
      }
    }
  }

  private static void collectFromSlowLog(
      Instant now,
      NodeSnapshot node,
      Map<KeyId, NamedKey> bigCollections,
      boolean allSized,
      Thresholds thresholds,
      BiConsumer<String, CommandOccurrence> addOccurrence) {
    ServerInfo server = node.server();
    for (ServerInfo.SlowCall call :
        server == null ? List.<ServerInfo.SlowCall>of() : server.slowCalls()) {
      Duration age = Duration.between(call.at(), now);
      // SLOWLOG does not record the database.
      NamedKey key =
          bigCollections.values().stream()
              .filter(candidate -> candidate.name().equals(call.key()))
              .findFirst()
              .orElse(null);
      boolean isKeysCommand = call.command().equals("KEYS");
      // After a full scan, an unlisted key is small, so the call was slow for another reason.
      boolean mayBeBig =
          call.command().equals("DEL")
              || (!allSized
                  && (call.key() != null || CommandCatalog.readsEntireCollection(call.command())));
      boolean isLinearOnBigKey =
          key != null
              || (mayBeBig
                  && call.micros() >= thresholds.getValue(SLOW_CALL) * 1e6
                  && server != null
                  && !SlowCallDiagnosis.isServerStall(
                      server, call, thresholds.getValue(BigKeyRule.COLLECTION_SIZE)));
      if ((isKeysCommand || isLinearOnBigKey) && age.compareTo(MAX_REPORTED_AGE) <= 0) {
        Severity severity =
            age.compareTo(MAX_WARNING_AGE) > 0
                ? Severity.INFO
                : isKeysCommand ? getKeysCommandSeverity(node, thresholds) : Severity.WARNING;
        String evidence =
            "SLOWLOG on "
                + node.getAddress()
                + " has a call of "
                + UnitFormat.formatSeconds(call.micros() / 1e6)
                + " from "
                + call.client()
                + " at "
                + call.at()
                + ".";
        addOccurrence.accept(
            call.command(), new CommandOccurrence(node, key, severity, 0, 1, evidence));
      }
    }
  }

  private static Severity getKeysCommandSeverity(NodeSnapshot node, Thresholds thresholds) {
    Long keyCount = node.server() == null ? null : node.server().getKeyCount();
    return keyCount != null && keyCount < thresholds.getValue(MIN_KEYS)
        ? Severity.INFO
        : Severity.WARNING;
  }

  private static boolean isLazyDelete(NodeSnapshot node, String command) {
    return command.equals("DEL")
        && node.server() != null
        && "yes".equals(node.server().settings().get("lazyfree-lazy-user-del"));
  }
}
