package dev.skewscope.cli.command;

import dev.skewscope.analyzer.deployment.CaptureSummary;
import dev.skewscope.collectors.aggregate.traffic.CaptureSettings;
import dev.skewscope.collectors.monitorlog.MonitorLogSource;
import dev.skewscope.collectors.source.CaptureInput;
import dev.skewscope.collectors.source.InputFile;
import dev.skewscope.collectors.source.SnapshotSource;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.MonitorCaptureStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.reports.text.MonitorTextReport;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "monitor",
    description = "Analyze saved or piped 'redis-cli monitor' output, in place of redis-faina.")
final class MonitorCommand extends CaptureCommand {
  /** Between these versions, the server timestamped a MONITOR line before executing the command. */
  private static final int[] TIMESTAMP_BEFORE_SINCE = {2, 5};

  private static final int[] TIMESTAMP_AFTER_SINCE = {6, 2, 4};

  @Parameters(
      paramLabel = "FILE",
      description = "One log for each node, plain or compressed. Default: -, for standard input.")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = "--redis-version",
      paramLabel = "VERSION",
      description =
          "The captured server's version. It determines which command a gap belongs to; any format"
              + " is read without it. Default: 6.2.4 or later.")
  private @Nullable String version;

  @Override
  List<Path> getFiles() {
    return files.isEmpty() ? List.of(InputFile.STANDARD_INPUT) : files;
  }

  @Override
  String getInputKind() {
    return "MONITOR output";
  }

  @Override
  SnapshotSource createSource(CaptureInput input, CaptureSettings settings) {
    var source = new MonitorLogSource(input, settings, timestampsBeforeExecution());
    return context -> requireCommands(source.collect(context), input);
  }

  private boolean timestampsBeforeExecution() {
    if (version == null) {
      return false;
    } else if (!version.matches("v?\\d{1,4}(\\.\\d{1,4}){0,2}")) {
      throw new BadInputException("--redis-version takes a version such as 2.4 or 7.2.5.");
    }
    int[] parts =
        Arrays.stream(version.replace("v", "").split("\\.")).mapToInt(Integer::parseInt).toArray();
    // "6.2" means the latest release of that series.
    int comparedParts = Math.max(2, parts.length);
    return Arrays.compare(parts, TIMESTAMP_BEFORE_SINCE) >= 0
        && Arrays.compare(parts, Arrays.copyOf(TIMESTAMP_AFTER_SINCE, comparedParts)) < 0;
  }

  /** One of several logs may be that of an idle node, but not a file of another kind. */
  private static Snapshot requireCommands(Snapshot snapshot, CaptureInput input) {
    boolean hasCommands = CaptureSummary.of(snapshot).computeSum(TrafficStats::commands) > 0;
    for (NodeSnapshot node : snapshot.nodes()) {
      TrafficStats traffic = Objects.requireNonNull(node.traffic());
      if (traffic.commands() == 0 && (!hasCommands || traffic.unparsedLines() > 0)) {
        throw new BadInputException(
            formatEmptyCaptureError(
                snapshot.nodes().size() == 1 ? input.getDisplayName() : node.getAddress(),
                traffic));
      }
    }
    return snapshot;
  }

  private static String formatEmptyCaptureError(String name, TrafficStats traffic) {
    List<MonitorCaptureStats.ParseFailure> unreadableFailures =
        Objects.requireNonNull(traffic.capture()).unreadable();
    return name
        + " holds no command"
        + (unreadableFailures.isEmpty()
            ? "."
            : " that can be read. "
                + String.join(
                    " ",
                    unreadableFailures.stream()
                        .map(MonitorTextReport::formatUnreadableLines)
                        .toList()))
        + " A capture is the output of 'redis-cli monitor', plain or compressed.";
  }
}
