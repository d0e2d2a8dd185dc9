package dev.skewscope.collectors.live.scan;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Controls the scan's batch size and pauses. Estimates the scan's cost from the server's own
 * timings, since reply latency mostly reflects the network and other clients.
 */
public final class ScanRateController {
  static final int MAX_CURSORS = 24;
  static final int MAX_BATCH_STEPS = 1_000;

  /**
   * Extra batches queued on an idle node beyond the round-trip time, to absorb client-side delays.
   */
  private static final int EXTRA_CURSORS = 2;

  private static final int MIN_BATCH_STEPS = 8;
  private static final double TARGET_BATCH_NANOS = 1e6;

  /** Used until the cost of a step has been measured, and if it cannot be. */
  private static final double DEFAULT_STEP_NANOS = 4_000;

  // Reading, parsing and replying are not in commandstats.
  private static final double COMMAND_OVERHEAD_NANOS = 1_000;
  private static final double COMMANDSTATS_CORRECTION = 1.3;
  private static final int MIN_STEPS_PER_ESTIMATE = 100;

  /** Replicas, Sentinels and exporters stay below this rate. */
  public static final double IDLE_COMMANDS_PER_SECOND = 25;

  private static final double MIN_SAMPLE_WINDOW_NANOS = 60e6;
  private static final double SAMPLE_WINDOW_NANOS = 1e9;

  /**
   * Reduces a 25% duty cycle to 7.3% at half load and 4.3% at full load. Synchronous clients lose
   * throughput in proportion to the server time that the scan uses.
   */
  private static final double LOAD_BACKOFF_FACTOR = 6.5;

  /** The weight of the latest sample in {@code meanStepNanos}. */
  private static final double MEAN_SMOOTHING_FACTOR = 0.3;

  /** The server time for SCAN and MEMORY USAGE of one small key, on a serving and an idle node. */
  private static final double SERVING_SECONDS_PER_KEY = 4e-6;

  private static final double IDLE_SECONDS_PER_KEY = 2e-6;

  /** The budget on a full node: two such batches fit in the 16 KiB buffers of any client. */
  private static final long MIN_PIPELINE_BYTES = 8 << 10;

  /** The pipeline may take one part in this many of the node's free memory. */
  private static final int FREE_MEMORY_DIVISOR = 8;

  private final double maxLoad;
  private final long roundTripNanos;
  private final Deque<ServerLoadSample> recentSamples = new ArrayDeque<>();
  private @Nullable ServerLoadSample lastCostSample;

  /** The recent peak, which bounds the duration of a batch. */
  private double stepNanos = DEFAULT_STEP_NANOS;

  /** The recent mean, which sets the duty cycle. */
  private double meanStepNanos = DEFAULT_STEP_NANOS;

  private boolean ignoresReplication;
  private double otherClientLoad = 0.5;
  private boolean servingClients = true;
  private int maxStepsInFlight = Integer.MAX_VALUE;

  ScanRateController(double maxLoad, long roundTripNanos) {
    this.maxLoad = maxLoad;
    this.roundTripNanos = roundTripNanos;
  }

  /**
   * The approximate duration of a full scan of {@code keyCount} small keys.
   *
   * @param commandRate the other clients' commands per second
   * @param load their fraction of the main thread
   */
  public static double estimateScanSeconds(
      long keyCount, double maxLoad, double commandRate, double load) {
    return commandRate > IDLE_COMMANDS_PER_SECOND
        ? keyCount * SERVING_SECONDS_PER_KEY * (1 + computePauseRatio(maxLoad, load))
        : keyCount * IDLE_SECONDS_PER_KEY;
  }

  /** Sets whether the next update excludes replicated commands from the other clients' commands. */
  void setIgnoresReplication(boolean ignores) {
    ignoresReplication = ignores;
  }

