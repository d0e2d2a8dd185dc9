package dev.skewscope.cli.option;

import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.FailOn;
import dev.skewscope.analyzer.gate.Policy;
import dev.skewscope.analyzer.gate.Verdict;
import dev.skewscope.cli.pipeline.AnalysisPipeline;
import dev.skewscope.cli.pipeline.PipelineConfig;
import dev.skewscope.cli.pipeline.ReportDirectoryWriter;
import dev.skewscope.cli.pipeline.ReportWriter;
import dev.skewscope.cli.pipeline.ResolvedPolicy;
import dev.skewscope.cli.process.ExitCode;
import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.collectors.source.SnapshotSource;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.reports.ci.MarkdownSummary;
import dev.skewscope.reports.json.ReportJson;
import dev.skewscope.reports.store.BaselineFile;
import dev.skewscope.reports.store.HistoryStore;
import dev.skewscope.reports.store.RetentionPolicy;
import dev.skewscope.reports.text.TrendText;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every command that evaluates the rules, and what such a command prints. */
public final class ReportOptions {
  private enum StdoutFormat {
    TEXT,
    JSON,
    MARKDOWN
  }

  @Mixin private OutputDirectoryOption output = new OutputDirectoryOption();

  @Option(
      names = "--fail-on",
      paramLabel = "LEVEL",
      description = "The lowest severity that exits 1: warning, critical (the default) or never.")
  private @Nullable FailOn failOn;

  @Option(
      names = "--baseline",
      paramLabel = "FILE",
      description = "An earlier report.json. Only new and worsened findings then fail.")
  private @Nullable Path baselinePath;

  @Mixin private PolicyOptions policyOptions = new PolicyOptions();

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "What to print: text (the default), json or markdown.")
  private StdoutFormat format = StdoutFormat.TEXT;

  @Option(
      names = {"-q", "--quiet"},
      description = "Print nothing unless the gate fails or the run is incomplete.")
  private boolean isQuiet;

  @Mixin private ExportOptions exportOptions = new ExportOptions();

  @Option(
      names = "--history",
      paramLabel = "DIR",
      description = "Store dated runs in DIR instead of -o, and report trends from them.")
  private @Nullable Path historyPath;

  @Option(
      names = "--keep",
      paramLabel = "RUNS|AGE",
      description =
          "How much history to keep, such as 30 or 14d. Default: as last given, or 90 runs.")
  private @Nullable String retentionText;

  private @Nullable List<ReportWriter> writers;
  private List<Path> snapshotInputs = List.of();

  /** Names the stored snapshot that is analyzed, for the remediation commands. */
  public void setSnapshotInputs(List<Path> files) {
    snapshotInputs = files;
  }

  /** Whether to suppress progress and previews. */
  public boolean isQuiet() {
    return isQuiet;
  }

  /**
   * Runs the pipeline on the source that {@code sourceFactory} creates for the policy, prints the
   * result, and returns the exit code. {@code summaryFormatter} receives the report's directory.
   */
  public int run(
      ProcessContext context,
      Function<Policy, SnapshotSource> sourceFactory,
      boolean savesSnapshot,
      BiFunction<AnalysisResult, Path, String> summaryFormatter) {
    PipelineConfig.History history = createHistoryConfig();
    ResolvedPolicy loadedPolicy = policyOptions.resolve(context);
    ResolvedPolicy resolvedPolicy = failOn == null ? loadedPolicy : loadedPolicy.withFailOn(failOn);
    exportOptions.requireDistinctFiles();
    var config =
        new PipelineConfig(
            resolvedPolicy,
            getOutputDirectory(),
            baselinePath,
            history,
            savesSnapshot,
            snapshotInputs,
            getWriters());
    // Created after the pipeline's validation, since creating a source may prompt for a password.
    SnapshotSource source =
        collection -> sourceFactory.apply(resolvedPolicy.policy()).collect(collection);
    AnalysisPipeline.WrittenReport report =
        new AnalysisPipeline(config).run(source, context.createCollectionContext(isQuiet));
    if (!isQuiet || report.result().verdict() != Verdict.PASS) {
      printReport(context, report.result(), summaryFormatter, report.directory());
    }
    return ExitCode.of(report.result().verdict());
  }

  /** Returns the outputs, without a report directory that holds this run's baseline. */
  public List<ReportWriter> getWriters() {
    if (writers == null) {
      writers = new ArrayList<>();
      Path directory = getOutputDirectory();
      if (directory != null && !isBaselineIn(directory)) {
        writers.add(new ReportDirectoryWriter(directory));
      }
      writers.addAll(exportOptions.createWriters());
    }
    return writers;
  }

  private boolean isBaselineIn(Path directory) {
    Path file = baselinePath == null ? null : BaselineFile.resolveReportFile(baselinePath);
    return file != null && Files.exists(file) && BaselineFile.isReportIn(file, directory);
  }

  private PipelineConfig.@Nullable History createHistoryConfig() {
    if (retentionText != null && historyPath == null) {
      throw new BadInputException("--keep needs --history.");
    }
    RetentionPolicy retention =
        retentionText == null
            ? null
            : OptionParsers.parse("--keep", retentionText, RetentionPolicy::parse);
    return historyPath == null ? null : new PipelineConfig.History(historyPath, retention, true);
  }

  public OutputDirectoryOption getOutput() {
    return output;
  }

  /** Null if the files go only into the history. */
  public @Nullable Path getOutputDirectory() {
    return historyPath == null || output.isExplicit() ? output.getPath() : null;
  }

  public @Nullable String getExplicitDeploymentName() {
    return policyOptions.getDeploymentName();
  }

  private void printReport(
      ProcessContext context,
      AnalysisResult report,
      BiFunction<AnalysisResult, Path, String> summaryFormatter,
      Path reportDirectory) {
    PrintWriter out = context.out();
    switch (format) {
      case JSON -> out.print(ReportJson.render(report));
      case MARKDOWN -> out.print(MarkdownSummary.render(report));
      case TEXT -> {
        out.println(summaryFormatter.apply(report, reportDirectory).stripTrailing());
        if (report.trends() != null) {
          TrendText.renderSummary(report.trends(), context.getStyle()).forEach(out::println);
        }
        out.println("Report: " + reportDirectory.resolve(HistoryStore.HTML_FILE_NAME));
      }
    }
  }
}
