package dev.skewscope.analyzer.gate;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.TrafficBurst;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleOutcome;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.gate.AnalysisResult.AbsentFinding;
import dev.skewscope.analyzer.gate.AnalysisResult.Change;
import dev.skewscope.analyzer.gate.AnalysisResult.GatedFinding;
import dev.skewscope.analyzer.gate.Baseline.BaselineFinding;
import dev.skewscope.analyzer.redact.RedactedNameResolver;
import dev.skewscope.analyzer.redact.Redactor;
import dev.skewscope.analyzer.rules.budget.Budget;
import dev.skewscope.analyzer.rules.engine.ConfiguredRule;
import dev.skewscope.analyzer.rules.engine.RuleEngine;
import dev.skewscope.analyzer.rules.engine.RuleEvaluation;
import dev.skewscope.analyzer.rules.keys.BigKeyRule;
import dev.skewscope.analyzer.trends.ShardMatcher;
import dev.skewscope.model.snapshot.KeyLimit;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Evaluates a snapshot against a policy and a baseline. */
public final class PolicyGate {
  /** Findings that could fail the gate at any level come first. Ties keep the rules' order. */
  private static final Comparator<GatedFinding> MOST_SEVERE_FIRST =
      Comparator.comparing((GatedFinding gatedFinding) ->
              failsGate(
                  FailOn.WARNING,
                  gatedFinding.finding(),
                  gatedFinding.change(),
                  gatedFinding.suppression()))
          .thenComparing(gatedFinding -> gatedFinding.suppression() == null)
          .thenComparing(gatedFinding -> gatedFinding.finding().severity())
          .reversed();

  private final Policy policy;
  private final RedactedNameResolver nameResolver;
  private final DeploymentModel model;
  private final ShardMatcher shardMatcher;
  private final Map<String, RuleResult> ruleResults;
  private final Map<String, RuleResult> scanOnlyResults;

  private PolicyGate(
      DeploymentModel model,
      Policy policy,
      RedactedNameResolver nameResolver,
      RuleEvaluation evaluation) {
    this.model = model;
    this.policy = policy;
    this.nameResolver = nameResolver;
    shardMatcher = new ShardMatcher(model.snapshot());
    ruleResults = evaluation.results();
    scanOnlyResults = evaluation.scanOnlyResults();
  }

  /** Under the default policy, with no baseline. */
  public static AnalysisResult evaluate(Snapshot snapshot) {
    return evaluate(snapshot, Policy.DEFAULT, null, LocalDate.EPOCH, null);
  }

  /**
   * @param today the UTC date, for suppression expiry
   * @param redactor the redactor that redacted this snapshot in this process, if any
   */
  public static AnalysisResult evaluate(
      Snapshot snapshot,
      Policy policy,
      @Nullable Baseline baseline,
      LocalDate today,
      @Nullable Redactor redactor) {
    if (baseline != null) {
      baseline.requireSameRedaction(snapshot.provenance().redactionId());
    }
    var nameResolver =
        new RedactedNameResolver(snapshot.provenance().redactionId() != null, redactor);
    DeploymentModel model = DeploymentModel.of(snapshot, policy.patterns());
    RuleEvaluation evaluation =
        new RuleEngine(model).evaluateAll(policy::getRulePolicy, policy.budgets(), nameResolver);
    return new PolicyGate(model, policy, nameResolver, evaluation)
        .buildResult(baseline == null ? null : CarriedFindings.mergeCarried(baseline), today);
  }

  /** The collection errors of a snapshot. One part of a split collection counts as complete. */
  public static List<String> getIncompleteReasons(Snapshot snapshot) {
    return CompletenessCheck.of(snapshot).incomplete();
  }

  private AnalysisResult buildResult(@Nullable Baseline baseline, LocalDate today) {
    List<Finding> ungatedFindings =
        ruleResults.values().stream()
            .flatMap(ruleResult -> ruleResult.findings().stream())
            .toList();
    BaselineMatcher baselineMatcher =
        baseline == null ? null : new BaselineMatcher(baseline, shardMatcher, ungatedFindings);
    var groups =
        new KeyGroupComparison(
            baseline == null ? List.of() : baseline.findings(), model, ungatedFindings);
    var suppressionMatcher =
        new SuppressionMatcher(policy.suppressions(), today, nameResolver, shardMatcher);
    List<GatedFinding> findings =
        ungatedFindings.stream()
            .map(finding ->
                gateFinding(
                    finding, suppressionMatcher.findSuppression(finding), baselineMatcher, groups))
            .sorted(MOST_SEVERE_FIRST)
            .toList();
    CompletenessCheck completeness = CompletenessCheck.of(model.snapshot());
    List<String> incompleteReasons = new ArrayList<>(completeness.missingParts());
    incompleteReasons.addAll(completeness.incomplete());
    incompleteReasons.addAll(findMissingEvidence(findings));
    List<String> notices = new ArrayList<>(suppressionMatcher.createNotices(ruleResults));
    notices.addAll(completeness.notices());
    TrafficBurst.createNotice(model.snapshot()).ifPresent(notices::add);
    if (baseline != null && baseline.verdict() == Verdict.INCOMPLETE) {
      notices.add(
          "The baseline's run was incomplete. Findings that it missed count as new, unless its "
              + "own baseline had them.");
    }
    Verdict verdictIfComplete =
        findings.stream().anyMatch(GatedFinding::failsGate) ? Verdict.FAIL : Verdict.PASS;
    return new AnalysisResult(
        model,
        incompleteReasons.isEmpty() ? verdictIfComplete : Verdict.INCOMPLETE,
        List.copyOf(ruleResults.values()),
        findings,
        incompleteReasons,
        notices,
        baselineMatcher == null
            ? null
            : baselineMatcher.getAbsentFindings().stream()
                .filter(baselineFinding -> !groups.mayPersist(baselineFinding))
                .map(baselineFinding -> createAbsentFinding(baselineFinding, baselineMatcher))
                .toList(),
        baselineMatcher == null
            ? List.of()
            : CarriedFindings.selectFindings(
                baselineMatcher,
                findings,
                baselineFinding ->
                    createAbsentFinding(baselineFinding, baselineMatcher).resolved()),
        null);
  }

