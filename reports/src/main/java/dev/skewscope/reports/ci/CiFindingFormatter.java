package dev.skewscope.reports.ci;

import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.Suppression;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.engine.RuleRegistry;
import dev.skewscope.model.snapshot.ConnectionInfo;
import dev.skewscope.model.text.ShellQuoting;
import dev.skewscope.model.text.UnitFormat;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Formats findings for output that CI publishes, which may name their subjects but no other key. A
 * finding's own evidence and remediation can name other keys, so this text is built from its
 * metrics.
 */
public final class CiFindingFormatter {
  private static final int MAX_COMMAND_LENGTH = 500;

  private final boolean hasBaseline;
  private final Set<String> subjects;
  private final @Nullable String user;
  private final UnaryOperator<String> nameEscaper;
  private final UnaryOperator<String> textEscaper;

  /**
   * {@code nameEscaper} and {@code textEscaper} escape a subject and a sentence for the output
   * format.
   */
  public CiFindingFormatter(
      AnalysisResult report, UnaryOperator<String> nameEscaper, UnaryOperator<String> textEscaper) {
    this.hasBaseline = report.absentFindings() != null;
    this.subjects =
        report.findings().stream()
            .map(gatedFinding -> gatedFinding.finding().subject())
            .collect(Collectors.toSet());
    ConnectionInfo connection = report.model().snapshot().provenance().connection();
    this.user = connection == null ? null : connection.user();
    this.nameEscaper = nameEscaper;
    this.textEscaper = textEscaper;
  }

  public String formatMetrics(Finding finding) {
    boolean namesNoKey =
        switch (finding.subjectKind()) {
          case NODE, CLIENT, SETTING -> finding.causes().isEmpty();
          case KEY, PATTERN, TAG, COMMAND -> false;
        };
    if (namesNoKey) {
      return textEscaper.apply(finding.summary());
    }
    String metricsText =
        textEscaper.apply(
            finding.metrics().entrySet().stream()
                .filter(metric -> metric.getKey() != MetricKey.OPS_PER_SECOND_ERROR)
                .sorted(Comparator.comparing(metric -> metric.getKey() != finding.mainMetric()))
                .map(metric -> metric.getKey().formatWithTitle(metric.getValue()))
                .collect(Collectors.joining(", ", "", ".")));
    return finding.causes().isEmpty()
        ? metricsText
        : finding.causes().stream()
            .filter(cause -> cause.share() >= 0.005)
            .limit(4)
            .map(this::formatCause)
            .collect(Collectors.joining(", ", metricsText + " Causes: ", "."));
  }

  /** Returns the finding's suppression or baseline status; empty if it has neither. */
  public String formatGateStatus(AnalysisResult.GatedFinding gatedFinding) {
    Suppression suppression = gatedFinding.suppression();
    if (suppression != null) {
      return "suppressed through " + suppression.expires();
    }
    return hasBaseline ? gatedFinding.change().getLabel() : "";
  }

  /** The commands of {@code finding} that name no key, or only a subject with nothing to mask. */
  List<String> selectCommands(Finding finding, SecretMasker masker) {
    return finding.remediation().commands().stream()
        .filter(command -> command.length() <= MAX_COMMAND_LENGTH)
        .filter(command -> {
          String name = finding.remediation().namesByCommand().get(command);
          return name == null || (subjects.contains(name) && masker.mask(name).equals(name));
        })
        .map(command ->
            user == null
                ? command
                : command.replace(
                    "--user " + ShellQuoting.quote(user),
                    "--user " + ShellQuoting.quote(masker.mask(user))))
        .toList();
  }

  /** Returns the rule's generic remediation. A budget has none. */
  public static Optional<String> findGenericRemediation(String rule) {
    return RuleRegistry.ALL.stream()
        .map(Rule::getDescriptor)
        .filter(description -> description.id().equals(rule))
        .map(RuleDescriptor::remedy)
        .findFirst();
  }

  private String formatCause(Cause cause) {
    String subject = cause.subject();
    return UnitFormat.formatPercent(cause.share())
        + " "
        + cause.kind().getLabel()
        + (subject != null && subjects.contains(subject) ? " " + nameEscaper.apply(subject) : "");
  }
}
