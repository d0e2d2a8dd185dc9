package dev.skewscope.cli.command;

import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.Baseline;
import dev.skewscope.analyzer.gate.FailOn;
import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.analyzer.trends.RunMetrics;
import dev.skewscope.analyzer.trends.TrendCalculator;
import dev.skewscope.analyzer.trends.Trends;
import dev.skewscope.cli.option.OutputDirectoryOption;
import dev.skewscope.cli.option.PolicyOptions;
import dev.skewscope.cli.pipeline.ResolvedPolicy;
import dev.skewscope.cli.process.ExitCode;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.reports.files.AtomicFileWriter;
import dev.skewscope.reports.files.AtomicFileWriter.Permissions;
import dev.skewscope.reports.html.HtmlReport;
import dev.skewscope.reports.json.DiffJson;
import dev.skewscope.reports.store.SnapshotFile;
import dev.skewscope.reports.text.TrendText;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "diff", description = "Show what grew and shrank between two snapshots.")
final class DiffCommand extends Subcommand {
  private enum DiffFormat {
    TEXT,
    JSON
  }

  @Parameters(
      arity = "2",
      paramLabel = "SNAPSHOT",
      description = "Two snapshots, or the directories that hold them, in either order.")
  private List<Path> files = new ArrayList<>();

  @Mixin private OutputDirectoryOption output = new OutputDirectoryOption();

  @Option(names = "--format", paramLabel = "FORMAT", description = "What to print: text or json.")
  private DiffFormat format = DiffFormat.TEXT;

  @Mixin private PolicyOptions policyOptions = new PolicyOptions();

  @Override
  public Integer call() {

    ResolvedPolicy resolvedPolicy = policyOptions.resolve(getContext());
    List<Snapshot> snapshots =
        files.stream()
            .map(SnapshotFile::read)
            .sorted(Comparator.comparing(snapshot -> snapshot.provenance().startedAt()))
            .toList();
    AnalysisResult before = evaluateSnapshot(snapshots.getFirst(), resolvedPolicy, null);
    AnalysisResult after = evaluateSnapshot(snapshots.get(1), resolvedPolicy, Baseline.of(before));
    Trends trends = TrendCalculator.computeBetween(RunMetrics.of(before.model()), after.model());
    AnalysisResult report = after.withTrends(trends, List.of());
    String json = DiffJson.render(report);
    Path htmlFile = output.getPath().resolve("diff.html");
    AtomicFileWriter.write(output.getPath().resolve(DiffJson.FILE_NAME), Permissions.OWNER, json);
    AtomicFileWriter.write(htmlFile, Permissions.OWNER, out -> HtmlReport.writeDiff(report, out));
    getContext()
        .out()
        .print(
            format == DiffFormat.JSON
                ? json
                : TrendText.renderDiff(report, trends, getContext().getStyle())
                    + "Report: "
                    + htmlFile
                    + "\n");
    return ExitCode.PASS;
  }

  private static AnalysisResult evaluateSnapshot(
      Snapshot input, ResolvedPolicy resolvedPolicy, @Nullable Baseline baseline) {
    Snapshot outputSnapshot = resolvedPolicy.redactIfNeeded(input);
    if (baseline != null
        && !Objects.equals(baseline.redactionId(), outputSnapshot.provenance().redactionId())) {
      throw new BadInputException(
          "The two snapshots have different redaction secrets, so their names cannot be compared."
              + " If one is plain, give --redact with the other's secret.");
    }
    return PolicyGate.evaluate(
        outputSnapshot,
        resolvedPolicy.policy().withFailOn(FailOn.NEVER),
        baseline,
        LocalDate.now(ZoneOffset.UTC),
        resolvedPolicy.getRedactorFor(input));
  }
}
