package dev.skewscope.reports.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.skewscope.analyzer.trends.RunMetrics;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.error.RunFailedException;
import dev.skewscope.reports.files.AtomicFileWriter;
import dev.skewscope.reports.files.FileErrors;
import dev.skewscope.reports.json.Json;
import dev.skewscope.reports.json.ReportJson;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * A directory of timestamped runs, locked while it is open. A run is added or removed by one
 * rename, so every visible run is complete even after a crash.
 */
public final class HistoryStore implements AutoCloseable {
  public static final String LATEST_LINK = "latest";
  public static final String HTML_FILE_NAME = "report.html";

  private static final String METRICS_FILE_NAME = "measures.json";
  private static final Set<String> MANAGED_FILE_NAMES =
      Set.of(METRICS_FILE_NAME, HTML_FILE_NAME, ReportJson.FILE_NAME, SnapshotFile.FILE_NAME);
  private static final String LOCK_FILE_NAME = ".skewscope-lock";
  private static final String RETENTION = ".skewscope-keep";
  private static final String STAGING_DIRECTORY = ".skewscope-work";
  private static final String TEMPORARY_LINK = ".skewscope-latest";
  private static final Pattern RUN_NAME_PATTERN =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\dT\\d\\d-\\d\\d-\\d\\dZ(-\\d{3})?");
  private static final DateTimeFormatter RUN_NAME_FORMAT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH-mm-ss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

  /** Trends use at most this many runs, so that their cost and size stay bounded. */
  private static final int MAX_TREND_RUNS = 29;

  private final Path directory;
  private final FileChannel lock;

  private HistoryStore(Path directory, FileChannel lock) {
    this.directory = directory;
    this.lock = lock;
  }

  /** Takes the lock, which the operating system frees when the process ends in any way. */
  public static HistoryStore open(Path directory) {
    AtomicFileWriter.prepareDirectory(directory);
    Path latestPath = directory.resolve(LATEST_LINK);
    if (Files.exists(latestPath, NOFOLLOW_LINKS) && !Files.isSymbolicLink(latestPath)) {
      throw new BadInputException(
          latestPath
              + " exists and is not a symbolic link. Remove it, or give another --history directory.");
    }
    try {
      FileChannel channel =
          FileChannel.open(
              directory.resolve(LOCK_FILE_NAME),
              StandardOpenOption.CREATE,
              StandardOpenOption.WRITE);
      if (!tryLock(channel)) {
        channel.close();
        throw new RunFailedException(
            "Another run holds the lock on the history "
                + directory
                + ", so this one did not start.");
      }
      return new HistoryStore(directory, channel);
    } catch (IOException e) {
      throw FileErrors.createWriteException(directory.resolve(LOCK_FILE_NAME), e);
    }
  }

  private static boolean tryLock(FileChannel channel) throws IOException {
    try {
      return channel.tryLock() != null;
    } catch (OverlappingFileLockException heldByThisProcess) {
      return false;
    }
  }

  /**
   * Returns the metrics of evenly spaced earlier runs, oldest first. Corrupt files go to {@code
   * onCorruptFile}.
   */
  public List<RunMetrics> readRunMetrics(Consumer<Path> onCorruptFile) {
    List<Path> runs;
    try {
      runs = listRuns();
    } catch (IOException e) {
      throw FileErrors.createReadException("history", directory, e);
    }
    int count = Math.min(runs.size(), MAX_TREND_RUNS);
    List<RunMetrics> metrics = new ArrayList<>();
    for (int index = 0; index < count; index++) {
      Path file =
          runs.get(count == 1 ? 0 : index * (runs.size() - 1) / (count - 1))
              .resolve(METRICS_FILE_NAME);
      try {
        metrics.add(Json.MAPPER.readValue(file, RunMetrics.class));
      } catch (JacksonException e) {
        onCorruptFile.accept(file);
      }
    }
    return metrics;
  }

  /**
   * Returns {@code requestedPolicy}, else the stored retention, else the default. Returns null if
   * none is stored and the history exceeds the default: it was kept longer, by an unknown amount.
   */
  public @Nullable RetentionPolicy resolveRetention(@Nullable RetentionPolicy requestedPolicy) {
    if (requestedPolicy != null) {
      return requestedPolicy;
    }
    Path file = directory.resolve(RETENTION);
    try {
      if (Files.exists(file)) {
        return RetentionPolicy.parse(Files.readString(file).strip());
      }
      int runCount = 0;
      for (Path run : listRuns()) {
        runCount += isDeletable(run) ? 1 : 0;
      }
      return runCount > RetentionPolicy.DEFAULT.maxRuns() ? null : RetentionPolicy.DEFAULT;
    } catch (IOException e) {
      throw FileErrors.createReadException("history's retention", file, e);
    } catch (BadInputException e) {
      throw new BadInputException(
          file + " contains no valid retention setting. Give --keep to set it.", e);
    }
  }

