package dev.skewscope.collectors.live.poll;

import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.CounterDeltas.ErrorPrefix;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sums the deltas of a server's error and replication counters between polls. */
final class HealthCounterAggregator {
  private final Map<ErrorPrefix, Long> errors = new EnumMap<>(ErrorPrefix.class);
  private boolean hasErrorStats = true;
  private boolean hasReplicationStats = true;
  private long rejectedConnections;
  private long fullSyncs;
  private long streamBytes;

  void addInterval(InfoReply previous, InfoReply current) {
    // A server disables errorstats once scripts have returned too many distinct prefixes.
    hasErrorStats &=
        current.isInteger("total_error_replies")
            && !current.hasField("errorstat_ERRORSTATS_DISABLED");
    hasReplicationStats &=
        current.isInteger("sync_full") && current.isInteger("master_repl_offset");
    for (ErrorPrefix prefix : ErrorPrefix.values()) {
      String field = "errorstat_" + prefix.name();
      long count =
          computeIncrease(previous.getSubfields(field), current.getSubfields(field), "count");
      if (count > 0) {
        errors.merge(prefix, count, Long::sum);
      }
    }
    rejectedConnections += computeIncrease(previous, current, "rejected_connections");
    fullSyncs += computeIncrease(previous, current, "sync_full");
    streamBytes += computeIncrease(previous, current, "master_repl_offset");
  }

  CounterDeltas.@Nullable Failures buildFailures() {
    return hasErrorStats
        ? new CounterDeltas.Failures(new EnumMap<>(errors), rejectedConnections)
        : null;
  }

  CounterDeltas.@Nullable Replication buildReplication() {
    return hasReplicationStats ? new CounterDeltas.Replication(fullSyncs, streamBytes) : null;
  }

  private static long computeIncrease(InfoReply previous, InfoReply current, String field) {
    return Math.max(0, current.getLong(field) - previous.getLong(field));
  }
}
