package dev.skewscope.executor;

import dev.skewscope.analyzer.rebalance.RebalancePlan.Move;
import dev.skewscope.collectors.resp.Address;
import dev.skewscope.model.error.RunFailedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The address at which a source reaches a target with MIGRATE. The source uses TLS only with {@code
 * tls-cluster yes}, so the port can differ from the one that this process connects to.
 */
final class MigrateRoute {
  private static final Duration MIGRATE_TIMEOUT = Duration.ofSeconds(60);

  /** Short, since MIGRATE blocks the source while it connects. */
  private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(2);

  private final NodeClient source;
  private final NodeClient target;
  private final String host;
  private List<Long> candidatePorts;

  MigrateRoute(NodePair pair) {
    source = pair.getSource();
    target = pair.getTarget();
    Address announcedAddress =
        source
            .readSlotMap()
            .findNode(target.getId())
            .orElseThrow(() ->
                new RunFailedException(
                    source.getAddress() + " does not know the node " + target.getAddress() + "."))
            .address();
    host = announcedAddress.host();
    List<Long> ports = readShardPorts();
    candidatePorts = ports.isEmpty() ? List.of((long) announcedAddress.port()) : ports;
  }

  /**
   * Tests the ACLs, the network and the password without changing data: a key of a closed slot is
   * sent with COPY, and the target rejects it with MOVED.
   */
  void verify(List<Move> closedMoves) {
    Object key = "";
    int keyDatabase = 0;
    List<Move> smallestMoves =
        closedMoves.stream()
            .filter(move -> move.keys() > 0)
            .sorted(Comparator.comparingLong(Move::largestKeyBytes))
            .limit(32)
            .toList();
    for (int database : source.listDatabases().reversed()) {
      source.selectDatabase(database);
      Optional<Object> firstKey =
          source
              .callAll(
                  smallestMoves.stream()
                      .map(move -> List.of("CLUSTER", "GETKEYSINSLOT", move.slot(), 1))
                      .toList())
              .stream()
              .flatMap(List::stream)
              .findFirst();
      if (firstKey.isPresent()) {
        key = firstKey.get();
        keyDatabase = database;
      }
    }
    if (key instanceof byte[]) {
      source.selectDatabase(keyDatabase);
      Reply reply = send(List.of(List.of(key)), keyDatabase, "COPY", PROBE_TIMEOUT).getFirst();
      if (reply.error() != null && !reply.hasError("MOVED ")) {
        throw new RunFailedException(
            "%s cannot send keys to %s. %s."
                .formatted(source.getAddress(), target.getAddress(), reply.formatError()));
      }
    }
  }

  /** Pipelines one MIGRATE for each list of keys, all of which are in one slot. */
  void migrateKeys(List<List<Object>> keyLists, int database) {
    // REPLACE: after an interrupted MIGRATE both nodes can hold a key, and clients use the
    // source's.
    send(keyLists, database, "REPLACE", MIGRATE_TIMEOUT).forEach(Reply::getOrThrow);
    target.addOwnCommands(keyLists.stream().mapToLong(keys -> keys.size() + 2L).sum());
  }

  private List<Reply> send(
      List<List<Object>> keyLists, int database, String mode, Duration timeout) {
    while (true) {
      List<Object> prefix =
          new ArrayList<>(
              List.of(
                  "MIGRATE",
                  host,
                  candidatePorts.getFirst(),
                  "",
                  database,
                  timeout.toMillis(),
                  mode));
      if (!target.getAuthArguments().isEmpty()) {
        prefix.add("AUTH2");
        prefix.addAll(target.getAuthArguments());
      }
      prefix.add("KEYS");
      List<Reply> replies =
          source.sendPipeline(
              keyLists.stream()
                  .map(keys -> Stream.concat(prefix.stream(), keys.stream()).toList())
                  .toList(),
              timeout);
      if (candidatePorts.size() == 1
          || replies.stream().noneMatch(reply -> reply.hasError("IOERR"))) {
        if (replies.stream()
            .anyMatch(reply ->
                reply.error() != null || Reply.toText(reply.values().getFirst()).equals("OK"))) {
          candidatePorts = List.of(candidatePorts.getFirst());
        }
        return replies;
      }
      candidatePorts = candidatePorts.subList(1, candidatePorts.size());
    }
  }

  /**
   * The target's ports from CLUSTER SHARDS (7.0+). The TLS port is first: it rejects plaintext at
   * once, whereas a TLS handshake with the plaintext port blocks until the timeout.
   */
  private List<Long> readShardPorts() {
    return source
        .sendPipeline(List.of(List.of("CLUSTER", "SHARDS")), Duration.ZERO)
        .getFirst()
        .values()
        .stream()
        .flatMap(shard -> ((List<?>) Reply.toMap(shard).getOrDefault("nodes", List.of())).stream())
        .map(Reply::toMap)
        .filter(node -> Reply.toText(node.get("id")).equals(target.getId()))
        .flatMap(
            node -> Stream.of("tls-port", "port").map(name -> (Long) node.getOrDefault(name, 0L)))
        .filter(port -> port > 0)
        .distinct()
        .toList();
  }
}
