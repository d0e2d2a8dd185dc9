package dev.skewscope.cli.training;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CdsTrainingRunIT {
  /** A command that the stub servers no longer satisfy would silently lose its fast start. */
  @Test
  void everyCommandRunsToCompletion(@TempDir Path directory) throws IOException {
    assertThat(new CdsTrainingRun(directory).runAllCommands()).isEmpty();
  }
}
