package dev.skewscope.collectors.live.hotkeys;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.RespValue;
import dev.skewscope.model.redis.CommandClassifier;
import dev.skewscope.model.snapshot.ClientShare;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.KeyLoad;
import dev.skewscope.model.snapshot.ServerKeyStats;
import dev.skewscope.model.snapshot.SourceInfo;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads one of Valkey's logs of large requests or replies, and keeps of each entry only its key,
 * size and client. It sends nothing until INFO shows enough bytes for an entry.
 */
final class CommandLogReader implements KeyLoadReader {
  private static final String MAX_ENTRIES = "128";

  /**
   * The default of {@code commandlog-request-larger-than} and {@code commandlog-reply-larger-than}.
   */
  private static final long MIN_ENTRY_BYTES = 1 << 20;

  /** A new command costs a full node memory, so there the mean command must be this large. */
  private static final long MIN_MEAN_BYTES_ON_FULL_NODE = 4096;

  private static final Pattern TRUNCATED_ARGUMENT_PATTERN =
      Pattern.compile("\\.\\.\\. \\(\\d+ more (bytes|arguments)\\)$");

  enum LogType {
    REQUESTS("large-request", "total_net_input_bytes"),
    REPLIES("large-reply", "total_net_output_bytes");

    private final String argument;
    private final String infoField;

    LogType(String argument, String infoField) {
      this.argument = argument;
      this.infoField = infoField;
    }
  }

  private record LoggedCall(String key, long bytes, String host, String clientName) {}

  private final LogType type;
  private final List<LoggedCall> calls = new ArrayList<>();
  private @Nullable InfoReply previousInfo;
  private @Nullable Long startNanos;

  /** The newest entry's id at {@code startNanos}; -1 if the log was empty. */
  private long baselineId = -1;

  /** The calls per second that one element of {@code calls} represents. */
  private double ratePerCall;

  CommandLogReader(LogType type) {
    this.type = type;
  }

  @Override
  public void poll(Connection connection, InfoReply info) {
    if (startNanos == null && previousInfo != null && mayHaveLoggedCall(previousInfo, info)) {
      List<RespValue> newestValues =
          connection.call(AllowedCommand.COMMANDLOG_GET, "1", type.argument).asList();
      baselineId = newestValues.isEmpty() ? -1 : newestValues.getFirst().get(0).asLong();
      startNanos = System.nanoTime();
    }
    previousInfo = info;
  }

  private boolean mayHaveLoggedCall(InfoReply before, InfoReply after) {
    long bytes = after.getLong(type.infoField) - before.getLong(type.infoField);
    long commandCount =
        after.getLong("total_commands_processed") - before.getLong("total_commands_processed");
    return bytes >= MIN_ENTRY_BYTES
        && (after.getFreeMemory().getBytesBelowMaxmemory() >= MIN_ENTRY_BYTES
            || bytes >= MIN_MEAN_BYTES_ON_FULL_NODE * commandCount);
  }

  @Override
  public void finish(Connection connection) {
    if (startNanos == null) {
      return;
    }
    List<RespValue> entries =
        connection.call(AllowedCommand.COMMANDLOG_GET, MAX_ENTRIES, type.argument).asList().stream()
            .filter(entry -> entry.get(0).asLong() > baselineId)
            .toList();
    if (entries.isEmpty()) {
      return;
    }
    // Ids are consecutive, so they also count the entries that the log has dropped.
    long loggedCount =
        baselineId < 0 ? entries.size() : entries.getFirst().get(0).asLong() - baselineId;
    ratePerCall = (double) loggedCount / entries.size() / ((System.nanoTime() - startNanos) / 1e9);
    var classifier = new CommandClassifier();
    calls.clear();
    for (RespValue entry : entries) {
      String key =
          classifier.findSoleKey(entry.get(3).asList().stream().map(RespValue::asBytes).toList());
      String clientName = KeyEscaping.toPrintable(entry.get(5).asString());
      if (key != null
          && !TRUNCATED_ARGUMENT_PATTERN.matcher(key).find()
          && !clientName.equals(Connection.CLIENT_NAME)) {
        String host = KeyEscaping.toPrintable(entry.get(4).asString()).replaceFirst(":\\d+$", "");
        calls.add(new LoggedCall(key, entry.get(2).asLong(), host, clientName));
      }
    }
  }

  @Override
  public ServerKeyStats buildStats(CounterDeltas activity) {
    Map<String, List<LoggedCall>> callsByKey =
        calls.stream()
            .collect(Collectors.groupingBy(LoggedCall::key, TreeMap::new, Collectors.toList()));
    List<KeyLoad> loads = new ArrayList<>();
    callsByKey.forEach((key, keyCalls) -> {
      double bytes = keyCalls.stream().mapToDouble(LoggedCall::bytes).sum();
      double byteRate = bytes * ratePerCall;
      if (TrackedKeys.qualifiesByBytes(keyCalls.size(), byteRate, activity)) {
        loads.add(
            new KeyLoad(
                TrackedKeys.createUnresolvedKey(TrackedKeys.UNKNOWN_DATABASE, key),
                SourceInfo.Kind.COMMANDLOG,
                keyCalls.size() * ratePerCall,
                byteRate,
                type == LogType.REQUESTS ? byteRate : 0,
                null,
                ClientShare.summarize(
                    keyCalls.stream()
                        .map(call ->
                            new ClientShare(
                                call.host, call.clientName, "", "", 1, call.bytes / bytes))
                        .toList())));
      }
    });
    return ServerKeyStats.EMPTY.withKeys(loads);
  }
}
