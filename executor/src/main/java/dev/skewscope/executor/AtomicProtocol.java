package dev.skewscope.executor;

import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.model.text.KeyEscaping;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The commands of atomic slot migration, which differ between Redis 8.4+ and Valkey 9+. */
enum AtomicProtocol {
  REDIS(List.of("CLUSTER", "MIGRATION", "STATUS", "ALL"), "id", "slots", "last_error"),
  VALKEY(List.of("CLUSTER", "GETSLOTMIGRATIONS"), "name", "slot_ranges", "message");

  /** One migration, as its source or its target reports it. */
  record Task(String id, List<Integer> slots, boolean active, boolean failed, String error) {}

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> statusCommand;

  private final String idField;
  private final String slotsField;
  private final String errorField;

  AtomicProtocol(List<String> statusCommand, String idField, String slotsField, String errorField) {
    this.statusCommand = statusCommand;
    this.idField = idField;
    this.slotsField = slotsField;
    this.errorField = errorField;
  }

  /** Empty if {@code node} has no atomic migration, or denies its status command. */
  static Optional<AtomicProtocol> detect(NodeClient node) {
    InfoReply info = node.readInfo();
    return Stream.of(values())
        .filter(protocol ->
            info.hasField(
                protocol == REDIS
                    ? "mem_cluster_slot_migration_input_buffer"
                    : "mem_cluster_slot_import"))
        .filter(protocol ->
            node.sendPipeline(List.of(protocol.statusCommand), Duration.ZERO).getFirst().error()
                == null)
        .findFirst();
  }

  /** The node that starts, reports and cancels a migration. */
  NodeClient getCoordinator(NodePair pair) {
    return this == REDIS ? pair.getTarget() : pair.getSource();
  }

  Reply startTask(NodePair pair, List<Integer> slots) {
    List<Object> command =
        new ArrayList<>(
            this == REDIS
                ? List.of("CLUSTER", "MIGRATION", "IMPORT")
                : List.of("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE"));
    SlotMap.toRanges(slots).forEach(range -> command.addAll(List.of(range.first(), range.last())));
    if (this == VALKEY) {
      command.addAll(List.of("NODE", pair.getTarget().getId()));
    }
    return getCoordinator(pair).sendPipeline(List.of(command), Duration.ZERO).getFirst();
  }

  /** Ignores the reply, which is an error if the task has just ended. */
  void cancelTask(NodeClient node, Task task) {
    node.sendPipeline(
        List.of(
            this == REDIS
                ? List.of("CLUSTER", "MIGRATION", "CANCEL", "ID", task.id())
                : List.of("CLUSTER", "CANCELSLOTMIGRATIONS")),
        Duration.ZERO);
  }

  List<Task> readTasks(NodeClient node) {
    return node.call(statusCommand.toArray()).stream()
        .map(Reply::toMap)
        .map(this::parseTask)
        .toList();
  }

  private Task parseTask(Map<String, Object> fields) {
    String state = Reply.toText(fields.get("state"));
    boolean isFailed = state.matches("failed|cancell?ed");
    boolean isActive = !isFailed && !state.matches("completed|success");
    List<Integer> slots =
        !isActive
            ? List.of()
            : Stream.of(Reply.toText(fields.get(slotsField)).strip().split(" "))
                .map(range -> range.split("-"))
                .flatMap(rangeBounds ->
                    IntStream.rangeClosed(
                            Integer.parseInt(rangeBounds[0]),
                            Integer.parseInt(rangeBounds[rangeBounds.length - 1]))
                        .boxed())
                .toList();
    return new Task(
        Reply.toText(fields.get(idField)),
        slots,
        isActive,
        isFailed,
        KeyEscaping.toPrintable(Reply.toText(fields.get(errorField))));
  }
}
