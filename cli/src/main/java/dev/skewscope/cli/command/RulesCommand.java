package dev.skewscope.cli.command;

import dev.skewscope.analyzer.rules.QuantityParser;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.engine.RuleRegistry;
import dev.skewscope.cli.process.ExitCode;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.reports.text.TerminalStyle;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "rules", description = "Explain each rule, its thresholds and its remedy.")
final class RulesCommand extends Subcommand {
  @Parameters(paramLabel = "RULE", description = "The rules to explain. Default: all.")
  private List<String> ruleIds = List.of();

  @Option(names = "--markdown", description = "Print Markdown, as in the docs.")
  private boolean markdown;

  @Override
  public Integer call() {
    List<Rule> rules =
        ruleIds.isEmpty()
            ? RuleRegistry.ALL
            : ruleIds.stream().map(RulesCommand::findRule).toList();
    List<String> sections =
        rules.stream()
            .map(Rule::getDescriptor)
            .map(rule ->
                String.join(
                    "\n",
                    markdown ? formatMarkdown(rule) : formatText(rule, getContext().getStyle())))
            .toList();
    getContext().out().print(String.join("\n\n", sections) + "\n");
    return ExitCode.PASS;
  }

  private static Rule findRule(String id) {
    return RuleRegistry.ALL.stream()
        .filter(rule -> rule.getId().equals(id))
        .findFirst()
        .orElseThrow(() ->
            new BadInputException(
                "There is no rule '"
                    + KeyEscaping.toPrintable(id)
                    + "'. The rules are "
                    + String.join(
                        ", ", RuleRegistry.ALL.stream().map(Rule::getId).sorted().toList())
                    + "."));
  }

  private static List<String> formatText(RuleDescriptor rule, TerminalStyle style) {
    List<String> lines = new ArrayList<>();
    lines.add(
        style.formatBold(rule.id())
            + style.formatDim("  about a " + rule.subjectKind().getLabel()));
    lines.addAll(style.wrapText(rule.description(), 2));
    lines.addAll(style.wrapText("Fix: " + rule.remedy(), 2));
    for (ThresholdDefinition threshold : rule.thresholds()) {
      lines.add("    " + style.formatBold(threshold.name() + ": " + formatDefault(threshold)));
      lines.addAll(style.wrapText(threshold.rationale(), 6));
    }
    return lines;
  }

  private static List<String> formatMarkdown(RuleDescriptor rule) {
    List<String> lines = new ArrayList<>(List.of("### " + rule.id(), ""));
    var markdownStyle = new TerminalStyle(false, 100);
    lines.addAll(
        markdownStyle.wrapText(
            rule.description() + " Its subject is a " + rule.subjectKind().getLabel() + ".", 0));
    lines.add("");
    lines.addAll(markdownStyle.wrapText("**Fix:** " + rule.remedy(), 0));
    if (!rule.thresholds().isEmpty()) {
      lines.addAll(List.of("", "| Setting | Default | Why |", "|---|---|---|"));
    }
    for (ThresholdDefinition threshold : rule.thresholds()) {
      lines.add(
          "| `"
              + threshold.name()
              + "` | "
              + formatDefault(threshold)
              + " | "
              + threshold.rationale()
              + " |");
    }
    return lines;
  }

  private static String formatDefault(ThresholdDefinition threshold) {
    return QuantityParser.format(threshold.unit(), threshold.defaultValue());
  }
}
