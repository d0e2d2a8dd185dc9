package dev.skewscope.collectors.live.monitor;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.ClientListEntry;
import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.RespValue;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.model.redis.CommandTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * A second connection, which reads the node's load between windows, and our MONITOR buffer during
 * them.
 */
final class MonitorControlConnection implements AutoCloseable {
  /**
   * Valkey's CLIENT LIST visits every client even with an ID filter: too slow to poll past this.
   */
  private static final int MAX_VALKEY_CLIENTS_TO_POLL = 5_000;

  private final Connection connection;
  private InfoReply info;
  private long infoNanos;
  private boolean servedReads;
  private boolean clientListAllowed = true;
  private boolean replicaEvicts;
  private boolean replicaEvictionChecked;

  MonitorControlConnection(Connection connection) {
    this.connection = connection;
    try {
      info = InfoReply.read(connection);
    } catch (ServerException e) {
      connection.close();
      throw e;
    }
    infoNanos = System.nanoTime();
  }

  /** The load since the last call. Passes the new reading to {@code evictionGuard}. */
  MonitorCostInputs measureLoad(EvictionGuard evictionGuard) {
    InfoReply before = info;
    long beforeNanos = infoNanos;
    info = InfoReply.read(connection);
    infoNanos = System.nanoTime();
    servedReads |= getLookupCount(info) > getLookupCount(before);
    evictionGuard.check(info, infoNanos);
    double seconds = (infoNanos - beforeNanos) / 1e9;
    return MonitorCostInputs.fromSamples(
        before, info, seconds, enforcesMaxmemory(), evictionGuard.isEvicting());
  }

  /** Reads INFO without starting a new interval for {@link #measureLoad}. */
  InfoReply readInfo() {
    return InfoReply.read(connection);
  }

  InfoReply getInfo() {
    return info;
  }

  /**
   * False for a replica that serves no reads, where MONITOR would show only its primary's writes.
   */
  boolean hasClientTraffic() {
    return !info.isReplica() || servedReads;
  }

  /** The output buffer size of {@code clientId}; without CLIENT LIST, the growth of used_memory. */
  long getQueuedBytes(long clientId) {
    boolean isListingSlow =
        info.getVersion().isValkey()
            && info.getLong("connected_clients") > MAX_VALKEY_CLIENTS_TO_POLL;
    if (clientListAllowed && clientId > 0 && !isListingSlow) {
      Optional<String> line =
          callIfAllowed(() ->
              connection
                  .call(AllowedCommand.CLIENT_LIST, "ID", Long.toString(clientId))
                  .asString());
      // Dragonfly lists no omem. An empty reply means that the client has disconnected.
      clientListAllowed =
          line.filter(text -> text.isBlank() || text.contains(" omem=")).isPresent();
      if (clientListAllowed) {
        return InfoReply.parsePairs(line.orElseThrow(), " ").getLong("omem");
      }
    }
    return InfoReply.read(connection, "memory").getLong("used_memory")
        - info.getLong("used_memory");
  }

  /** Empty if the server refuses CLIENT LIST. */
  Optional<List<ClientListEntry>> listClients(String... filter) {
    return callIfAllowed(() -> ClientListEntry.read(connection, filter));
  }

  /** Looks up every command in commandstats, so that {@code table} records the unknown ones. */
  void lookUpCommandsInUse(CommandTable table) {
    for (String field :
        callIfAllowed(() -> InfoReply.read(connection, "commandstats").fields().keySet())
            .orElseGet(Set::of)) {
      table.find(field.replaceFirst("^cmdstat_", "").split("\\|")[0]);
    }
  }

  /** Adds the commands of modules and newer servers to {@code table}, from COMMAND. */
  void loadCommandSpecs(CommandTable table) {
    for (RespValue command :
        callIfAllowed(() -> connection.call(AllowedCommand.COMMAND).asList()).orElse(List.of())) {
      List<String> flags = command.get(2).asList().stream().map(RespValue::asString).toList();
      if (!flags.contains("pubsub")) {
        table.register(
            command.get(0).asString(),
            (int) command.get(3).asLong(),
            (int) command.get(4).asLong(),
            (int) command.get(5).asLong(),
            flags.contains("write"));
      }
    }
  }

  @Override
  public void close() {
    connection.close();
  }

  /** Empty if the server refuses {@code request}. Other failures are thrown. */
  static <T> Optional<T> callIfAllowed(Supplier<T> request) {
    try {
      return Optional.of(request.get());
    } catch (ServerException e) {
      if (e.getKind() == ErrorKind.REFUSED || e.getKind() == ErrorKind.OTHER) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private boolean enforcesMaxmemory() {
    if (!info.isReplica() || info.getLong("maxmemory") == 0) {
      return true;
    }
    if (!replicaEvictionChecked) {
      replicaEvictionChecked = true;
      // If CONFIG GET is refused, assume that the replica evicts.
      replicaEvicts =
          callIfAllowed(() ->
                  connection.call(AllowedCommand.CONFIG_GET, "replica-ignore-maxmemory").asList())
              .filter(pair -> pair.size() == 2 && pair.get(1).asString().equals("yes"))
              .isEmpty();
    }
    return replicaEvicts;
  }

  private static long getLookupCount(InfoReply info) {
    return info.getLong("keyspace_hits") + info.getLong("keyspace_misses");
  }
}
