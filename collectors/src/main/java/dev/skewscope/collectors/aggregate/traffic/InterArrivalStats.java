package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandId;
import dev.skewscope.model.snapshot.MonitorCaptureStats;
import dev.skewscope.model.stats.KeyBytes;
import dev.skewscope.model.stats.TopK;
import dev.skewscope.model.text.KeyEscaping;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** The intervals between consecutive lines of a MONITOR log, and the log's total duration. */
final class InterArrivalStats {
  /** A larger backward jump of the timestamp means that another log was appended. */
  private static final long MAX_BACKWARD_JUMP_MICROS = 10_000_000;

  /** A forward jump of over a day means the same, or that a timestamp lost its first digits. */
  private static final long MAX_FORWARD_JUMP_MICROS = 86_400_000_000L;

  private static final int SIGNIFICANT_DIGITS = 3;

  private final boolean timestampBeforeExecution;
  private final Histogram histogram = new Histogram(SIGNIFICANT_DIGITS);
  private final CommandCounts byCommand = new CommandCounts();
  private final TopK<MonitorCaptureStats.LongGap> longestGaps;
  private final TimeCoverage coverage = new TimeCoverage();
  private boolean inWindow;
  private long windowStartMicros;
  private long latestMicros;

  private @Nullable CommandId previousCommand;
  private byte[] previousKey = {};
  private int previousKeyLength;
  private long previousLine;

  /**
   * @param timestampBeforeExecution whether the server timestamps a line before it runs the
   *     command, so that the command's duration is in the gap after its line instead of the gap
   *     before
   */
  InterArrivalStats(boolean timestampBeforeExecution, int maxListed) {
    this.timestampBeforeExecution = timestampBeforeExecution;
    longestGaps = new TopK<>(maxListed);
  }

  void add(CommandEvent event) {
    long gapMicros = event.getTimestampMicros() - latestMicros;
    int keyLength = event.getKeyCount() == 0 ? -1 : event.getKeyLength(0);
    if (!inWindow || gapMicros < -MAX_BACKWARD_JUMP_MICROS || gapMicros > MAX_FORWARD_JUMP_MICROS) {
      endWindow();
      inWindow = true;
      windowStartMicros = event.getTimestampMicros();
      latestMicros = event.getTimestampMicros();
    } else if (gapMicros >= 0) {
      latestMicros = event.getTimestampMicros();
      if (previousCommand == null) {
        recordGap(
            gapMicros,
            event.getCommand(),
            event.getLineNumber(),
            event.getKeyBuffer(),
            event.getKeyOffset(0),
            keyLength);
      } else {
        recordGap(gapMicros, previousCommand, previousLine, previousKey, 0, previousKeyLength);
      }
    }
    if (timestampBeforeExecution) {
      savePreviousEvent(event, keyLength);
    }
  }

  /** Marks the start of another log, so the interval until its first line is not recorded. */
  void endWindow() {
    if (inWindow) {
      coverage.addInterval(windowStartMicros, latestMicros, 0);
    }
    inWindow = false;
  }

  /** The time of the windows that have ended. */
  TimeCoverage getCoverage() {
    return coverage;
  }

  List<MonitorCaptureStats.Percentile> getPercentiles() {
    return IntStream.of(50, 75, 90, 99)
        .filter(_ -> histogram.getTotalCount() > 0)
        .mapToObj(percent ->
            new MonitorCaptureStats.Percentile(percent, histogram.getValueAtPercentile(percent)))
        .toList();
  }

  List<MonitorCaptureStats.CommandGaps> getTotalsByCommand() {
    return byCommand.buildRows(Comparator.comparingLong(CommandCounts.Row::sum)).stream()
        .map(row -> new MonitorCaptureStats.CommandGaps(row.command(), row.sum()))
        .toList();
  }

  List<MonitorCaptureStats.LongGap> getLongestGaps() {
    return longestGaps.getItems();
  }

  private void recordGap(
      long gapMicros, CommandId command, long line, byte[] keyBuffer, int offset, int length) {
    histogram.recordValue(gapMicros);
    byCommand.add(command, gapMicros);
    if (longestGaps.wouldAdmit((double) gapMicros, -line)) {
      String key = length < 0 ? null : KeyEscaping.escape(KeyBytes.copy(keyBuffer, offset, length));
      longestGaps.add(
          (double) gapMicros,
          -line,
          new MonitorCaptureStats.LongGap(gapMicros, command.name(), key, line));
    }
  }

  private void savePreviousEvent(CommandEvent event, int keyLength) {
    previousCommand = event.getCommand();
    previousLine = event.getLineNumber();
    previousKeyLength = keyLength;
    if (keyLength > previousKey.length) {
      previousKey = new byte[2 * keyLength];
    }
    if (keyLength > 0) {
      System.arraycopy(event.getKeyBuffer(), event.getKeyOffset(0), previousKey, 0, keyLength);
    }
  }
}
