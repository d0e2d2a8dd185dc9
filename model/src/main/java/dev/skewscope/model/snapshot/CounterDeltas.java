package dev.skewscope.model.snapshot;

import dev.skewscope.model.redis.CommandCatalog;
import dev.skewscope.model.redis.CommandTrait;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The deltas of the server's counters over the observation, excluding skewscope's own commands. A
 * counter is null if INFO does not report it.
 *
 * @param commands on a replica, without the writes that its primary sent
 * @param netOutBytes sent to clients; without replication, if the server reports it separately
 * @param cpuSeconds of the main thread; on a replica, the share that its own clients' commands have
 * @param commandStats from INFO commandstats, with names in upper case, such as {@code CLIENT LIST}
 * @param timeline one point for each poll
 * @param slots from CLUSTER SLOT-STATS or COUNTKEYSINSLOT; slots whose values are all 0 are omitted
 * @param failures null without INFO errorstats
 * @param expireCycleMillis the time spent on deleting expired keys in the background
 * @param peak null unless a live node was polled for at least a second
 */
public record CounterDeltas(
    double seconds,
    long commands,
    @Nullable Long netInBytes,
    @Nullable Long netOutBytes,
    @Nullable Double cpuSeconds,
    @Nullable Long connections,
    @Nullable Long evictedKeys,
    List<CommandStat> commandStats,
    List<Poll> timeline,
    List<SlotStat> slots,
    @Nullable Failures failures,
    @Nullable Replication replication,
    @Nullable Long expireCycleMillis,
    @Nullable Peak peak) {

  /** Deltas without a peak. */
  public CounterDeltas(
      double seconds,
      long commands,
      @Nullable Long netInBytes,
      @Nullable Long netOutBytes,
      @Nullable Double cpuSeconds,
      @Nullable Long connections,
      @Nullable Long evictedKeys,
      List<CommandStat> commandStats,
      List<Poll> timeline,
      List<SlotStat> slots,
      @Nullable Failures failures,
      @Nullable Replication replication,
      @Nullable Long expireCycleMillis) {
    this(
        seconds,
        commands,
        netInBytes,
        netOutBytes,
        cpuSeconds,
        connections,
        evictedKeys,
        commandStats,
        timeline,
        slots,
        failures,
        replication,
        expireCycleMillis,
        null);
  }

  /** The highest command rate over about one second, and the time at which that second ended. */
  public record Peak(double opsPerSecond, Instant at) {}

  public CounterDeltas withPeak(@Nullable Peak newPeak) {
    return new CounterDeltas(
        seconds,
        commands,
        netInBytes,
        netOutBytes,
        cpuSeconds,
        connections,
        evictedKeys,
        commandStats,
        timeline,
        slots,
        failures,
        replication,
        expireCycleMillis,
        newPeak);
  }

  /** The error replies that are counted, by their prefix in INFO errorstats. */
  public enum ErrorPrefix {
    OOM,
    MOVED,
    ASK,
    MISCONF,
    NOREPLICAS,
    READONLY
  }

  /** The requests that the server rejected. {@code errors} omits a prefix that did not occur. */
  public record Failures(Map<ErrorPrefix, Long> errors, long rejectedConnections) {
    public long getErrorCount(ErrorPrefix prefix) {
      return errors.getOrDefault(prefix, 0L);
    }
  }

  /** The deltas of {@code sync_full} and {@code master_repl_offset}. */
  public record Replication(long fullSyncs, long streamBytes) {}

  public record CommandStat(String command, long calls, long micros) {}

  /**
   * The node at {@code second} into the observation. Rates are since the previous poll.
   *
   * @param bytesPerSecond in and out together
   * @param cpuShare of one core
   */
  public record Poll(
      double second,
      double opsPerSecond,
      @Nullable Long usedMemory,
      @Nullable Double bytesPerSecond,
      @Nullable Double cpuShare) {}

  /**
   * {@code keys} is the final count; the other values are deltas, and 0 unless the server tracks
   * them.
   */
  public record SlotStat(int slot, long keys, long cpuMicros, long netInBytes, long netOutBytes) {}

  public double getOpsPerSecond() {
    return commands / seconds;
  }

  /** The rate of the commands that have keys. */
  public double computeKeyedOpsPerSecond() {
    long keylessCalls = 0;
    for (CommandStat stat : commandStats) {
      String name = stat.command().split(" ", 2)[0];
      if (CommandCatalog.hasTrait(name, CommandTrait.COMMON_KEYLESS)
          || CommandCatalog.hasTrait(name, CommandTrait.HANDSHAKE)) {
        keylessCalls += stat.calls();
      }
    }
    return Math.max(0, commands - keylessCalls) / seconds;
  }

  /** The main thread's CPU time as a fraction of one core; 0 if it is unknown. */
  public double getCpuFraction() {
    return cpuSeconds == null ? 0 : cpuSeconds / seconds;
  }

  /**
   * A lower bound on the fraction of the time that the main thread was busy. The elapsed time of a
   * command exceeds the CPU time where the host preempts or throttles the server. Only the
   * costliest command counts, since a sum would count a script's commands twice.
   */
  public double getBusyFraction() {
    long maxMicros = commandStats.stream().mapToLong(CommandStat::micros).max().orElse(0);
    return Math.max(getCpuFraction(), maxMicros / 1e6 / seconds);
  }

  /** Returns input plus output bytes, or null if either counter is absent. */
  public @Nullable Long getNetworkBytes() {
    return netInBytes == null || netOutBytes == null ? null : netInBytes + netOutBytes;
  }
}
