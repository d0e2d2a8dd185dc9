package dev.skewscope.cli.pipeline;

import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.reports.files.AtomicFileWriter;
import dev.skewscope.reports.files.AtomicFileWriter.Permissions;
import dev.skewscope.reports.files.RunFailure;
import dev.skewscope.reports.html.HtmlReport;
import dev.skewscope.reports.json.ReportJson;
import dev.skewscope.reports.store.HistoryStore;
import java.nio.file.Path;

/** Writes {@code report.json} and {@code report.html} into one directory. */
public final class ReportDirectoryWriter implements ReportWriter {
  private final Path jsonFile;
  private final Path htmlFile;
  private final Path directory;
  private boolean isWritten;

  public ReportDirectoryWriter(Path directory) {
    this.directory = directory;
    jsonFile = directory.resolve(ReportJson.FILE_NAME);
    htmlFile = directory.resolve(HistoryStore.HTML_FILE_NAME);
  }

  @Override
  public void prepare() {
    AtomicFileWriter.prepareDirectory(directory);
  }

  @Override
  public void write(AnalysisResult result) {
    ParallelTasks.runConcurrently(
        () -> AtomicFileWriter.write(jsonFile, Permissions.OWNER, ReportJson.render(result)),
        () -> {
          AtomicFileWriter.write(htmlFile, Permissions.OWNER, out -> HtmlReport.write(result, out));
          return htmlFile;
        });
    isWritten = true;
  }

  /** Keeps a report that this run has written, since a later output was what failed. */
  @Override
  public void writeFailure(RunFailure failure) {
    if (!isWritten) {
      boolean createIfAbsent = failure.kind() == RunFailure.Kind.RUN_FAILED;
      new FailureOutput(
              jsonFile,
              Permissions.OWNER,
              "\"schemaVersion\"",
              _ -> ReportJson.formatFailure(failure))
          .write(createIfAbsent);
      new FailureOutput(
              htmlFile, Permissions.OWNER, "· skewscope ", _ -> HtmlReport.formatFailure(failure))
          .write(createIfAbsent);
    }
  }
}
