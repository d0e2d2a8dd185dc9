package dev.skewscope.cli.pipeline;

import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.reports.ci.JunitXml;
import dev.skewscope.reports.ci.MarkdownSummary;
import dev.skewscope.reports.ci.PrometheusReport;
import dev.skewscope.reports.files.AtomicFileWriter;
import dev.skewscope.reports.files.AtomicFileWriter.Permissions;
import dev.skewscope.reports.files.RunFailure;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Writes one file for a CI or monitoring system.
 *
 * @param signature text near the start of every file of this format
 * @param failureRenderer receives the failure and the start of the file's previous content
 */
public record ExportWriter(
    Path file,
    Function<AnalysisResult, String> renderer,
    String signature,
    BiFunction<RunFailure, String, String> failureRenderer)
    implements ReportWriter {

  public static ExportWriter forJunit(Path file) {
    return new ExportWriter(
        file,
        JunitXml::render,
        "<testsuites name=\"skewscope\"",
        (failure, _) -> JunitXml.renderFailure(failure));
  }

  public static ExportWriter forMarkdown(Path file) {
    return new ExportWriter(
        file,
        MarkdownSummary::render,
        "## skewscope: ",
        (failure, _) -> MarkdownSummary.renderFailure(failure));
  }

  public static ExportWriter forPrometheus(Path file) {
    return new ExportWriter(
        file, PrometheusReport::render, "# HELP skewscope_", PrometheusReport::renderFailure);
  }

  @Override
  public void prepare() {
    if (Files.isDirectory(file)) {
      throw new BadInputException(file + " is a directory. Specify the file to write.");
    } else if (!AtomicFileWriter.isStream(file)) {
      AtomicFileWriter.prepareDirectory(Objects.requireNonNull(file.toAbsolutePath().getParent()));
    }
  }

  @Override
  public void write(AnalysisResult result) {
    AtomicFileWriter.write(file, Permissions.WORLD_READABLE, renderer.apply(result));
  }

  @Override
  public void writeFailure(RunFailure failure) {
    new FailureOutput(
            file,
            Permissions.WORLD_READABLE,
            signature,
            previous -> failureRenderer.apply(failure, previous))
        .write(failure.kind() != RunFailure.Kind.USAGE_ERROR);
  }
}
