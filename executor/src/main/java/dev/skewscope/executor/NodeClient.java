package dev.skewscope.executor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.collectors.live.topology.ClusterNodes;
import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.Credentials;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.model.error.RunFailedException;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.text.UnitFormat;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A Lettuce connection to one primary. Thread-safe, except for the selected database. */
final class NodeClient {
  private final NodeIdentity identity;
  private final Credentials credentials;
  private final StatefulRedisConnection<byte[], byte[]> connection;
  private final Duration timeout;
  private final LongAdder ownCommandCount = new LongAdder();
  private int selectedDatabase;

  NodeClient(
      NodeIdentity identity,
      Credentials credentials,
      StatefulRedisConnection<byte[], byte[]> connection,
      Duration timeout) {
    this.identity = identity;
    this.credentials = credentials;
    this.connection = connection;
    this.timeout = timeout;
  }

  String getId() {
    return Objects.requireNonNull(identity.id());
  }

  String getAddress() {
    return identity.address();
  }

  /** The user and password arguments of AUTH; empty if the node requires none. */
  List<Object> getAuthArguments() {
    return credentials.password() == null
        ? List.of()
        : List.of(
            Objects.requireNonNullElse(credentials.user(), "default"), credentials.password());
  }

  /** The number of commands that this run has caused on the node. */
  long getOwnCommandCount() {
    return ownCommandCount.sum();
  }

  void addOwnCommands(long count) {
    ownCommandCount.add(count);
  }

  /** Returns the elements of an array reply, or else the reply as the only element. */
  List<Object> call(Object... command) {
    return callAll(List.of(List.of(command))).getFirst();
  }

  /** Pipelines {@code commands}. Throws the first error reply. */
  List<List<Object>> callAll(List<? extends List<?>> commands) {
    return sendPipeline(commands, Duration.ZERO).stream().map(Reply::getOrThrow).toList();
  }

  /** Pipelines {@code commands}, and allows each reply {@code extraTime} beyond the timeout. */
  List<Reply> sendPipeline(List<? extends List<?>> commands, Duration extraTime) {
    if (commands.isEmpty()) {
      return List.of();
    }
    var futures = commands.stream().map(NodeClient::createCommand).toList();
    addOwnCommands(futures.size());
    connection.dispatch(futures);
    List<Reply> replies = new ArrayList<>();
    for (int index = 0; index < futures.size(); index++) {
      replies.add(awaitReply(commands.get(index), futures.get(index), timeout.plus(extraTime)));
    }
    return List.copyOf(replies);
  }

  InfoReply readInfo() {
    return InfoReply.parse(Reply.toText(call("INFO").getFirst()));
  }

  InfoReply readInfo(String section) {
    return InfoReply.parse(Reply.toText(call("INFO", section).getFirst()));
  }

  InfoReply readClusterInfo() {
    return InfoReply.parse(Reply.toText(call("CLUSTER", "INFO").getFirst()));
  }

  boolean isClusterUp() {
    return readClusterInfo().getString("cluster_state").equals("ok");
  }

  SlotMap readSlotMap() {
    Address address = Address.parse(getAddress(), Address.DEFAULT_PORT).orElseThrow();
    return new SlotMap(
        ClusterNodes.parse(Reply.toText(call("CLUSTER", "NODES").getFirst()), address));
  }

  /** Database 0, and each other one that has keys. Only a Valkey cluster can have several. */
  List<Integer> listDatabases() {
    InfoReply keyspace = readInfo("keyspace");
    return Stream.concat(
            Stream.of(0),
            keyspace.fields().keySet().stream()
                .filter(name -> name.matches("db[1-9]\\d*"))
                .map(name -> Integer.valueOf(name.substring(2))))
        .toList();
  }

  void selectDatabase(int database) {
    if (database != selectedDatabase) {
      call("SELECT", database);
      selectedDatabase = database;
    }
  }

  /** Sends {@code CLUSTER SETSLOT slot arguments...} for each of {@code slots}. */
  void setSlots(List<Integer> slots, String... arguments) {
    callAll(
        slots.stream()
            .map(slot ->
                Stream.<Object>concat(Stream.of("CLUSTER", "SETSLOT", slot), Stream.of(arguments))
                    .toList())
            .toList());
  }

  /** Those of {@code slots} that have a key on this node, in any database. */
  Set<Integer> findNonEmptySlots(List<Integer> slots) {
    Set<Integer> nonEmptySlots = new HashSet<>();
    for (int database : listDatabases()) {
      selectDatabase(database);
      var counts =
          callAll(slots.stream().map(slot -> List.of("CLUSTER", "COUNTKEYSINSLOT", slot)).toList());
      IntStream.range(0, slots.size())
          .filter(index -> (Long) counts.get(index).getFirst() > 0)
          .forEach(index -> nonEmptySlots.add(slots.get(index)));
    }
    return nonEmptySlots;
  }

  /** False after a failover, or if the node does not reply. */
  boolean isReachablePrimary() {
    try {
      return !readSlotMap().getSelf().isReplica();
    } catch (RunFailedException e) {
      return false;
    }
  }

  private Reply awaitReply(
      List<?> command, CompletableFuture<List<Object>> future, Duration limit) {
    String name =
        command.getFirst() + (command.getFirst().equals("CLUSTER") ? " " + command.get(1) : "");
    try {
      return new Reply(getAddress(), name, future.get(limit.toNanos(), TimeUnit.NANOSECONDS), null);
    } catch (ExecutionException | CancellationException e) {
      if (e.getCause() instanceof RedisCommandExecutionException error) {
        return new Reply(getAddress(), name, List.of(), String.valueOf(error.getMessage()));
      }
      throw new RunFailedException(
          "The connection to " + getAddress() + " closed during " + name + ".", e);
    } catch (TimeoutException e) {
      throw new RunFailedException(
          "%s did not answer %s within %s."
              .formatted(getAddress(), name, UnitFormat.formatSeconds(limit.toMillis() / 1000.0)),
          e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RunFailedException("Interrupted during " + name + ".", e);
    }
  }

  private static AsyncCommand<byte[], byte[], List<Object>> createCommand(List<?> words) {
    CommandArgs<byte[], byte[]> arguments = new CommandArgs<>(ByteArrayCodec.INSTANCE);
    for (Object word : words.subList(1, words.size())) {
      arguments.add(word instanceof byte[] bytes ? bytes : word.toString().getBytes(UTF_8));
    }
    return new AsyncCommand<>(
        new Command<>(
            CommandType.valueOf(words.getFirst().toString()),
            new NestedMultiOutput<>(ByteArrayCodec.INSTANCE),
            arguments));
  }
}