  void update(ServerLoadSample sample) {
    updateStepCost(sample);
    recentSamples.add(sample);
    ServerLoadSample oldestSample = recentSamples.getFirst();
    double nanos = (double) (sample.nanos() - oldestSample.nanos());
    if (nanos > SAMPLE_WINDOW_NANOS) {
      recentSamples.removeFirst();
    }
    if (nanos < MIN_SAMPLE_WINDOW_NANOS || !sample.hasCounters()) {
      return;
    }
    long otherCommands = sample.getOtherClientCommands() - oldestSample.getOtherClientCommands();
    if (ignoresReplication) {
      otherCommands -= sample.getReplicatedCommands() - oldestSample.getReplicatedCommands();
    }
    // A counter that decreased was reset, so the difference is meaningless.
    boolean reset =
        sample.info().getLong("total_commands_processed")
            < oldestSample.info().getLong("total_commands_processed");
    servingClients = reset || otherCommands > 1 + IDLE_COMMANDS_PER_SECOND * nanos / 1e9;
    double busyNanos = (sample.info().getCpuSeconds() - oldestSample.info().getCpuSeconds()) * 1e9;
    double ownNanos = (sample.ownSteps() - oldestSample.ownSteps()) * meanStepNanos;
    otherClientLoad = Math.clamp((busyNanos - ownNanos) / nanos, 0, 1);
  }

  /** Bounds the work in flight, since the server's buffers for it count toward maxmemory. */
  void limitMemory(long freeBytes, long bytesPerStep) {
    long budgetBytes = Math.max(MIN_PIPELINE_BYTES, freeBytes / FREE_MEMORY_DIVISOR);
    maxStepsInFlight = Math.clamp(budgetBytes / bytesPerStep, 1, Integer.MAX_VALUE);
  }

  /**
   * Whether to pause between rounds. A node is assumed to serve clients until it is measured as
   * idle.
   */
  boolean isThrottling() {
    return servingClients && maxLoad < 1;
  }

  /**
   * The steps per request. A SCAN and its MEMORY USAGE batch together take 1 ms on a serving node.
   */
  int getBatchSteps() {
    double nanos = servingClients ? TARGET_BATCH_NANOS / 2 : 2 * TARGET_BATCH_NANOS;
    int timedSteps = (int) Math.clamp(nanos / stepNanos, MIN_BATCH_STEPS, MAX_BATCH_STEPS);
    return Math.min(timedSteps, maxStepsInFlight);
  }

  /** The steps to keep in flight: one SCAN and one MEMORY USAGE batch per cursor. */
  int getMaxStepsInFlight() {
    double dutyCycle = isThrottling() ? 1 / (1 + computePauseRatio()) : 1;
    int cursorCount =
        computeCursorCount(roundTripNanos * dutyCycle, 2 * getBatchSteps() * stepNanos);
    int steps =
        2 * getBatchSteps() * (isThrottling() ? cursorCount : cursorCount + EXTRA_CURSORS + 1);
    return (int) Math.min(steps, 2L * maxStepsInFlight);
  }

  /** The number of cursors needed to keep an idle node busy at this round-trip time. */
  int getMaxCursors() {
    return computeCursorCount(
        roundTripNanos + EXTRA_CURSORS * TARGET_BATCH_NANOS, TARGET_BATCH_NANOS);
  }

  /**
   * The pause after a round of {@code steps}. Wait time within {@code roundNanos} counts toward it.
   */
  long computePauseNanos(long steps, long roundNanos) {
    double workNanos = Math.min(steps * meanStepNanos, (double) roundNanos);
    return Math.max(0, Math.round(workNanos * (1 + computePauseRatio())) - roundNanos);
  }

  private double computePauseRatio() {
    return computePauseRatio(maxLoad, otherClientLoad);
  }

  private static double computePauseRatio(double maxLoad, double load) {
    return (1 / maxLoad - 1) * (1 + LOAD_BACKOFF_FACTOR * load);
  }

  private static int computeCursorCount(double nanosToFill, double nanosPerCursor) {
    return (int) Math.min(MAX_CURSORS, 1 + nanosToFill / nanosPerCursor);
  }

  private void updateStepCost(ServerLoadSample sample) {
    ServerLoadSample previous = lastCostSample;
    if (previous != null && sample.ownSteps() - previous.ownSteps() < MIN_STEPS_PER_ESTIMATE) {
      return;
    }
    lastCostSample = sample;
    if (previous != null && sample.getScanMicros() > previous.getScanMicros()) {
      double nanos =
          (sample.getScanMicros() - previous.getScanMicros()) * 1e3 * COMMANDSTATS_CORRECTION
              + (sample.ownCommands() - previous.ownCommands()) * COMMAND_OVERHEAD_NANOS;
      double measuredStepNanos = nanos / (sample.ownSteps() - previous.ownSteps());
      // stepNanos rises immediately, and falls by at most half in each sample.
      stepNanos = Math.max(measuredStepNanos, stepNanos / 2);
      meanStepNanos += MEAN_SMOOTHING_FACTOR * (measuredStepNanos - meanStepNanos);
    }
  }
}
