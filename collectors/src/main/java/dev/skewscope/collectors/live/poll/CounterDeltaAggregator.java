package dev.skewscope.collectors.live.poll;

import dev.skewscope.collectors.live.poll.InfoSample.CallStat;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.model.snapshot.CounterDeltas;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sums the deltas of a server's counters between polls, excluding our own and replication traffic.
 */
final class CounterDeltaAggregator {
  /** A rate over a shorter interval is too noisy to use. */
  private static final double MIN_INTERVAL_SECONDS = 0.02;

  private final Map<String, CallStat> commandStats = new TreeMap<>();
  private final List<CounterDeltas.Poll> timeline = new ArrayList<>();
  private final Set<String> missingFields = new HashSet<>();
  private final HealthCounterAggregator health = new HealthCounterAggregator();
  private boolean hasCpuTime = true;
  private double seconds;
  private long commandCount;
  private long netInBytes;
  private long netOutBytes;
  private double cpuSeconds;
  private long connectionCount;
  private long evictedKeys;
  private long expireCycleMillis;

  /**
   * Adds the deltas between two samples, unless a restart or CONFIG RESETSTAT occurred between
   * them.
   *
   * @param isReplicated on a replica, matches the commands that came from its primary; null if
   *     unknown
   */
  void addInterval(
      InfoSample previous,
      InfoSample current,
      double elapsedSeconds,
      @Nullable Predicate<String> isReplicated) {
    ToLongFunction<String> delta =
        name -> {
          if (previous.info().isInteger(name) && current.info().isInteger(name)) {
            return current.info().getLong(name) - previous.info().getLong(name);
          }
          missingFields.add(name);
          return 0;
        };
    hasCpuTime &= previous.info().hasCpuTime() && current.info().hasCpuTime();
    long processedCount = delta.applyAsLong("total_commands_processed");
    if (processedCount < 0
        || !previous.info().getString("run_id").equals(current.info().getString("run_id"))) {
      return;
    }
    health.addInterval(previous.info(), current.info());
    boolean replica = current.info().isReplica();
    long otherCommands =
        processedCount
            - (current.ownCounters().getCommandCount() - previous.ownCounters().getCommandCount());
    long ownCommandMicros = 0;
    long totalCommandMicros = 0;
    long clientCommands = 0;
    for (String name : current.getCommandNames()) {
      CallStat total = current.getCallStat(name).minus(previous.getCallStat(name));
      CallStat ownStat = computeOwnStat(total, name, previous, current);
      ownCommandMicros += ownStat.micros();
      totalCommandMicros += total.micros();
      if (!replica || (isReplicated != null && !isReplicated.test(name))) {
        commandStats.merge(name, total.minus(ownStat), CallStat::plus);
        clientCommands += total.calls() - ownStat.calls();
      }
    }
    if (!replica) {
      clientCommands = otherCommands;
    } else if (isReplicated == null) {
      long lookupCount = delta.applyAsLong("keyspace_hits") + delta.applyAsLong("keyspace_misses");
      clientCommands = Math.min(otherCommands, lookupCount);
    }
    double cpu = computeOtherCpuSeconds(previous, current, ownCommandMicros, totalCommandMicros);
    cpu *=
        replica && otherCommands > 0
            ? Math.clamp((double) clientCommands / otherCommands, 0, 1)
            : 1;
    long inputBytes =
        delta.applyAsLong("total_net_input_bytes")
            - getReplicationInputBytes(current.info(), delta)
            - (current.ownCounters().sentBytes() - previous.ownCounters().sentBytes());
    long outputBytes =
        delta.applyAsLong("total_net_output_bytes")
            - getReplicationOutputBytes(current.info(), delta)
            - (current.ownCounters().receivedBytes() - previous.ownCounters().receivedBytes());
    double intervalSeconds = (current.nanos() - previous.nanos()) / 1e9;
    seconds += intervalSeconds;
    commandCount += clientCommands;
    netInBytes += inputBytes;
    netOutBytes += outputBytes;
    cpuSeconds += cpu;
    connectionCount +=
        delta.applyAsLong("total_connections_received")
            - (current.ownCounters().connections() - previous.ownCounters().connections());
    evictedKeys += delta.applyAsLong("evicted_keys");
    expireCycleMillis += delta.applyAsLong("expire_cycle_cpu_milliseconds");
    if (intervalSeconds >= MIN_INTERVAL_SECONDS) {
      timeline.add(
          new CounterDeltas.Poll(
              elapsedSeconds,
              Math.max(0, clientCommands) / intervalSeconds,
              current.info().isInteger("used_memory")
                  ? current.info().getLong("used_memory")
                  : null,
              hasFields("total_net_input_bytes", "total_net_output_bytes")
                  ? Math.max(0, inputBytes + outputBytes) / intervalSeconds
                  : null,
              hasCpuTime ? Math.max(0, cpu) / intervalSeconds : null));
    }
  }

