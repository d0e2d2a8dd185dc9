package dev.skewscope.collectors.live.monitor;

import dev.skewscope.model.text.UnitFormat;

/** Whether MONITOR may be attached now, and for how long. */
sealed interface MonitorWindowPlan {
  double MIN_WINDOW_SECONDS = 0.02;
  double MAX_WINDOW_SECONDS = 0.2;

  /** The target interval between windows, so that bursts are sampled proportionally. */
  double PERIOD_SECONDS = 0.4;

  /** The main-thread cost of MONITOR output, for the slowest server and binary values. */
  double CPU_SECONDS_PER_COMMAND = 2e-6;

  double CPU_SECONDS_PER_BYTE = 5e-8;

  /** The fraction of the main thread to use, averaged over windows and pauses. */
  double TARGET_CPU_FRACTION = 0.02;

  /** Bounds the throughput loss at high load, even if the node stalled during every window. */
  double MIN_DUTY_CYCLE = 0.05;

  double MAX_DUTY_CYCLE = 0.8;
  long MAX_WINDOW_BYTES = 32 << 20;
  long MAX_OVERRUN_BYTES = 256 << 20;

  /** The assumed minimum output rate, since an idle node may receive a burst. */
  double BURST_BYTES_PER_SECOND = 32 << 20;

  /** Twice the fixed cost of a first window: a connection, and three 24 KiB latency histograms. */
  long MIN_BUDGET_BYTES = 224 << 10;

  /** Past input does not predict one large value or one script, so this much must be free. */
  long MIN_FREE_BYTES = 64 << 20;

  /** A script's output is queued before we can detach: about 50 bytes for each inner call. */
  long MIN_FREE_BYTES_WITH_SCRIPTS = 256 << 20;

  /**
   * Permission to run one window.
   *
   * @param dutyCycle the fraction of the time that MONITOR may be attached
   * @param budgetBytes the bytes that one window may queue on the server
   */
  record Attach(double seconds, double dutyCycle, long budgetBytes) implements MonitorWindowPlan {}

  /** {@code reason} becomes a gap's reason. */
  record Decline(String reason) implements MonitorWindowPlan {}

  static MonitorWindowPlan of(MonitorCostInputs load, MonitorFailsafe failsafe) {
    if (failsafe == MonitorFailsafe.NONE) {
      return new Decline(
          "the node does not allow WAIT inside MONITOR, so nothing would detach it if skewscope"
              + " were suspended; connect over TCP from Linux");
    }
    long memoryLimitBytes = Math.max(load.freeBytes() / 2, load.evictableBytes());
    long budgetBytes =
        Math.min(MAX_WINDOW_BYTES, Math.max(load.freeBytes() / 4, load.evictableBytes()));
    double outputRate = load.monitorBytesPerSecond();
    String freeMemoryText = UnitFormat.formatBytes((double) load.freeBytes()) + " of free memory";
    // The server builds each line, and then copies it to our buffer.
    double largestLineBytes =
        2.0 * MonitorCostInputs.MAX_ESCAPE_EXPANSION * load.largestRequestBytes();
    double overrunBytes = outputRate * (MIN_WINDOW_SECONDS + failsafe.getOverrunSeconds());
    double requiredBytes =
        (load.hasScripts() ? MIN_FREE_BYTES_WITH_SCRIPTS : MIN_FREE_BYTES) + largestLineBytes;
    boolean usesTurnover = load.evictableBytes() >= MIN_BUDGET_BYTES && !load.hasScripts();
    if (load.freeBytes() < requiredBytes && !usesTurnover) {
      return new Decline(
          "the node has %s free, and MONITOR requires %s%s"
              .formatted(
                  UnitFormat.formatBytes((double) load.freeBytes()),
                  UnitFormat.formatBytes(requiredBytes),
                  load.hasScripts() ? " on a node with scripts" : ""));
    } else if (largestLineBytes > memoryLimitBytes) {
      return new Decline(
          "one value of "
              + UnitFormat.formatBytes((double) load.largestRequestBytes())
              + " could fill the MONITOR output buffer, and the node has "
              + freeMemoryText);
    } else if (outputRate * MIN_WINDOW_SECONDS > budgetBytes
        || overrunBytes > Math.min(memoryLimitBytes, MAX_OVERRUN_BYTES)) {
      return new Decline(
          "even a short window could queue "
              + UnitFormat.formatBytes(overrunBytes)
              + " on the node"
              + (overrunBytes > memoryLimitBytes / 2.0 ? ", which has " + freeMemoryText : ""));
    }
    double cpuCost =
        load.opsPerSecond() * CPU_SECONDS_PER_COMMAND
            + load.inputBytesPerSecond() * CPU_SECONDS_PER_BYTE;
    double dutyCycle = Math.clamp(TARGET_CPU_FRACTION / cpuCost, MIN_DUTY_CYCLE, MAX_DUTY_CYCLE);
    double budgetSeconds = budgetBytes / Math.max(outputRate, BURST_BYTES_PER_SECOND);
    double seconds =
        Math.min(MAX_WINDOW_SECONDS, Math.min(dutyCycle * PERIOD_SECONDS, budgetSeconds));
    return new Attach(Math.max(MIN_WINDOW_SECONDS, seconds), dutyCycle, budgetBytes);
  }
}
