package dev.skewscope.collectors.live.poll;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.CommandBatch;
import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.RespValue;
import dev.skewscope.collectors.resp.SelfTrafficCounters;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One INFO sample, with our own contribution to its counters at that time.
 *
 * @param commandStats by name in upper case, with a space before a subcommand; empty if refused
 */
record InfoSample(
    long nanos, InfoReply info, Map<String, CallStat> commandStats, OwnCounters ownCounters) {
  private static final String STAT_PREFIX = "cmdstat_";

  record CallStat(long calls, long micros) {
    static final CallStat NONE = new CallStat(0, 0);

    CallStat plus(CallStat other) {
      return new CallStat(calls + other.calls, micros + other.micros);
    }

    CallStat minus(CallStat other) {
      return new CallStat(calls - other.calls, micros - other.micros);
    }
  }

  /** {@code calls} has the same keys as {@code commandStats}. */
  record OwnCounters(
      Map<String, Long> calls,
      long sentBytes,
      long receivedBytes,
      long connections,
      long cpuMicros) {
    long getCommandCount() {
      return calls.values().stream().mapToLong(Long::longValue).sum();
    }
  }

  /** Includes our own commands, as the server does not list one whose first call is in flight. */
  Set<String> getCommandNames() {
    Set<String> names = new HashSet<>(commandStats.keySet());
    names.addAll(ownCounters.calls().keySet());
    return names;
  }

  CallStat getCallStat(String name) {
    return commandStats.getOrDefault(name, CallStat.NONE);
  }

  static InfoSample read(Connection connection, SelfTrafficCounters trafficCounters) {
    long requestNanos = System.nanoTime();
    connection.send(
        new CommandBatch().add(AllowedCommand.INFO).add(AllowedCommand.INFO, "commandstats"));
    RespValue infoReply = connection.getReplyReader().read();
    RespValue commandStatsReply = connection.getReplyReader().read();
    long nanos = requestNanos + (System.nanoTime() - requestNanos) / 2;
    Map<AllowedCommand, Long> sentCounts = new EnumMap<>(AllowedCommand.class);
    Stream.of(AllowedCommand.values())
        .forEach(command -> sentCounts.put(command, trafficCounters.getCallCount(command)));
    Map<String, Long> calls = new HashMap<>();
    OwnCounters ownCounters =
        new OwnCounters(
            calls,
            trafficCounters.getSentBytes(),
            trafficCounters.getReceivedBytes(),
            trafficCounters.getConnectionCount(),
            trafficCounters.getCpuMicros());
    InfoReply info = InfoReply.parse(infoReply.orThrow(AllowedCommand.INFO).asString());
    info.requireLoaded();
    Map<String, CallStat> stats =
        commandStatsReply.isError()
            ? Map.of()
            : parseCommandStats(InfoReply.parse(commandStatsReply.asString()));
    // Redis 6.2 counts all subcommands under the command's name.
    boolean bySubcommand = !info.getVersion().isBefore(7, 0);
    sentCounts.forEach((command, count) ->
        calls.merge(
            bySubcommand ? command.getText() : command.getText().split(" ")[0], count, Long::sum));
    return new InfoSample(nanos, info, stats, ownCounters);
  }

  private static Map<String, CallStat> parseCommandStats(InfoReply section) {
    Map<String, CallStat> stats = new HashMap<>();
    for (String field : section.fields().keySet()) {
      if (field.startsWith(STAT_PREFIX)) {
        InfoReply row = section.getSubfields(field);
        stats.put(
            field.substring(STAT_PREFIX.length()).replace('|', ' ').toUpperCase(Locale.ROOT),
            new CallStat(row.getLong("calls"), row.getLong("usec")));
      }
    }
    return stats;
  }
}