  /** False also if INFO lacks a counter that the command count was computed from. */
  boolean hasEnoughData() {
    return seconds >= MIN_INTERVAL_SECONDS
        && hasFields("total_commands_processed", "keyspace_hits", "keyspace_misses");
  }

  CounterDeltas build(List<CounterDeltas.SlotStat> slots) {
    return new CounterDeltas(
        seconds,
        Math.max(0, commandCount),
        getTotalIfReported("total_net_input_bytes", netInBytes),
        getTotalIfReported("total_net_output_bytes", netOutBytes),
        hasCpuTime ? Math.max(0, cpuSeconds) : null,
        getTotalIfReported("total_connections_received", connectionCount),
        getTotalIfReported("evicted_keys", evictedKeys),
        commandStats.entrySet().stream()
            .filter(entry -> entry.getValue().calls() > 0)
            .map(entry ->
                new CounterDeltas.CommandStat(
                    entry.getKey(),
                    entry.getValue().calls(),
                    Math.max(0, entry.getValue().micros())))
            .toList(),
        List.copyOf(timeline),
        slots,
        health.buildFailures(),
        health.buildReplication(),
        getTotalIfReported("expire_cycle_cpu_milliseconds", expireCycleMillis));
  }

  /** INFO commandstats has elapsed time, which exceeds CPU time if the host preempts the server. */
  private static double computeOtherCpuSeconds(
      InfoSample previous, InfoSample current, long ownCommandMicros, long totalCommandMicros) {
    double cpuMicros = 1e6 * (current.info().getCpuSeconds() - previous.info().getCpuSeconds());
    double scale = totalCommandMicros > cpuMicros ? cpuMicros / Math.max(1, totalCommandMicros) : 1;
    long ownOverheadMicros = current.ownCounters().cpuMicros() - previous.ownCounters().cpuMicros();
    return (cpuMicros - scale * ownCommandMicros - ownOverheadMicros) / 1e6;
  }

  private boolean hasFields(String... names) {
    return Stream.of(names).noneMatch(missingFields::contains);
  }

  private @Nullable Long getTotalIfReported(String field, long total) {
    return hasFields(field) ? Math.max(0, total) : null;
  }

  // A command in flight is in our counters one interval before it is in the server's. Deltas are
  // not clamped at zero, so that their sum is correct.
  private static CallStat computeOwnStat(
      CallStat total, String name, InfoSample previous, InfoSample current) {
    long callCount =
        current.ownCounters().calls().getOrDefault(name, 0L)
            - previous.ownCounters().calls().getOrDefault(name, 0L);
    double ownFraction = total.calls() > 0 ? Math.min(1, (double) callCount / total.calls()) : 0;
    return new CallStat(callCount, Math.round(total.micros() * ownFraction));
  }

  private static long getReplicationInputBytes(InfoReply info, ToLongFunction<String> delta) {
    return info.hasField("total_net_repl_input_bytes")
        ? delta.applyAsLong("total_net_repl_input_bytes")
        : Math.max(0, delta.applyAsLong("slave_repl_offset"));
  }

  private static long getReplicationOutputBytes(InfoReply info, ToLongFunction<String> delta) {
    return info.hasField("total_net_repl_output_bytes")
        ? delta.applyAsLong("total_net_repl_output_bytes")
        : Math.max(0, delta.applyAsLong("master_repl_offset")) * info.getLong("connected_slaves");
  }
}
