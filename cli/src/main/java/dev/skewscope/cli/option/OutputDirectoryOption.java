package dev.skewscope.cli.option;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code -o} option. */
public final class OutputDirectoryOption {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "DIR",
      description =
          "Where to write the files. Default: skewscope-report; for demo, skewscope-demo.")
  private @Nullable Path path;

  private Path defaultPath = Path.of("skewscope-report");

  public Path getPath() {
    return path == null ? defaultPath : path;
  }

  boolean isExplicit() {
    return path != null;
  }

  public void setDefaultPath(Path defaultPath) {
    this.defaultPath = defaultPath;
  }
}
