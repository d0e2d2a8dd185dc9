package dev.skewscope.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.rules.engine.RuleRegistry;
import dev.skewscope.cli.CliResult;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class RulesCommandTest {
  @Test
  void documentationMatchesMarkdownOutput() {
    assertThat(Path.of(System.getProperty("skewscope.root"), "docs", "rules.md"))
        .content()
        .as("replace the list in docs/rules.md with the output of: skewscope rules --markdown")
        .endsWith(CliResult.run("rules", "--markdown").out());
  }

  @Test
  void listsEveryRule() {
    assertThat(CliResult.run("rules").out().lines().filter(line -> line.contains("  about a ")))
        .hasSize(RuleRegistry.ALL.size());
  }

  @Test
  void explainsOneRuleWithItsThresholds() {
    assertThat(CliResult.run("rules", "big-key").out())
        .contains("string-size: 1 MiB")
        .doesNotContain("hot-key");
  }

  @Test
  void rejectsUnknownRule() {
    CliResult result = CliResult.run("rules", "big-keyy");
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains("big-keyy").contains("big-key,");
  }
}
