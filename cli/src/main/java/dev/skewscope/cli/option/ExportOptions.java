package dev.skewscope.cli.option;

import dev.skewscope.cli.pipeline.ExportWriter;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.reports.files.AtomicFileWriter;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The options for files that CI and monitoring systems read: JUnit XML, Markdown and Prometheus.
 */
public final class ExportOptions {
  @Option(names = "--junit", paramLabel = "FILE", description = "Also write JUnit XML.")
  private @Nullable Path junit;

  @Option(
      names = "--markdown",
      paramLabel = "FILE",
      description = "Also write a summary for a pull request or a job's page.")
  private @Nullable Path markdown;

  @Option(
      names = "--prometheus",
      paramLabel = "FILE",
      description = "Also write metrics for node_exporter's textfile collector.")
  private @Nullable Path prometheus;

  /** Throws {@link BadInputException} if two options name the same regular file. */
  public void requireDistinctFiles() {
    Set<Path> usedPaths = new HashSet<>();
    for (ExportWriter writer : createWriters()) {
      Path file = writer.file();
      if (!AtomicFileWriter.isStream(file) && !usedPaths.add(file.toAbsolutePath().normalize())) {
        throw new BadInputException(file + " is named for two outputs. Give each its own file.");
      }
    }
  }

  public List<ExportWriter> createWriters() {
    return Stream.of(
            Optional.ofNullable(junit).map(ExportWriter::forJunit),
            Optional.ofNullable(markdown).map(ExportWriter::forMarkdown),
            Optional.ofNullable(prometheus).map(ExportWriter::forPrometheus))
        .flatMap(Optional::stream)
        .toList();
  }
}
