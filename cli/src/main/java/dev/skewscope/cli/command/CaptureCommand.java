package dev.skewscope.cli.command;

import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.cli.option.CaptureOptions;
import dev.skewscope.cli.option.ReportOptions;
import dev.skewscope.collectors.aggregate.traffic.CaptureSettings;
import dev.skewscope.collectors.monitorlog.MonitorLogSource;
import dev.skewscope.collectors.source.CaptureInput;
import dev.skewscope.collectors.source.InputFile;
import dev.skewscope.collectors.source.SnapshotSource;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.reports.text.MonitorTextReport;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Mixin;

/** The base class of the commands that analyze recorded traffic from files or a pipe. */
abstract class CaptureCommand extends Subcommand implements GateCommand {
  @Mixin private CaptureOptions captureOptions = new CaptureOptions();
  @Mixin private ReportOptions reportOptions = new ReportOptions();

  /** Not empty. */
  abstract List<Path> getFiles();

  /** What the input holds, such as "MONITOR output". */
  abstract String getInputKind();

  abstract SnapshotSource createSource(CaptureInput input, CaptureSettings settings);

  @Override
  public ReportOptions getReportOptions() {
    return reportOptions;
  }

  @Override
  public String getDefaultDeploymentName() {
    return getFiles().stream()
        .map(file ->
            file.equals(InputFile.STANDARD_INPUT)
                ? MonitorLogSource.NODE_NAME
                : KeyEscaping.toPrintable(file.toString()))
        .sorted()
        .collect(Collectors.joining(","));
  }

  @Override
  public Integer call() {
    captureOptions.validateOptions();
    return reportOptions.run(
        getContext(),
        policy -> createNamedSource(captureOptions.createSettings(policy)),
        false,
        (report, _) -> renderText(report));
  }

  private SnapshotSource createNamedSource(CaptureSettings settings) {
    var input =
        new CaptureInput(
            getFiles().stream().map(file -> new InputFile(file, getContext().in())).toList());
    SnapshotSource source = createSource(input, settings);
    return collection -> {
      if (input.isPiped() && getContext().errIsTty() && !reportOptions.isQuiet()) {
        getContext()
            .err()
            .println("Reading " + getInputKind() + " from standard input; Ctrl-C ends it.");
      }
      return source.collect(collection).withDeploymentName(getDefaultDeploymentName());
    };
  }

  private String renderText(AnalysisResult report) {
    return MonitorTextReport.render(report, captureOptions.getRowLimit(), getContext().getStyle());
  }
}
