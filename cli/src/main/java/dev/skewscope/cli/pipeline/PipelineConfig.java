package dev.skewscope.cli.pipeline;

import dev.skewscope.reports.store.RetentionPolicy;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The inputs and outputs of an {@link AnalysisPipeline}.
 *
 * @param outputDirectory null if the files go only into the history
 * @param savesSnapshot false if the source is itself a stored snapshot
 * @param snapshotInputs the files of a source that is a stored snapshot; otherwise empty
 * @param writers the outputs other than the history, in the order of writing
 */
public record PipelineConfig(
    ResolvedPolicy resolvedPolicy,
    @Nullable Path outputDirectory,
    @Nullable Path baselinePath,
    @Nullable History history,
    boolean savesSnapshot,
    List<Path> snapshotInputs,
    List<ReportWriter> writers) {
  /** For a source that is not a stored snapshot. */
  public PipelineConfig(
      ResolvedPolicy resolvedPolicy,
      @Nullable Path outputDirectory,
      @Nullable Path baselinePath,
      @Nullable History history,
      boolean savesSnapshot,
      List<ReportWriter> writers) {
    this(resolvedPolicy, outputDirectory, baselinePath, history, savesSnapshot, List.of(), writers);
  }

  /**
   * A directory of dated runs.
   *
   * @param retention null for the retention that the directory has stored
   * @param reportsTrends whether a report is compared with the earlier runs
   */
  public record History(
      Path directory, @Nullable RetentionPolicy retention, boolean reportsTrends) {}
}
