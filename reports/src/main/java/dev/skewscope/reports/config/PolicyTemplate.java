package dev.skewscope.reports.config;

import dev.skewscope.analyzer.rules.QuantityParser;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.budget.Budget;
import dev.skewscope.analyzer.rules.engine.RuleRegistry;
import dev.skewscope.reports.text.TerminalStyle;
import java.util.ArrayList;
import java.util.List;

/** The defaults as a commented policy to start from. Lines that start with "# " are examples. */
public final class PolicyTemplate {
  private static final String HEADER =
      """
      ## A skewscope policy that holds the defaults. Use it with --policy FILE.
      ## Keep what you change and delete the rest. To use an example, take the "# " off its lines.
      ## Sizes: 10MB (powers of 1,000) or 10 MiB (of 1,024). Shares: 15%. Durations: 30s, 5m, 2h.

      ## The lowest severity that fails the gate: warning, critical or never. --fail-on overrides it.
      fail-on: critical

      ## Besides its thresholds, each rule takes "enabled: false", and "severity: info, warning or
      ## critical" for all its findings. A rule about keys, tags or patterns also takes overrides:
      ##
      ##   big-key:
      ##     overrides:
      ##       - keys: "export:*"
      ##         string-size: 20MB
      ##       - keys: "archive:*"
      ##         enabled: false
      rules:\
      """;

  private static final String BUDGETS_COMMENT =
      """

      ## Limits of your own, one to a budget. A broken budget is critical unless it sets a severity,
      ## and one that the run cannot prove makes it incomplete.\
      """;

  private static final String FOOTER =
      """
      budgets:
      #   small-cache-values:
      #     keys: "cache:*"
      #     max-key-size: 1MB
      #   even-memory:
      #     max-memory-skew: 15%

      ## Checks that must have seen every node, or the run is incomplete.
      require-evidence:
      #   - big-key

      ## Key patterns of your own, which win over inferred ones.
      patterns:
      #   - "tenant:*:invoice:*"

      ## Findings that you accept, through the day given (UTC). They stay in the report.
      suppressions:
      #   - rule: big-key
      #     subject: "cart:9:items"
      #     reason: Split by the next release of the cart service.
      #     expires: 2027-03-31
      """;

  private PolicyTemplate() {}

  public static String render() {
    List<String> lines = new ArrayList<>(List.of(HEADER));
    for (Rule rule : RuleRegistry.ALL) {
      appendComment(rule.getDescriptor().description(), "  ", lines);
      lines.add("  " + rule.getId() + ":");
      lines.add("    enabled: true");
      for (ThresholdDefinition threshold : rule.getDescriptor().thresholds()) {
        appendComment(threshold.rationale(), "    ", lines);
        lines.add(
            "    "
                + threshold.name()
                + ": "
                + QuantityParser.format(threshold.unit(), threshold.defaultValue()));
      }
      lines.add("");
    }
    lines.add(BUDGETS_COMMENT.strip());
    for (Budget.LimitType limit : Budget.LimitType.values()) {
      lines.add("##   %-19s %s".formatted(limit.getLabel(), limit.getDescription()));
    }
    lines.add(FOOTER);
    return String.join("\n", lines);
  }

  private static void appendComment(String text, String indent, List<String> lines) {
    new TerminalStyle(false, 90)
        .wrapText(text, 0)
        .forEach(line -> lines.add(indent + "## " + line));
  }
}
