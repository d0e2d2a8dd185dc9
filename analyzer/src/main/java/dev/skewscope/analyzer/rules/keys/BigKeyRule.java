package dev.skewscope.analyzer.rules.keys;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.DataKind;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.SizedKeys;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.remediation.KeyRemediation;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.model.snapshot.BigKeyThresholds;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyLimit;
import dev.skewscope.model.snapshot.KeyLimitCounts;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.UnaccountedMemoryEstimator;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Flags keys that are large enough to unbalance a node, or to block it. */
public final class BigKeyRule implements Rule {
  public static final String ID = "big-key";

  private static final BigKeyThresholds DEFAULTS = BigKeyThresholds.DEFAULT;
  private static final String NOT_COUNTED =
      "the scan did not apply these thresholds, and keys that it does not list may exceed them";
  private static final String ADVICE =
      "Split it over several keys, trim it, or give it a TTL. Delete it with UNLINK, not DEL.";

  static final ThresholdDefinition STRING_SIZE =
      new ThresholdDefinition(
          "string-size",
          Unit.BYTES,
          (double) DEFAULTS.stringBytes(),
          "The minimum size of a big string. Sending it delays other replies.");
  static final ThresholdDefinition COLLECTION_SIZE =
      new ThresholdDefinition(
          "collection-size",
          Unit.BYTES,
          (double) DEFAULTS.collectionBytes(),
          "The minimum size of a big collection. An O(N) read or a migration of it blocks the node.");
  static final ThresholdDefinition ELEMENTS =
      new ThresholdDefinition(
          "elements",
          Unit.NUMBER,
          (double) DEFAULTS.elements(),
          "The minimum element count. An O(N) read or a DEL then adds to every client's latency.");
  static final ThresholdDefinition CRITICAL_SIZE =
      new ThresholdDefinition(
          "critical-size",
          Unit.BYTES,
          (double) DEFAULTS.criticalBytes(),
          "Critical from this size: one reply can use up a node's free memory.");
  static final ThresholdDefinition CRITICAL_ELEMENTS =
      new ThresholdDefinition(
          "critical-elements",
          Unit.NUMBER,
          (double) DEFAULTS.criticalElements(),
          "Critical from this count: an O(N) read or a DEL can make other clients time out.");

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        ID,
        SubjectKind.KEY,
        Set.of(DataKind.FULL_SCAN, DataKind.KEY_SIZES),
        "A key is large enough to unbalance its node, and to block it during an O(N) read, a "
            + "DEL or a migration. A sampled scan never passes this rule. Without a full scan, INFO"
            + " keysizes and the keys in the traffic sample still reveal some.",
        ADVICE,
        List.of(STRING_SIZE, COLLECTION_SIZE, ELEMENTS, CRITICAL_SIZE, CRITICAL_ELEMENTS));
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    KeyLimit limit = createLimit(thresholds);
    var groups = new KeyFindingGroups(model.patterns());
    for (ShardModel shard : model.getShards()) {
      NodeSnapshot node = shard.getPrimary();
      KeyspaceStats scan = node.keyspace();
      Set<NamedKey> listedKeys =
          scan == null
              ? Set.of()
              : scan.largestKeys().keys().stream()
                  .map(KeyspaceStats.LargeKey::key)
                  .collect(Collectors.toSet());
      long maxBytes =
          scan == null || node.server() == null
              ? Long.MAX_VALUE
              : UnaccountedMemoryEstimator.estimateMaxExtrapolatedBytes(node.server(), scan);
      List<KeyspaceStats.LargeKey> bigKeys =
          SizedKeys.listSizedKeys(shard).stream()
              .map(key ->
                  new KeyspaceStats.LargeKey(
                      key.key(), key.detail().limitExtrapolatedSize(maxBytes)))
              .filter(key -> limit.getThresholds(key.key().name()).isBig(key.detail()))
              .toList();
      for (KeyspaceStats.LargeKey key : bigKeys) {
        Severity severity = limit.getThresholds(key.key().name()).getSeverity(key.detail());
        FindingBuilder finding = createFinding(model.snapshot(), node, key, severity);
        addReasons(finding, key.detail(), limit.getThresholds(key.key().name()));
        if (listedKeys.contains(key.key())) {
          groups.addListed(key, severity, finding);
        } else {
          result.addFinding(finding);
        }
      }
      if (scan != null && scan.sized()) {
        evaluateUnlistedKeys(node, scan, limit, groups, result);
        new ExtrapolatedSizeCheck(node, scan)
            .createFinding(model.snapshot(), limit)
            .ifPresent(result::addFinding);
      }
      if (scan == null || !scan.sized() || scan.coverage() != KeyspaceStats.Coverage.FULL) {
        KeySizeHistogramCheck.createFinding(model.snapshot(), node, bigKeys, thresholds)
            .ifPresent(result::addFinding);
      }
    }
    groups.flagAll(result, "the big-key thresholds", "Start with the largest key. " + ADVICE);
    return result.build("Every key was sized, and none exceeds the thresholds.");
  }

  /** Returns the rule's thresholds for each key name, as {@code thresholds} has them. */
  public static KeyLimit createLimit(Thresholds thresholds) {
    return new KeyLimit(
        new KeyLimitCounts.Definition(
            resolveThresholds(thresholds, null), thresholds.describeOverrides()),
        createThresholds(thresholds::getStrictestValue),
        name -> resolveThresholds(thresholds, name));
  }

  /** Returns why a full scan cannot show whether the node has a big key, if it cannot. */
  public static Optional<String> findMissingEvidence(NodeSnapshot node, KeyLimit limit) {
    KeyspaceStats scan = node.keyspace();
    if (scan == null || scan.coverage() != KeyspaceStats.Coverage.FULL) {
      return Optional.empty();
    } else if (!scan.sized()) {
      return Optional.of("MEMORY USAGE gave no sizes. Allow it, or disable big-key in the policy");
    } else if (limit.findCounts(scan).map(KeyLimitCounts::requiredLengthRefused).orElse(false)) {
      return Optional.of(
          "TYPE or a length command, such as HLEN, was refused for a key that may be big. Allow it, or disable big-key in the policy");
    }
    return limit.findCounts(scan).isEmpty()
            && isTruncatedAboveThreshold(scan.largestKeys(), limit.strictest())
        ? Optional.of(NOT_COUNTED + ". Give this policy to audit or collect")
        : Optional.empty();
  }

  private static void addReasons(
      FindingBuilder finding, KeyDetail detail, BigKeyThresholds limits) {
    if (detail.estimateReplyBytes() >= limits.getMinBytes(detail.type())) {
      finding.addReason("bytes");
    }
    if (detail.countElements() >= limits.elements()) {
      finding.addReason("elements");
    }
  }

  private static void evaluateUnlistedKeys(
      NodeSnapshot node,
      KeyspaceStats scan,
      KeyLimit limit,
      KeyFindingGroups groups,
      RuleResultBuilder result) {
    KeyLimitCounts counts = limit.findCounts(scan).orElse(null);
    if (counts != null) {
      groups.addUnlisted(scan, counts);
      if (!counts.lengthsKnown()) {
        result.markUnevaluated(
            node, "the length command was refused for a key that may exceed elements");
      }
    } else if (isTruncatedAboveThreshold(scan.largestKeys(), limit.strictest())) {
      result.markUnevaluated(node, NOT_COUNTED);
    }
  }

  private static BigKeyThresholds resolveThresholds(Thresholds settings, @Nullable String name) {
    if (!settings.isEnabled(name)) {
      return BigKeyThresholds.DISABLED;
    }
    BigKeyThresholds thresholds =
        createThresholds(definition ->
            name == null ? settings.getValue(definition) : settings.getValue(definition, name));
    return settings.findSeverity(name).map(thresholds::withSeverity).orElse(thresholds);
  }

  private static BigKeyThresholds createThresholds(ToDoubleFunction<ThresholdDefinition> values) {
    ToLongFunction<ThresholdDefinition> getRoundedValue =
        definition -> (long) Math.ceil(values.applyAsDouble(definition));
    return new BigKeyThresholds(
        getRoundedValue.applyAsLong(STRING_SIZE),
        getRoundedValue.applyAsLong(COLLECTION_SIZE),
        getRoundedValue.applyAsLong(ELEMENTS),
        getRoundedValue.applyAsLong(CRITICAL_SIZE),
        getRoundedValue.applyAsLong(CRITICAL_ELEMENTS),
        DEFAULTS.minSeverity());
  }

  static boolean isString(KeyDetail detail) {
    return detail.type().equals("string");
  }

  private static boolean isTruncatedAboveThreshold(
      KeyspaceStats.LargestKeys largestKeys, BigKeyThresholds strictestThresholds) {
    return largestKeys.bytesFloor() >= strictestThresholds.findMinBytes()
        || largestKeys.elementsFloor() >= strictestThresholds.elements();
  }

  private static FindingBuilder createFinding(
      Snapshot snapshot, NodeSnapshot node, KeyspaceStats.LargeKey largeKey, Severity severity) {
    NamedKey key = largeKey.key();
    KeyDetail detail = largeKey.detail();
    long elementCount = detail.countElements();
    var finding =
        new FindingBuilder(
                severity,
                key.name(),
                "The "
                    + detail.type()
                    + " "
                    + FindingText.formatKey(key.name(), key.database())
                    + " uses "
                    + UnitFormat.formatBytes(detail.bytes())
                    + (elementCount > 0
                        ? " in " + UnitFormat.formatCount(elementCount, "element")
                        : "")
                    + " on "
                    + node.getAddress()
                    + ".")
            .setNode(node)
            .setDatabase(key.database())
            .setMainMetric(MetricKey.BYTES, detail.bytes())
            .addEvidence(
                (detail.hasExtrapolatedSize()
                        ? "MEMORY USAGE extrapolates its size"
                        : "MEMORY USAGE gives its size")
                    + (node.server() == null || node.server().getUsedMemory() == null
                        ? "."
                        : ", which is "
                            + UnitFormat.formatNonzeroPercent(
                                Math.min(
                                    1, (double) detail.bytes() / node.server().getUsedMemory()))
                            + " of the node's memory."))
            .addEvidence(
                detail.ttlMillis() == null
                    ? "It has no TTL."
                    : "It expires in "
                        + UnitFormat.formatSeconds(detail.ttlMillis() / 1000.0)
                        + ".")
            .addEvidence("An O(N) read, a DEL or a migration of it blocks the node.")
            .setRemediation(
                KeyRemediation.addBigKeyAdvice(
                        new RemediationBuilder(snapshot, node.getAddress()), node, largeKey)
                    .build());
    return elementCount > 0 ? finding.putMetric(MetricKey.ELEMENTS, elementCount) : finding;
  }
}
