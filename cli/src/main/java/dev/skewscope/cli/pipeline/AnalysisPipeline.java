package dev.skewscope.cli.pipeline;

import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.Baseline;
import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.analyzer.redact.Redactor;
import dev.skewscope.analyzer.trends.DeploymentCheck;
import dev.skewscope.analyzer.trends.RunMetrics;
import dev.skewscope.analyzer.trends.TrendCalculator;
import dev.skewscope.analyzer.trends.Trends;
import dev.skewscope.collectors.source.CollectionContext;
import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.collectors.source.SnapshotSource;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.reports.store.BaselineFile;
import dev.skewscope.reports.store.HistoryStore;
import dev.skewscope.reports.store.RetentionPolicy;
import dev.skewscope.reports.store.SnapshotFile;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Collects a snapshot, redacts it, evaluates the rules and writes every output. */
public final class AnalysisPipeline {
  private final PipelineConfig config;
  private final ResolvedPolicy resolvedPolicy;

  /** {@code directory} holds the report's files: the history's new run, or the output directory. */
  public record WrittenReport(AnalysisResult result, Path directory) {}

  public AnalysisPipeline(PipelineConfig config) {
    this.config = config;
    resolvedPolicy = config.resolvedPolicy();
  }

  /** Validates every input and output and locks the history before it calls {@code source}. */
  public WrittenReport run(SnapshotSource source, CollectionContext context) {
    PipelineConfig.History history = config.history();
    if (history == null) {
      return writeOutputs(
          analyze(source, context, loadBaseline()),
          Objects.requireNonNull(config.outputDirectory()));
    }
    try (HistoryStore store = HistoryStore.open(history.directory())) {
      RetentionPolicy retention = store.resolveRetention(history.retention());
      AnalysisResult evaluatedResult = analyze(source, context, loadBaseline());
      AnalysisResult result =
          history.reportsTrends()
              ? addTrends(evaluatedResult, store, history.directory())
              : evaluatedResult;
      Path runDirectory =
          store.addRun(
              RunMetrics.of(result.model()), directory -> writeRun(result, directory), retention);
      return writeOutputs(result, runDirectory);
    }
  }

  /** {@code directory} holds the snapshot, unless it was read from a file. */
  private WrittenReport writeOutputs(AnalysisResult analyzedResult, Path directory) {
    List<Path> snapshotFiles =
        config.snapshotInputs().isEmpty()
            ? List.of(directory.resolve(SnapshotFile.FILE_NAME))
            : config.snapshotInputs();
    AnalysisResult result =
        analyzedResult.withSnapshotPaths(snapshotFiles.stream().map(Path::toString).toList());
    config.writers().forEach(writer -> writer.write(result));
    return new WrittenReport(result, directory);
  }

  private AnalysisResult analyze(
      SnapshotSource source, CollectionContext context, @Nullable Baseline baseline) {
    config.writers().forEach(ReportWriter::prepare);
    Snapshot collectedSnapshot = source.collect(context);
    Snapshot snapshot = resolvedPolicy.redactIfNeeded(collectedSnapshot);
    Redactor redactor = resolvedPolicy.getRedactorFor(collectedSnapshot);
    // The snapshot is saved even if evaluation throws, so a long scan is never lost.
    AnalysisResult result =
        ParallelTasks.runConcurrently(
            () -> saveSnapshot(snapshot, redactor != null),
            () ->
                PolicyGate.evaluate(
                    snapshot,
                    resolvedPolicy.policy(),
                    baseline,
                    LocalDate.now(ZoneOffset.UTC),
                    redactor));
    if (baseline != null) {
      createDeploymentCheck(snapshot)
          .requireSameDeployment(
              "The baseline " + config.baselinePath(), baseline.deployment(), baseline.nodes());
    }
    return result;
  }

  private void saveSnapshot(Snapshot snapshot, boolean redactedByThisRun) {
    Path directory = config.outputDirectory();
    if (directory != null && (config.savesSnapshot() || redactedByThisRun)) {
      String name =
          config.savesSnapshot() ? SnapshotFile.FILE_NAME : SnapshotFile.REDACTED_FILE_NAME;
      SnapshotFile.write(snapshot, directory.resolve(name));
    }
  }

  private AnalysisResult addTrends(
      AnalysisResult result, HistoryStore store, Path historyDirectory) {
    List<String> notices = new ArrayList<>();
    List<RunMetrics> earlierRuns =
        store.readRunMetrics(
            file -> notices.add("Trends leave out " + file + ", which is damaged."));
    if (!earlierRuns.isEmpty()) {
      RunMetrics newestMetrics = earlierRuns.getLast();
      createDeploymentCheck(result.model().snapshot())
          .requireSameDeployment(
              "The history " + historyDirectory, newestMetrics.deployment(), newestMetrics.seats());
    }
    Trends trends = TrendCalculator.computeFromHistory(earlierRuns, result.model());
    return result.withTrends(trends.runs() > 1 ? trends : null, notices);
  }

  private DeploymentCheck createDeploymentCheck(Snapshot snapshot) {
    return new DeploymentCheck(snapshot, resolvedPolicy.deploymentName() != null);
  }

  private static void writeRun(AnalysisResult result, Path directory) {
    SnapshotFile.write(result.model().snapshot(), directory.resolve(SnapshotFile.FILE_NAME));
    new ReportDirectoryWriter(directory).write(result);
  }

  private @Nullable Baseline loadBaseline() {
    Path baselinePath = config.baselinePath();
    Path directory = config.outputDirectory();
    if (baselinePath == null || isMissingLatestRun(baselinePath)) {
      return null;
    }
    Path file = BaselineFile.resolveReportFile(baselinePath);
    Baseline baseline = BaselineFile.read(file);
    if (directory != null && BaselineFile.isReportIn(file, directory)) {
      throw new BadInputException(
          "This run would overwrite its own baseline, %s. Copy that elsewhere, or give another -o."
              .formatted(file));
    }
    // A snapshot from a file may already be redacted, so only the gate can check that case.
    if (config.savesSnapshot()) {
      baseline.requireSameRedaction(
          resolvedPolicy.redactor() == null ? null : resolvedPolicy.redactor().getId());
    }
    return baseline;
  }

  /**
   * True on the first run with {@code --baseline DIR/latest}, which has no previous run to compare
   * with.
   */
  private boolean isMissingLatestRun(Path baseline) {
    if (config.history() == null) {
      return false;
    }
    Path latestPath =
        config.history().directory().resolve(HistoryStore.LATEST_LINK).toAbsolutePath().normalize();
    return baseline.toAbsolutePath().normalize().startsWith(latestPath)
        && Files.notExists(latestPath, LinkOption.NOFOLLOW_LINKS);
  }
}
