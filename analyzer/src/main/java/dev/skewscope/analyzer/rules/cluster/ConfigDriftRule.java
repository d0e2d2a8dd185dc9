package dev.skewscope.analyzer.rules.cluster;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.ShardWeights;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.DataKind;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.SkewDetector;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Flags settings, and versions, in which the primaries differ. */
public final class ConfigDriftRule implements Rule {
  private static final String VERSION = "version";
  private static final String MAXMEMORY = "maxmemory";

  /** The compared settings, each with the behaviour that it affects. */
  private static final Map<String, String> EFFECT_BY_SETTING = new LinkedHashMap<>();

  static {
    registerEffect("which commands they have, and how much memory the same data takes", VERSION);
    registerEffect("their capacity", MAXMEMORY);
    registerEffect("their behaviour at maxmemory", "maxmemory-policy maxmemory-samples");
    registerEffect(
        "which clients they disconnect or reject",
        "client-output-buffer-limit maxmemory-clients timeout maxclients");
    registerEffect("their latency and durability", "appendonly appendfsync save");
    registerEffect("their throughput", "io-threads activedefrag");
    registerEffect(
        "their behaviour when other nodes fail",
        "cluster-require-full-coverage cluster-node-timeout min-replicas-to-write");
    registerEffect(
        "whether freeing a big key blocks them",
        "lazyfree-lazy-eviction lazyfree-lazy-expire lazyfree-lazy-user-del");
    registerEffect(
        "how much memory the same data takes",
        "hash-max-listpack-entries hash-max-listpack-value hash-max-ziplist-entries hash-max-ziplist-value"
            + " zset-max-listpack-entries zset-max-ziplist-entries set-max-intset-entries");
    registerEffect("which events they publish", "notify-keyspace-events");
  }

  private static void registerEffect(String effect, String settings) {
    Stream.of(settings.split(" ")).forEach(setting -> EFFECT_BY_SETTING.put(setting, effect));
  }

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "config-drift",
        SubjectKind.SETTING,
        Set.of(DataKind.CONFIG),
        "The primaries differ in version, or in a setting for memory limits, eviction, client"
            + " limits, persistence, threads, failover, lazy freeing, compact encodings or keyspace"
            + " events, so they behave differently under the same load. maxmemory is compared per "
            + "weight, to within 5%.",
        "Decide which value is right, set it on the other nodes, and put it in their configuration files.",
        List.of());
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    Snapshot snapshot = model.snapshot();
    List<NodeSnapshot> primaries = snapshot.getPrimaries();
    if (primaries.size() < 2) {
      return SkewDetector.createSingleShardResult(result);
    }
    for (NodeSnapshot node : primaries) {
      if (node.server() != null && !node.server().reportsMaxMemory()) {
        result.markMissingInfoField(node, MAXMEMORY);
      }
    }
    for (String setting : EFFECT_BY_SETTING.keySet()) {
      Map<String, List<NodeSnapshot>> byValue = new LinkedHashMap<>();
      for (NodeSnapshot node : primaries) {
        String value = node.server() == null ? null : getSettingValue(node.server(), setting);
        if (value != null) {
          byValue.computeIfAbsent(value, _ -> new ArrayList<>()).add(node);
        }
      }
      if (setting.equals(MAXMEMORY) ? hasMaxMemoryDrift(primaries) : byValue.size() > 1) {
        result.addFinding(createFinding(snapshot, setting, byValue));
      }
    }
    return result.build("The primaries agree in version and in the compared settings.");
  }

  private static @Nullable String getSettingValue(ServerInfo server, String setting) {
    return switch (setting) {
      case VERSION -> server.version().isEmpty() ? null : server.product() + " " + server.version();
      case MAXMEMORY ->
          !server.reportsMaxMemory()
              ? null
              : server.getMaxMemory() == 0
                  ? "no limit"
                  : UnitFormat.formatBytes(server.getMaxMemory());
      // Redis 7 returns the ziplist aliases as well as the listpack names.
      default ->
          setting.contains("ziplist")
                  && server.settings().containsKey(setting.replace("ziplist", "listpack"))
              ? null
              : server.settings().get(setting);
    };
  }

  /** Limits that are equal, or proportional to the weights or the slot counts, are intentional. */
  private static boolean hasMaxMemoryDrift(List<NodeSnapshot> primaries) {
    return hasMaxMemoryDifference(primaries, _ -> 1)
        && hasMaxMemoryDifference(primaries, node -> node.member().weight())
        && (primaries.stream().anyMatch(node -> node.member().slots().isEmpty())
            || hasMaxMemoryDifference(primaries, node -> node.member().getSlotCount()));
  }

  private static boolean hasMaxMemoryDifference(
      List<NodeSnapshot> primaries, ToDoubleFunction<NodeSnapshot> weight) {
    var limits =
        primaries.stream()
            .filter(node -> node.server() != null && node.server().reportsMaxMemory())
            .mapToDouble(node ->
                Objects.requireNonNull(node.server()).getMaxMemory() / weight.applyAsDouble(node))
            .summaryStatistics();
    return limits.getMax() > limits.getMin() * (1 + ShardWeights.MAXMEMORY_TOLERANCE);
  }

  private static FindingBuilder createFinding(
      Snapshot snapshot, String setting, Map<String, List<NodeSnapshot>> byValue) {
    List<Map.Entry<String, List<NodeSnapshot>>> groups = new ArrayList<>(byValue.entrySet());
    groups.sort(Comparator.comparingInt(group -> -group.getValue().size()));
    List<NodeSnapshot> deviatingNodes =
        groups.stream().skip(1).flatMap(group -> group.getValue().stream()).toList();
    NodeSnapshot rarestValueNode = groups.getLast().getValue().getFirst();
    List<String> values =
        groups.stream()
            .map(group ->
                FindingText.formatName(group.getKey())
                    + " on "
                    + (group.getValue().size() == 1
                        ? group.getValue().getFirst().getAddress()
                        : group.getValue().size() + " primaries"))
            .toList();
    var remediation = new RemediationBuilder(snapshot, rarestValueNode.getAddress());
    if (setting.equals(VERSION)) {
      remediation.addAdvice("Finish the upgrade, replicas first.").addCommand("INFO", "server");
    } else {
      remediation
          .addAdvice(
              "Decide which value is right. Set it with CONFIG SET on the other nodes, and in their configuration files.")
          .addCommand("CONFIG", "GET", setting);
    }
    return new FindingBuilder(
            Severity.WARNING,
            setting,
            "The primaries differ in " + setting + ": " + FindingText.formatList(values) + ".")
        .setNode(rarestValueNode)
        .setMainMetric(MetricKey.NODES, deviatingNodes.size())
        .addEvidence(
            "By "
                + (setting.equals(VERSION) || setting.equals(MAXMEMORY) ? "INFO" : "CONFIG GET")
                + ", the exception"
                + (deviatingNodes.size() == 1 ? " is " : "s are ")
                + FindingText.formatList(
                    deviatingNodes.stream().map(NodeSnapshot::getAddress).toList())
                + ".")
        .addEvidence("So they differ in " + EFFECT_BY_SETTING.get(setting) + ".")
        .setRemediation(remediation.build());
  }
}
