package dev.skewscope.cli.command;

import dev.skewscope.analyzer.deployment.ShardWeights;
import dev.skewscope.cli.option.ReportOptions;
import dev.skewscope.cli.option.SnapshotParameters;
import dev.skewscope.reports.text.TextReport;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "analyze",
    description = "Run the rules on a saved snapshot, write the reports and apply the gate.")
final class AnalyzeCommand extends Subcommand implements GateCommand {
  @Mixin private SnapshotParameters snapshots = new SnapshotParameters();

  @Option(
      names = "--weight",
      paramLabel = "NODE=N",
      description =
          "Give a node N times the usual share, in place of the snapshot's weights or maxmemory. Can be repeated.")
  private Map<String, Double> weights = new LinkedHashMap<>();

  @Mixin private ReportOptions reportOptions = new ReportOptions();

  @Override
  public ReportOptions getReportOptions() {
    return reportOptions;
  }

  @Override
  public Integer call() {
    reportOptions.setSnapshotInputs(snapshots.getFiles());
    return reportOptions.run(
        getContext(),
        _ -> _ -> ShardWeights.applyWeights(snapshots.readSnapshot(), weights),
        false,
        (report, _) -> TextReport.render(report, getContext().getStyle()));
  }
}
