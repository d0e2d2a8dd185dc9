package dev.skewscope.analyzer.rules.budget;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.Remediation;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.redact.RedactedNameResolver;
import dev.skewscope.analyzer.rules.ClusterTopology;
import dev.skewscope.analyzer.rules.DataKind;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.budget.Budget.LimitType;
import dev.skewscope.analyzer.rules.keys.ExtrapolatedSizeCheck;
import dev.skewscope.analyzer.rules.keys.KeyFindingGroups;
import dev.skewscope.model.pattern.Glob;
import dev.skewscope.model.pattern.Glob.Relation;
import dev.skewscope.model.snapshot.BigKeyThresholds;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyLimit;
import dev.skewscope.model.snapshot.KeyLimitCounts;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.KeyspaceStats.LargeKey;
import dev.skewscope.model.snapshot.KeyspaceStats.Shape;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.text.Unit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A budget on keys. A snapshot lists few keys by name, so the proof relies on its shapes and on the
 * bounds for unlisted keys.
 */
public final class KeyBudgetRule implements Rule {
  private static final Set<String> BUILT_IN_TYPES =
      Set.of("hash", "list", "set", "zset", "stream", "array");
  private static final String CUSTOM_PATTERN_HINT =
      "; list the budget's keys under 'patterns' when collecting";

  private final Budget budget;
  private final RedactedNameResolver nameResolver;
  private final boolean bySize;
  private final String pattern;
  private final Map<String, Relation> relations = new HashMap<>();
  private List<String> customPatterns = List.of();

  public KeyBudgetRule(Budget budget, RedactedNameResolver nameResolver) {
    this.budget = budget;
    this.nameResolver = nameResolver;
    Glob keys = budget.keys();
    bySize = budget.limit().getUnit() == Unit.BYTES;
    pattern = keys == null ? "*" : nameResolver.toDisplayPattern(keys.getText());
  }

  @Override
  public RuleDescriptor getDescriptor() {
    return budget.createDescriptor(
        requiresSizes()
            ? Set.of(DataKind.FULL_SCAN, DataKind.KEY_SIZES)
            : Set.of(DataKind.FULL_SCAN));
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds unusedThresholds, RuleResultBuilder result) {
    customPatterns =
        model.snapshot().provenance().pinnedPatterns().stream()
            .map(nameResolver::toPlainName)
            .toList();
    Map<NodeSnapshot, KeyspaceStats> scans = collectScans(model, result);
    if (!budget.limit().appliesToEachKey()) {
      checkTotal(scans, result);
    } else {
      var groups = new KeyFindingGroups(model.patterns());
      scans.forEach((node, scan) -> checkIndividualKeys(node, scan, groups, result));
      groups.flagAll(
          result,
          "the budget of " + budget.formatLimit(),
          "Delete, trim or split these keys, or raise the budget " + budget.name() + ".");
    }
    boolean anyKeyMatches =
        scans.values().stream()
            .flatMap(scan -> scan.shapes().stream())
            .anyMatch(shape -> getRelation(shape) != Relation.NONE);
    return result.build(
        anyKeyMatches
            ? "Within " + budget.formatLimit() + "."
            : "No key matches the budget's pattern.");
  }

  /** A sampled or partial scan can violate a budget, but cannot prove that it is met. */
  private Map<NodeSnapshot, KeyspaceStats> collectScans(
      DeploymentModel model, RuleResultBuilder result) {
    Map<NodeSnapshot, KeyspaceStats> scans =
        new TreeMap<>(Comparator.comparing(NodeSnapshot::getAddress));
    for (NodeSnapshot node : ClusterTopology.getServingPrimaries(model.snapshot())) {
      KeyspaceStats scan = node.keyspace();
      if (scan == null) {
        continue;
      }
      if (budget.keys() != null && !nameResolver.canResolveNames()) {
        result.markUnevaluated(
            node, "its names are already redacted, so no pattern can be matched to them");
      } else if (scan.sized() || !requiresSizes()) {
        scans.put(node, scan);
      }
    }
    return scans;
  }

  /** Returns the budget as a limit that a scan applies. It must apply to each key. */
  public KeyLimit createLimit() {
    long threshold = (long) Math.floor(budget.max() + 1);
    long bytes = bySize ? threshold : BigKeyThresholds.UNLIMITED;
    long elementCount = bySize ? BigKeyThresholds.UNLIMITED : threshold;
    BigKeyThresholds thresholds =
        new BigKeyThresholds(
            bytes,
            bytes,
            elementCount,
            BigKeyThresholds.UNLIMITED,
            BigKeyThresholds.UNLIMITED,
            budget.severity());
    Glob keys = budget.keys();
    if (keys == null) {
      return KeyLimit.of(thresholds);
    }
    String settings =
        "%s %s %s".formatted(budget.limit().getLabel(), threshold, budget.severity().getLabel());
    return new KeyLimit(
        new KeyLimitCounts.Definition(
            BigKeyThresholds.DISABLED,
            List.of(new KeyLimitCounts.PatternSettings(pattern, settings))),
        thresholds,
        name -> nameResolver.matches(keys, name) ? thresholds : BigKeyThresholds.DISABLED);
  }

