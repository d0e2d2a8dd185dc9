package dev.skewscope.reports.store;

import static dev.skewscope.model.snapshot.SnapshotBuilder.START;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.trends.RunMetrics;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.error.RunFailedException;
import dev.skewscope.reports.files.AtomicFileWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryStoreTest {
  @TempDir Path directory;

  static RunMetrics createRunMetrics(int day) {
    var snapshot = newStandalone().setStartTime(START.plus(Duration.ofDays(day))).build();
    return RunMetrics.of(DeploymentModel.of(snapshot, List.of()));
  }

  private Path addRun(int day, @Nullable String retention) {
    try (HistoryStore history = HistoryStore.open(directory)) {
      return history.addRun(
          createRunMetrics(day),
          run ->
              AtomicFileWriter.write(
                  run.resolve("report.json"), AtomicFileWriter.Permissions.OWNER, "day " + day),
          history.resolveRetention(retention == null ? null : RetentionPolicy.parse(retention)));
    }
  }

  private List<String> listEntryNames() throws IOException {
    try (Stream<Path> entries = Files.list(directory)) {
      return entries
          .map(path -> path.getFileName().toString())
          .filter(name -> !name.startsWith("."))
          .toList();
    }
  }

  @Test
  void retainsNewestRunsAndUpdatesLatestLink() throws IOException {
    List.of(0, 1, 2, 2).forEach(day -> addRun(day, "3"));
    assertThat(listEntryNames())
        .containsExactlyInAnyOrder(
            "2026-03-03T10-00-00Z", "2026-03-04T10-00-00Z", "2026-03-04T10-00-00Z-002", "latest");
    addRun(9, "7d");
    assertThat(listEntryNames()).hasSize(4).doesNotContain("2026-03-03T10-00-00Z");
    assertThat(directory.resolve("latest/report.json")).hasContent("day 9");
    assertThat(Files.readSymbolicLink(directory.resolve("latest"))).isRelative();
  }

  @Test
  void storedRetentionAppliesWhenNoneIsRequested() throws IOException {
    addRun(0, "2");
    List.of(1, 2, 3).forEach(day -> addRun(day, null));
    assertThat(listEntryNames()).hasSize(2 + 1);
    addRun(4, "200d");
    try (HistoryStore history = HistoryStore.open(directory)) {
      assertThat(history.resolveRetention(null)).isEqualTo(RetentionPolicy.parse("200d"));
      Files.writeString(directory.resolve(".skewscope-keep"), "");
      assertThatThrownBy(() -> history.resolveRetention(null))
          .isInstanceOf(BadInputException.class);
    }
  }

  @Test
  void longHistoryWithoutStoredRetentionIsNotPruned() throws IOException {
    for (int index = 0; index < 95; index++) {
      Path run =
          Files.createDirectory(directory.resolve("%d-01-01T00-00-00Z".formatted(1900 + index)));
      Files.writeString(run.resolve("measures.json"), "{}");
    }
    addRun(0, null);
    assertThat(listEntryNames()).hasSize(96 + 1);
  }

  @Test
  void fullDiskRecoversByDeletingOnlyExpiredRuns() throws IOException {
    List<Path> runs = Stream.of(0, 1, 2).map(day -> addRun(day, "9")).toList();
    Consumer<Path> failWhileFull =
        run -> {
          AtomicFileWriter.write(
              run.resolve("report.json"), AtomicFileWriter.Permissions.OWNER, "partial");
          if (runs.stream().allMatch(Files::exists)) {
            throw new RunFailedException("No space left on device");
          }
        };
    try (HistoryStore history = HistoryStore.open(directory)) {
      assertThatThrownBy(
              () -> history.addRun(createRunMetrics(3), failWhileFull, RetentionPolicy.parse("9")))
          .isInstanceOf(RunFailedException.class);
      assertThat(runs).allMatch(Files::exists);
      assertThat(directory.resolve(".skewscope-work")).doesNotExist();
      assertThat(history.addRun(createRunMetrics(3), failWhileFull, RetentionPolicy.parse("3")))
          .exists();
    }
    assertThat(runs.stream().filter(Files::exists)).containsExactly(runs.get(1), runs.get(2));
  }

  @Test
  void deletesOnlyManagedFiles() throws IOException {
    Path unmanagedRun = Files.createDirectory(directory.resolve("2020-01-01T00-00-00Z"));
    List<Path> userFiles =
        List.of(
            Files.writeString(unmanagedRun.resolve("report.json"), "theirs"),
            Files.writeString(directory.resolve("notes.txt"), "theirs"),
            Files.writeString(addRun(0, "9").resolve("incident.md"), "theirs"),
            Files.move(addRun(1, "9"), directory.resolve("before-the-move"))
                .resolve("report.json"));
    Path link =
        Files.createSymbolicLink(
            directory.resolve("2020-01-02T00-00-00Z"), Path.of("before-the-move"));
    Path managedRun = addRun(2, "9");
    addRun(3, "1");
    assertThat(userFiles).allMatch(Files::exists);
    assertThat(link).exists();
    assertThat(managedRun).doesNotExist();
  }

  @Test
  void failedRunLeavesNoEntry() throws IOException {
    addRun(0, "9");
    try (HistoryStore history = HistoryStore.open(directory)) {
      assertThatThrownBy(() ->
              history.addRun(
                  createRunMetrics(1),
                  _ -> {
                    throw new RunFailedException("No space left on device");
                  },
                  RetentionPolicy.DEFAULT))
          .hasMessageContaining("No space");
    }
    assertThat(listEntryNames()).hasSize(2);
    assertThat(addRun(2, "9")).exists();
  }

  @Test
  void samplesLongHistoryAndSkipsCorruptRuns() throws IOException {
    for (int day = 0; day < 39; day++) {
      addRun(day, "90");
    }
    Path corruptFile = Files.writeString(addRun(39, "90").resolve("measures.json"), "{");
    List<Path> skippedPaths = new ArrayList<>();
    try (HistoryStore history = HistoryStore.open(directory)) {
      assertThat(history.readRunMetrics(skippedPaths::add))
          .hasSize(28)
          .startsWith(createRunMetrics(0));
    }
    assertThat(skippedPaths).containsExactly(corruptFile);
  }

  @Test
  void rejectsNonLinkLatestAndTooShortRetention() throws IOException {
    Files.createDirectory(directory.resolve("latest"));
    assertThatThrownBy(() -> HistoryStore.open(directory)).isInstanceOf(BadInputException.class);
    assertThatThrownBy(() -> RetentionPolicy.parse("0")).isInstanceOf(BadInputException.class);
    assertThatThrownBy(() -> RetentionPolicy.parse("6m")).isInstanceOf(BadInputException.class);
  }
}