  /**
   * Adds a run whose files {@code writer} puts into the directory that it is given, then stores and
   * applies {@code retention}. With a null {@code retention}, no run is deleted.
   */
  public Path addRun(
      RunMetrics metrics, Consumer<Path> writer, @Nullable RetentionPolicy retention) {
    Path stagingDirectory = directory.resolve(STAGING_DIRECTORY);
    try {
      try {
        stageRun(metrics, writer, retention);
      } catch (IOException | RunFailedException e) {
        // The disk may be full: first delete the runs that this one would expire, then retry.
        if (retention == null || !pruneRuns(readLatestRun(), metrics.at(), retention, 1)) {
          throw e;
        }
        stageRun(metrics, writer, retention);
      }
      Path run = Files.move(stagingDirectory, findUnusedRunPath(metrics.at()), ATOMIC_MOVE);
      Path link = directory.resolve(TEMPORARY_LINK);
      Files.deleteIfExists(link);
      Files.createSymbolicLink(link, directory.relativize(run));
      Files.move(link, directory.resolve(LATEST_LINK), ATOMIC_MOVE);
      if (retention != null) {
        pruneRuns(run, metrics.at(), retention, 0);
      }
      return run;
    } catch (IOException e) {
      throw FileErrors.createWriteException(directory, e);
    }
  }

  /** Writes the run into the work directory, which is deleted on failure to free its space. */
  private void stageRun(
      RunMetrics metrics, Consumer<Path> writer, @Nullable RetentionPolicy retention)
      throws IOException {
    Path stagingDirectory = directory.resolve(STAGING_DIRECTORY);
    deleteDirectory(stagingDirectory);
    Files.createDirectory(stagingDirectory);
    try {
      writer.accept(stagingDirectory);
      AtomicFileWriter.write(
          stagingDirectory.resolve(METRICS_FILE_NAME),
          AtomicFileWriter.Permissions.OWNER,
          out -> Json.write(metrics, out));
      if (retention != null) {
        AtomicFileWriter.write(
            directory.resolve(RETENTION),
            AtomicFileWriter.Permissions.WORLD_READABLE,
            retention.format() + "\n");
      }
    } catch (RuntimeException e) {
      deleteDirectory(stagingDirectory);
      throw e;
    }
  }

  private @Nullable Path readLatestRun() throws IOException {
    Path link = directory.resolve(LATEST_LINK);
    return Files.isSymbolicLink(link) ? directory.resolve(Files.readSymbolicLink(link)) : null;
  }

  /**
   * The name sorts after every run of the same second, even if the first of them has been deleted.
   */
  private Path findUnusedRunPath(Instant timestamp) throws IOException {
    String name = RUN_NAME_FORMAT.format(timestamp);
    int lastSequenceNumber =
        listDirectory(directory).stream()
            .map(HistoryStore::getFileName)
            .filter(other -> other.startsWith(name) && RUN_NAME_PATTERN.matcher(other).matches())
            .mapToInt(other -> other.equals(name) ? 1 : Integer.parseInt(other.substring(21)))
            .max()
            .orElse(0);
    return directory.resolve(
        lastSequenceNumber == 0
            ? name
            : String.format(Locale.ROOT, "%s-%03d", name, lastSequenceNumber + 1));
  }

  /** Counts {@code pendingRunCount} further runs as present. Returns whether it deleted any. */
  private boolean pruneRuns(
      @Nullable Path latestRun, Instant now, RetentionPolicy retention, int pendingRunCount)
      throws IOException {
    boolean isDeleted = false;
    List<Path> runs = listRuns();
    for (int index = 0; index < runs.size(); index++) {
      Path run = runs.get(index);
      Instant timestamp = RUN_NAME_FORMAT.parse(getFileName(run).substring(0, 20), Instant::from);
      boolean isExpired =
          runs.size() + pendingRunCount - index > retention.maxRuns()
              || Duration.between(timestamp, now).compareTo(retention.maxAge()) > 0;
      if (isExpired && !run.equals(latestRun) && isDeletable(run)) {
        deleteDirectory(Files.move(run, directory.resolve(STAGING_DIRECTORY), ATOMIC_MOVE));
        isDeleted = true;
      }
    }
    return isDeleted;
  }

  /** A run that contains a user's file is never deleted. */
  private static boolean isDeletable(Path run) throws IOException {
    return listDirectory(run).stream().allMatch(HistoryStore::isManagedFile);
  }

  private List<Path> listRuns() throws IOException {
    return listDirectory(directory).stream()
        .filter(path -> RUN_NAME_PATTERN.matcher(getFileName(path)).matches())
        .filter(path -> Files.isDirectory(path, NOFOLLOW_LINKS))
        .filter(path -> Files.isRegularFile(path.resolve(METRICS_FILE_NAME)))
        .toList();
  }

  private static boolean isManagedFile(Path file) {
    return MANAGED_FILE_NAMES.contains(getFileName(file))
        && Files.isRegularFile(file, NOFOLLOW_LINKS);
  }

  private static void deleteDirectory(Path stagingDirectory) throws IOException {
    if (Files.isDirectory(stagingDirectory, NOFOLLOW_LINKS)) {
      for (Path file : listDirectory(stagingDirectory)) {
        Files.delete(file);
      }
      Files.delete(stagingDirectory);
    }
  }

  private static List<Path> listDirectory(Path parent) throws IOException {
    try (Stream<Path> entries = Files.list(parent)) {
      return entries.sorted().toList();
    }
  }

  private static String getFileName(Path path) {
    return String.valueOf(path.getFileName());
  }

  @Override
  public void close() {
    try {
      lock.close();
    } catch (IOException e) {
      throw FileErrors.createWriteException(directory.resolve(LOCK_FILE_NAME), e);
    }
  }
}
