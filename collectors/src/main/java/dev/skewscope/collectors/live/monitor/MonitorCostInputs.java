package dev.skewscope.collectors.live.monitor;

import dev.skewscope.collectors.live.poll.ServerInfoParser;
import dev.skewscope.collectors.resp.InfoReply;

/**
 * What decides the cost of MONITOR on a node, from two readings of INFO.
 *
 * @param monitorBytesPerSecond the most that MONITOR would be sent
 * @param freeBytes bytes until the node evicts or refuses writes, or its host runs out
 * @param evictableBytes what a full cache that is evicting anyway can lend us; else 0
 * @param largestRequestBytes bytes of the largest request or string value that INFO has shown
 * @param hasScripts whether the node has loaded a Lua script or a function
 */
record MonitorCostInputs(
    double opsPerSecond,
    double inputBytesPerSecond,
    double monitorBytesPerSecond,
    long freeBytes,
    long evictableBytes,
    long largestRequestBytes,
    boolean hasScripts) {
  /** An escaped binary byte takes four bytes in a MONITOR line. */
  static final int MAX_ESCAPE_EXPANSION = 4;

  private static final int LINE_PREFIX_BYTES = 64;
  private static final long MAX_EVICTABLE_BYTES = 1 << 20;
  private static final int IDLE_QUERY_BUFFER_BYTES = 32 << 10;

  /**
   * @param enforcesMaxmemory false on a replica that leaves eviction to its primary
   * @param isEvicting see {@link EvictionGuard#isEvicting}
   */
  static MonitorCostInputs fromSamples(
      InfoReply before,
      InfoReply after,
      double seconds,
      boolean enforcesMaxmemory,
      boolean isEvicting) {
    long hostFreeBytes = after.getFreeMemory().getHostFreeBytes();
    boolean hasTurnover =
        enforcesMaxmemory && isEvicting && hostFreeBytes >= MonitorWindowPlan.MIN_FREE_BYTES;
    return new MonitorCostInputs(
            0,
            0,
            0,
            enforcesMaxmemory ? after.getFreeMemory().getFreeBytes() : hostFreeBytes,
            hasTurnover ? Math.min(MAX_EVICTABLE_BYTES, after.getLong("maxmemory") / 100) : 0,
            Math.max(
                ServerInfoParser.getMaxStringBytes(after),
                after.getLong("client_recent_max_input_buffer") - IDLE_QUERY_BUFFER_BYTES),
            after.getLong("number_of_cached_scripts") + after.getLong("number_of_functions") > 0)
        .withMinimumRates(
            getDelta(before, after, "total_commands_processed") / seconds,
            getDelta(before, after, "total_net_input_bytes") / seconds,
            0);
  }

  /** Returns a copy with each rate raised to at least the given minimum. */
  MonitorCostInputs withMinimumRates(
      double minOpsRate, double minInputRate, double minMonitorRate) {
    double opsRate = Math.max(opsPerSecond, minOpsRate);
    double inputRate = Math.max(inputBytesPerSecond, minInputRate);
    double expectedMonitorRate = MAX_ESCAPE_EXPANSION * inputRate + LINE_PREFIX_BYTES * opsRate;
    return new MonitorCostInputs(
        opsRate,
        inputRate,
        Math.max(expectedMonitorRate, Math.max(monitorBytesPerSecond, minMonitorRate)),
        freeBytes,
        evictableBytes,
        largestRequestBytes,
        hasScripts);
  }

  /** Keeps the maxima of {@code earlierInputs}: a burst, a large value or a script can recur. */
  MonitorCostInputs mergePeaks(MonitorCostInputs earlierInputs) {
    return new MonitorCostInputs(
            opsPerSecond,
            inputBytesPerSecond,
            monitorBytesPerSecond,
            freeBytes,
            evictableBytes,
            Math.max(largestRequestBytes, earlierInputs.largestRequestBytes),
            hasScripts || earlierInputs.hasScripts)
        .withMinimumRates(
            earlierInputs.opsPerSecond,
            earlierInputs.inputBytesPerSecond,
            earlierInputs.monitorBytesPerSecond);
  }

  private static double getDelta(InfoReply before, InfoReply after, String field) {
    return (double) Math.max(0, after.getLong(field) - before.getLong(field));
  }
}
