package dev.skewscope.collectors.live.monitor;

/** The mechanism that ends a MONITOR window if this process is suspended during it. */
enum MonitorFailsafe {
  /** On the server: WAIT delays the RESET that is pipelined after MONITOR. */
  SERVER(0),
  /**
   * In the local kernel: TCP_CORK delays the RESET while data flows, and sends it once we stop
   * reading.
   */
  KERNEL(1),
  /** Nothing, so MONITOR is not attached. */
  NONE(Double.POSITIVE_INFINITY);

  private final double overrunSeconds;

  MonitorFailsafe(double overrunSeconds) {
    this.overrunSeconds = overrunSeconds;
  }

  /** The assumed time for which a window overruns while the process is suspended. */
  double getOverrunSeconds() {
    return overrunSeconds;
  }
}