  private GatedFinding gateFinding(
      Finding finding,
      @Nullable Suppression suppression,
      @Nullable BaselineMatcher baselineMatcher,
      KeyGroupComparison groups) {
    boolean isSuppressed = suppression != null;
    Change change =
        baselineMatcher == null
            ? Change.NEW
            : groups.getChange(
                finding, isSuppressed, baselineMatcher.classifyChange(finding, isSuppressed));

    return new GatedFinding(
        finding, change, suppression, failsGate(policy.failOn(), finding, change, suppression));
  }

  private static boolean failsGate(
      FailOn level, Finding finding, Change change, @Nullable Suppression suppression) {
    return suppression == null
        && change != Change.UNCHANGED
        && level.isTriggeredBy(finding.severity());
  }

  private AbsentFinding createAbsentFinding(
      BaselineFinding baselineFinding, BaselineMatcher baselineMatcher) {
    RuleResult ruleResult = ruleResults.get(baselineFinding.rule());
    // A finding that came from the scan alone can be resolved by the scan alone.
    if (!baselineFinding.hasMetric(MetricKey.OPS_PER_SECOND)) {
      ruleResult = scanOnlyResults.getOrDefault(baselineFinding.rule(), ruleResult);
    }
    boolean isResolved =
        ruleResult != null
            && (ruleResult.outcome() == RuleOutcome.PASSED
                || ruleResult.outcome() == RuleOutcome.FLAGGED)
            && getConfiguredRule(baselineFinding.rule()).isEnabled(baselineFinding.subject())
            && wasSubjectEvaluated(
                ruleResult, baselineFinding, baselineMatcher.findCurrentShard(baselineFinding));
    return new AbsentFinding(
        baselineFinding.rule(), baselineFinding.severity(), baselineFinding.subject(), isResolved);
  }

  /**
   * A key may have moved to any shard, so it needs every node evaluated; a node or client needs
   * only its shard.
   */
  private boolean wasSubjectEvaluated(
      RuleResult ruleResult, BaselineFinding baselineFinding, @Nullable String shard) {
    return switch (baselineFinding.subjectKind()) {
      case NODE, CLIENT ->
          ruleResult.unevaluatedNodes().stream()
              .noneMatch(unevaluatedNode ->
                  shard == null || shardMatcher.resolveShard(unevaluatedNode).equals(shard));
      case KEY, PATTERN, TAG, COMMAND, SETTING -> ruleResult.unevaluatedNodes().isEmpty();
    };
  }

  /** A budget needs evidence from every node unless it already fails the gate. */
  private List<String> findMissingEvidence(List<GatedFinding> findings) {
    Set<String> failingRuleIds =
        findings.stream()
            .filter(GatedFinding::failsGate)
            .map(gatedFinding -> gatedFinding.finding().rule())
            .collect(Collectors.toSet());
    List<String> messages = new ArrayList<>();
    Stream.concat(
            policy.requiredEvidence().stream(),
            policy.budgets().stream().map(Budget::getId).filter(id -> !failingRuleIds.contains(id)))
        .distinct()
        .map(id -> Objects.requireNonNull(ruleResults.get(id)))
        .filter(ruleResult ->
            ruleResult.outcome() == RuleOutcome.NO_EVIDENCE
                || !ruleResult.unevaluatedNodes().isEmpty())
        .forEach(ruleResult ->
            messages.add(
                "The policy needs evidence for " + ruleResult.rule() + ". " + ruleResult.reason()));
    if (!failingRuleIds.contains(BigKeyRule.ID)
        && !policy.getRulePolicy(BigKeyRule.ID).isDisabled()) {
      messages.addAll(findMissingBigKeyEvidence());
    }
    if (!nameResolver.canResolveNames()
        && policy.rules().values().stream().anyMatch(rule -> !rule.overrides().isEmpty())) {
      messages.add(
          "The policy's overrides cannot be matched to a redacted snapshot. Collect without "
              + "--redact, and give --redact to analyze.");
    }
    return messages;
  }

  /** A full scan is expected to find every big key, so one that cannot is incomplete. */
  private List<String> findMissingBigKeyEvidence() {
    KeyLimit limit = BigKeyRule.createLimit(getConfiguredRule(BigKeyRule.ID));
    Map<String, List<String>> nodesByReason = new LinkedHashMap<>();
    for (NodeSnapshot node : model.snapshot().getPrimaries()) {
      BigKeyRule.findMissingEvidence(node, limit)
          .ifPresent(reason ->
              nodesByReason.computeIfAbsent(reason, _ -> new ArrayList<>()).add(node.getAddress()));
    }
    return nodesByReason.entrySet().stream()
        .map(entry ->
            "Big keys were not checked on %s: %s."
                .formatted(CompletenessCheck.formatTruncatedList(entry.getValue()), entry.getKey()))
        .toList();
  }

  private ConfiguredRule getConfiguredRule(String ruleId) {
    return new ConfiguredRule(policy.getRulePolicy(ruleId), nameResolver);
  }
}
