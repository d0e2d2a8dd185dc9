package dev.skewscope.reports.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.skewscope.analyzer.trends.RunMetrics;
import dev.skewscope.model.error.RunFailedException;
import dev.skewscope.reports.files.AtomicFileWriter;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Another process adds and prunes runs without a pause, and gets SIGKILL at a random moment. */
class HistoryStoreCrashIT {
  private static final List<String> FILES =
      List.of("report.json", "report.html", "snapshot.json.gz");
  private static final String CONTENT = "x".repeat(100_000);

  @TempDir Path directory;

  public static void main(String[] arguments) {
    RunMetrics metrics = HistoryStoreTest.createRunMetrics(Integer.parseInt(arguments[1]));
    try (HistoryStore history = HistoryStore.open(Path.of(arguments[0]))) {
      for (int added = 0; added < 900; added++) {
        history.addRun(
            metrics,
            run ->
                FILES.forEach(file ->
                    AtomicFileWriter.write(
                        run.resolve(file), AtomicFileWriter.Permissions.OWNER, CONTENT)),
            RetentionPolicy.parse("2"));
        System.out.println("added");
      }
      LockSupport.parkNanos(60_000_000_000L);
    }
  }

  @Test
  @Timeout(300)
  void runsStayCompleteAndLockIsReleasedAfterKill() throws IOException, InterruptedException {
    Random random = new Random(4);
    for (int round = 0; round < 10; round++) {
      Process writer = startWriterProcess(round);
      try (BufferedReader out = writer.inputReader()) {
        assertThat(out.lines().limit(2)).containsExactly("added", "added");
        assertThatThrownBy(() -> HistoryStore.open(directory))
            .isInstanceOf(RunFailedException.class)
            .hasMessageContaining("Another run holds the lock");
        LockSupport.parkNanos(random.nextInt(30_000_000));
      } finally {
        assertThat(writer.destroyForcibly().waitFor()).isEqualTo(128 + 9);
      }
      try (HistoryStore history = HistoryStore.open(directory);
          Stream<Path> entries = Files.list(directory)) {
        assertThat(history.readRunMetrics(file -> fail("damaged: " + file))).hasSizeBetween(2, 3);
        assertThat(entries.filter(entry -> !entry.getFileName().toString().startsWith(".")))
            .contains(directory.resolve(HistoryStore.LATEST_LINK))
            .allSatisfy(
                run -> FILES.forEach(file -> assertThat(run.resolve(file)).hasContent(CONTENT)));
      }
    }
  }

  private Process startWriterProcess(int day) throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            HistoryStoreCrashIT.class.getName(),
            directory.toString(),
            String.valueOf(day))
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }
}
