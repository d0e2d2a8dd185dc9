package dev.skewscope.collectors.live.poll;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.RespReader;
import dev.skewscope.collectors.resp.RespValue;
import dev.skewscope.model.redis.CommandClassifier;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.text.KeyEscaping;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads SLOWLOG, and discards the values in its entries. */
public final class SlowLogReader {
  private static final String MAX_ENTRIES = "128";
  private static final int MIN_REPEATS_TO_REPORT = 3;

  private SlowLogReader() {}

  /**
   * {@code knownCommands} are the names in commandstats. Others are masked, since a command may be
   * renamed to a secret.
   */
  static List<ServerInfo.SlowCall> read(Connection connection, Set<String> knownCommands) {
    Set<String> commands =
        knownCommands.stream().map(name -> name.split(" ")[0]).collect(Collectors.toSet());
    var classifier = new CommandClassifier();
    List<ServerInfo.SlowCall> calls = new ArrayList<>();
    for (RespValue entry : connection.call(AllowedCommand.SLOWLOG_GET, MAX_ENTRIES).asList()) {
      boolean hasClientFields =
          entry.asList().size() >= 6 && entry.get(5).getType() == RespReader.RespType.STRING;
      if (hasClientFields && entry.get(5).asString().equals(Connection.CLIENT_NAME)) {
        continue;
      }
      RespValue arguments = entry.get(3);
      String command = arguments.get(0).asString().toUpperCase(Locale.ROOT);
      boolean isKnownCommand =
          commands.isEmpty() ? command.matches("[A-Z_]{1,20}") : commands.contains(command);
      calls.add(
          new ServerInfo.SlowCall(
              Instant.ofEpochSecond(Math.clamp(entry.get(1).asLong(), 0, 1L << 37)),
              entry.get(2).asLong(),
              isKnownCommand ? command : "(OTHER)",
              classifier.findBlockingKey(
                  arguments.asList().stream().map(RespValue::asBytes).toList()),
              hasClientFields
                  ? KeyEscaping.toPrintable(entry.get(4).asString()).replaceFirst(":\\d+$", "")
                  : ""));
    }
    return calls;
  }

  /**
   * Any command is slow when the server stalls, so an entry keeps its key only if that is in {@code
   * reportedKeys}, or occurs in at least three entries.
   */
  public static ServerInfo removeUnreportedKeys(ServerInfo server, Set<String> reportedKeys) {
    List<@Nullable String> keys = new ArrayList<>();
    server.slowCalls().forEach(call -> keys.add(call.key()));
    List<ServerInfo.SlowCall> calls = new ArrayList<>();
    for (ServerInfo.SlowCall call : server.slowCalls()) {
      String key = call.key();
      boolean keepKey =
          key == null
              || reportedKeys.contains(key)
              || Collections.frequency(keys, key) >= MIN_REPEATS_TO_REPORT;
      calls.add(
          keepKey
              ? call
              : new ServerInfo.SlowCall(
                  call.at(), call.micros(), call.command(), null, call.client()));
    }
    return new ServerInfo(
        server.product(),
        server.version(),
        server.figures(),
        server.settings(),
        server.databases(),
        server.keySizes(),
        calls,
        server.replicaLinks());
  }
}
