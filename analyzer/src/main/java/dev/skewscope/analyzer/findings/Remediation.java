package dev.skewscope.analyzer.findings;

import dev.skewscope.model.text.ShellQuoting;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Advice and commands that fix one finding.
 *
 * @param commands shell command lines, quoted so that they are safe for any key name
 * @param namesByCommand the key, pattern or tag in each command that contains one
 * @param planMetricsByCommand the {@code --by} value of each command that runs {@code skewscope
 *     plan}
 */
public record Remediation(
    String advice,
    List<String> commands,
    Map<String, String> namesByCommand,
    Map<String, String> planMetricsByCommand) {
  public Remediation(String advice, List<String> commands) {
    this(advice, commands, Map.of(), Map.of());
  }

  /** Formats {@code skewscope plan} for a snapshot's file, or those of its parts. */
  public static String formatPlanCommand(List<String> snapshotPaths, String metricLabel) {
    return snapshotPaths.stream()
        .map(ShellQuoting::quote)
        .collect(Collectors.joining(" ", "skewscope plan ", " --by " + metricLabel));
  }

  /**
   * Points the plan commands at {@code paths}. They then work in the current directory, like any
   * other command.
   */
  public Remediation withSnapshotPaths(List<String> paths) {
    return new Remediation(
        advice,
        commands.stream()
            .map(command -> {
              String metricLabel = planMetricsByCommand.get(command);
              return metricLabel == null ? command : formatPlanCommand(paths, metricLabel);
            })
            .toList(),
        namesByCommand,
        Map.of());
  }
}
