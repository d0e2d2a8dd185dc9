package dev.skewscope.reports.html;

import dev.skewscope.analyzer.findings.Remediation;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.html.view.RemediationView;
import java.util.List;
import java.util.stream.Stream;

/**
 * Limits on the otherwise unbounded content of a page.
 *
 * @param maxRows for each table
 * @param maxCardsPerRule findings shown in full, so that one noisy rule does not displace the
 *     others
 * @param maxCharacters for one finding's subject, and for its commands together
 */
record PageLimits(int maxRows, int maxCardsPerRule, int maxCharacters) {
  static final PageLimits DEFAULT = new PageLimits(400, 20, 400_000);

  private static final int MIN_ROWS = 10;

  private static final int MAX_ROWS_PER_NODE = 50;
  private static final int MIN_CHARACTERS = 1000;

  /** Lists are reduced first, so that the most severe findings keep their commands. */
  PageLimits reduceLimits() {
    return maxRows > MIN_ROWS
        ? new PageLimits(
            Math.max(MIN_ROWS, maxRows / 2), Math.max(1, maxCardsPerRule / 2), maxCharacters)
        : new PageLimits(maxRows, maxCardsPerRule, Math.max(MIN_CHARACTERS, maxCharacters / 4));
  }

  /** The rows of all nodes together are bounded like two more tables. */
  int getMaxRowsPerNode(int nodeCount) {
    return Math.min(MAX_ROWS_PER_NODE, 2 * maxRows / nodeCount);
  }

  int getMaxCards() {
    return 6 * maxCardsPerRule;
  }

  /** Returns the first of {@code sentences}, and a sentence with the number omitted. */
  List<String> truncateSentences(List<String> sentences) {
    int maxSentences = Math.min(12, maxRows / 2);
    return sentences.size() <= maxSentences
        ? sentences
        : Stream.concat(
                sentences.stream().limit(maxSentences - 1L),
                Stream.of(
                    "The JSON report has "
                        + UnitFormat.formatCount(sentences.size() - maxSentences + 1)
                        + " more."))
            .toList();
  }

  /**
   * Keeps only whole, leading commands: a truncated one could do something else, and a later one
   * may depend on it.
   */
  RemediationView truncateRemediation(Remediation remediation) {
    List<String> commands = remediation.commands();
    int commandCount = 0;
    long usedCharacters = 0;
    while (commandCount < Math.min(commands.size(), maxRows)) {
      usedCharacters += commands.get(commandCount).length();
      if (usedCharacters > maxCharacters) {
        break;
      }
      commandCount++;
    }
    return new RemediationView(
        remediation.advice(),
        commands.subList(0, commandCount),
        remediation.planMetricsByCommand().keySet(),
        commands.size() - commandCount);
  }
}
