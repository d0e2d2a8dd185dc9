package dev.skewscope.reports.html.view;

import java.util.List;
import java.util.Set;

/**
 * Remediation advice, with commands that are never truncated.
 *
 * @param planCommands the commands that name the snapshot by a path relative to the page
 * @param omittedCount how many commands exceeded the page limits
 */
public record RemediationView(
    String text, List<String> commands, Set<String> planCommands, int omittedCount)
    implements Panel {
  public RemediationView(String text, String command) {
    this(text, List.of(command), Set.of(), 0);
  }
}
