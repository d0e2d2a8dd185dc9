package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.model.redis.CommandCatalog;
import java.util.List;
import java.util.Locale;

/**
 * INFO, read at a known position in the scan's pipeline, so that the scan's part of each counter is
 * known.
 *
 * @param info INFO with commandstats; empty if refused
 * @param ownCommands the number of our commands that the server had answered
 * @param ownSteps the same in {@linkplain PipelinedRequest#getStepCount steps}
 */
record ServerLoadSample(long nanos, InfoReply info, long ownCommands, long ownSteps) {
  /** Redis 6.2 does not count subcommands separately. */
  private static final List<String> MEMORY_USAGE_STAT_NAMES = List.of("memory", "memory|usage");

  private static final String STAT_PREFIX = "cmdstat_";

  boolean hasCounters() {
    return info.hasField("total_commands_processed");
  }

  /**
   * Other clients' command count, with an arbitrary offset. The server's total excludes rejected
   * commands.
   */
  long getOtherClientCommands() {
    return info.getLong("total_commands_processed")
        + sumCommandStats(MEMORY_USAGE_STAT_NAMES, "rejected_calls")
        - ownCommands;
  }

  /** The calls of commands that a replica receives in its replication stream. */
  long getReplicatedCommands() {
    return info.fields().keySet().stream()
        .filter(field -> field.startsWith(STAT_PREFIX))
        .filter(field ->
            CommandCatalog.isReplicated(
                field.substring(STAT_PREFIX.length()).split("\\|", 2)[0].toUpperCase(Locale.ROOT)))
        .mapToLong(field -> info.getSubfields(field).getLong("calls"))
        .sum();
  }

  long getMigrationCount() {
    return getCallCount("migrate", "restore-asking");
  }

  /** Server time spent in SCAN and MEMORY USAGE. */
  long getScanMicros() {
    return sumCommandStats(MEMORY_USAGE_STAT_NAMES, "usec")
        + sumCommandStats(List.of("scan"), "usec");
  }

  long getCallCount(String... commands) {
    return sumCommandStats(List.of(commands), "calls");
  }

  /** The bytes that the node can allocate before it evicts, rejects writes or swaps. */
  long getFreeBytes() {
    return info.getFreeMemory().getFreeBytes();
  }

  private long sumCommandStats(List<String> commands, String field) {
    return commands.stream()
        .mapToLong(name -> info.getSubfields(STAT_PREFIX + name).getLong(field))
        .sum();
  }
}