  private void checkIndividualKeys(
      NodeSnapshot node, KeyspaceStats scan, KeyFindingGroups groups, RuleResultBuilder result) {
    KeyLimit limit = createLimit();
    KeyLimitCounts counts = limit.findCounts(scan).orElse(null);
    Glob keys = budget.keys();
    boolean isFlagged = false;
    for (LargeKey largeKey : scan.largestKeys().keys()) {
      String name = largeKey.key().name();
      KeyDetail detail = largeKey.detail();
      Long value = bySize ? Long.valueOf(detail.estimateReplyBytes()) : getElementCount(detail);
      if (keys != null && !nameResolver.matches(keys, name)) {
        continue;
      }
      // With counts, a key of a built-in type has no length only if it is too small to need one.
      boolean isBounded =
          counts != null && counts.lengthsKnown() && BUILT_IN_TYPES.contains(detail.type());
      if (value == null && !isBounded && detail.bytes() > budget.max()) {
        result.markUnevaluated(node, "the element count of a large key is unknown");
      } else if (value != null && value > budget.max()) {
        groups.addListed(
            largeKey,
            budget.severity(),
            createFinding(name, "The key " + name, value)
                .setNode(node)
                .setDatabase(largeKey.key().database()));
        isFlagged = true;
      }
    }
    if (!new ExtrapolatedSizeCheck(node, scan).findExtrapolatedKeys(limit).isEmpty()) {
      result.markUnevaluated(
          node, "memory is unaccounted for, and the size of a matching key is extrapolated");
    }
    if (counts != null) {
      groups.addUnlisted(scan, counts);
      if (!counts.lengthsKnown()) {
        result.markUnevaluated(
            node, "the length command was refused for a key that may exceed the budget");
      }
      return;
    }
    long maxUnlistedValue =
        bySize ? scan.largestKeys().bytesFloor() : scan.largestKeys().elementsFloor();
    // An element takes at least a byte, so a key's size bounds its elements too.
    if (Math.min(maxUnlistedValue, getLargestKeyBytes(scan, Relation.ALL, Relation.SOME))
        > budget.max()) {
      long largestMatchingBytes = getLargestKeyBytes(scan, Relation.ALL);
      if (bySize
          && !isFlagged
          && largestMatchingBytes > budget.max()
          && largestMatchingBytes <= maxUnlistedValue) {
        String subject =
            scan.shapes().stream()
                .filter(shape ->
                    shape.largestKeyBytes() == largestMatchingBytes
                        && getRelation(shape) == Relation.ALL)
                .map(shape -> groups.getPattern(shape.shape()))
                .findFirst()
                .orElseThrow();
        result.addFinding(
            createFinding(subject, "An unlisted key under " + subject, largestMatchingBytes)
                .setNode(node));
      }
      result.markUnevaluated(
          node,
          "keys of up to "
              + budget.formatValue(maxUnlistedValue)
              + " are not listed individually; give this policy to audit or collect");
    }
  }

  private static @Nullable Long getElementCount(KeyDetail detail) {
    return detail.type().equals("string") ? Long.valueOf(1) : detail.length();
  }

  private long getLargestKeyBytes(KeyspaceStats scan, Relation... acceptedRelations) {
    return scan.shapes().stream()
        .filter(shape -> List.of(acceptedRelations).contains(getRelation(shape)))
        .mapToLong(Shape::largestKeyBytes)
        .max()
        .orElse(0);
  }

  private void checkTotal(Map<NodeSnapshot, KeyspaceStats> scans, RuleResultBuilder result) {
    long lowerBound = 0;
    long upperBound = 0;
    for (KeyspaceStats scan : scans.values()) {
      for (Shape shape : scan.shapes()) {
        long value = bySize ? shape.bytes() : shape.keys();
        long error = bySize ? shape.bytesError() : shape.keysError();
        // In a full scan every key is counted under some shape that it matches.
        long samplingError =
            scan.coverage() == KeyspaceStats.Coverage.SAMPLED ? Math.min(value, error) : 0;
        lowerBound += getRelation(shape) == Relation.ALL ? value - samplingError : 0;
        upperBound += getRelation(shape) == Relation.NONE ? 0 : value;
      }
    }
    if (lowerBound > budget.max()) {
      result.addFinding(createFinding(pattern, "The pattern " + pattern, lowerBound));
    } else if (upperBound > budget.max()) {
      String range =
          "the total is between "
              + budget.formatValue(lowerBound)
              + " and "
              + budget.formatValue(upperBound);
      scans.keySet().forEach(node -> result.markUnevaluated(node, range + CUSTOM_PATTERN_HINT));
    }
  }

  private Relation getRelation(Shape shape) {
    Glob keys = budget.keys();
    return keys == null
        ? Relation.ALL
        : relations.computeIfAbsent(
            shape.shape(), text -> getRelation(keys, nameResolver.toPlainName(text)));
  }

  /**
   * If the budget's glob was a custom pattern during the scan, every matching key was counted under
   * some custom pattern.
   */
  private Relation getRelation(Glob keys, String shape) {
    return customPatterns.contains(keys.getText())
            && !customPatterns.contains(shape)
            && !keys.covers(shape)
        ? Relation.NONE
        : keys.computeRelation(shape);
  }

  private FindingBuilder createFinding(String subject, String subjectText, long value) {
    MetricKey metric =
        bySize
            ? MetricKey.BYTES
            : budget.limit() == LimitType.MAX_KEYS ? MetricKey.KEYS : MetricKey.ELEMENTS;
    String summary =
        "%s has %s; the budget is %s."
            .formatted(subjectText, budget.formatValue(value), budget.formatLimit());
    String advice =
        "Reduce %s by at least %s: delete, expire or split keys. Or raise the budget %s."
            .formatted(subject, budget.formatValue(value - budget.max()), budget.name());
    return new FindingBuilder(budget.severity(), subject, summary)
        .setMainMetric(metric, value)
        .putMetric(bySize ? MetricKey.BUDGET_BYTES : MetricKey.ALLOWED, budget.max())
        .addEvidence("Measured by the scan.")
        .setRemediation(new Remediation(advice, List.of()));
  }

  private boolean requiresSizes() {
    return budget.limit() != LimitType.MAX_KEYS;
  }
}
