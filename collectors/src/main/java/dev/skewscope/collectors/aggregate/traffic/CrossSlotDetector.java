package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.model.pattern.ShapeAggregation;
import dev.skewscope.model.pattern.ShapeCounters;
import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandId;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Detects the commands, scripts and transactions that a cluster would reject with CROSSSLOT. The
 * server runs each atomically, so their lines are adjacent: a script's commands follow its
 * invocation, and a transaction's immediately precede its EXEC, however old its MULTI is.
 */
final class CrossSlotDetector {
  private static final int MAX_SHAPES = 4;
  private static final int MAX_GROUPS = 32;

  /** The keys that must share a slot, with one example for each of their first few shapes. */
  private static final class AtomicOperation {
    private final ShapeCounters[] shapes = new ShapeCounters[MAX_SHAPES];
    private final byte[][] examples = new byte[MAX_SHAPES][0];
    private final int[] lengths = new int[MAX_SHAPES];
    private int shapeCount;
    private int slot = -1;
    private boolean crossesSlots;

    void clear() {
      shapeCount = 0;
      slot = -1;
      crossesSlots = false;
    }

    void add(CommandEvent event, int keyIndex, int keySlot, @Nullable ShapeCounters shape) {
      crossesSlots |= slot >= 0 && slot != keySlot;
      slot = keySlot;
      if (shape != null && shapeCount < MAX_SHAPES && !containsShape(shape)) {
        int length = event.getKeyLength(keyIndex);
        if (examples[shapeCount].length < length) {
          examples[shapeCount] = new byte[2 * length];
        }
        System.arraycopy(
            event.getKeyBuffer(), event.getKeyOffset(keyIndex), examples[shapeCount], 0, length);
        lengths[shapeCount] = length;
        shapes[shapeCount++] = shape;
      }
    }

    @SuppressWarnings("ReferenceEquality") // A shape has no text until the counting ends.
    boolean containsShape(ShapeCounters shape) {
      for (int index = 0; index < shapeCount; index++) {
        if (shapes[index] == shape) {
          return true;
        }
      }
      return false;
    }
  }

  /** Cross-slot operations with the same command and the same set of shapes. */
  private static final class ViolationGroup {
    private final String command;
    private final List<ShapeCounters> shapes = new ArrayList<>();
    private final List<byte[]> examples = new ArrayList<>();
    private long count;

    ViolationGroup(String command) {
      this.command = command;
    }

    boolean matchesShapes(AtomicOperation operation) {
      boolean same = shapes.size() == operation.shapeCount;
      for (int index = 0; same && index < shapes.size(); index++) {
        same = operation.containsShape(shapes.get(index));
      }
      return same;
    }
  }

  private final AtomicOperation command = new AtomicOperation();
  private final AtomicOperation transaction = new AtomicOperation();
  private final List<ViolationGroup> groups = new ArrayList<>();
  private final Map<String, ViolationGroup> overflow = new LinkedHashMap<>();
  private String commandName = "";
  private boolean inCommand;
  private boolean sawTransactions;
  private boolean afterScript;

  /** Call before adding the keys of {@code event}. */
  void beginEvent(CommandEvent event) {
    if (event.isFromScript()) {
      afterScript = true;
      return;
    }
    endCommand();
    CommandId.Role role = event.getCommand().role();
    inCommand = event.getKeyCount() > 1 || role == CommandId.Role.SCRIPT;
    commandName = inCommand ? event.getCommand().name() : commandName;
    boolean sameClient = event.hasSameOriginAsPrevious() || afterScript;
    if (role == CommandId.Role.EXEC && sameClient && transaction.crossesSlots) {
      recordViolation("MULTI", transaction);
    }
    if (!sameClient || role == CommandId.Role.MULTI || role == CommandId.Role.EXEC) {
      transaction.clear();
    }
    sawTransactions |= role == CommandId.Role.MULTI;
    afterScript = false;
  }

  /** The shape is null for a key that is only declared. */
  void add(CommandEvent event, int keyIndex, int slot, @Nullable ShapeCounters shape) {
    if (inCommand) {
      command.add(event, keyIndex, slot, shape);
    }
    if (sawTransactions) {
      transaction.add(event, keyIndex, slot, shape);
    }
  }

  /** Marks a discontinuity: the next event is unrelated to the previous one. */
  void endWindow() {
    endCommand();
    transaction.clear();
  }

  List<TrafficStats.CrossSlot> buildRows(ShapeAggregation shapes) {
    endWindow();
    record ViolationKey(String command, List<String> shapes) {}
    Map<ViolationKey, Long> counts = new LinkedHashMap<>();
    for (ViolationGroup group : groups) {
      List<String> texts =
          group.examples.stream().map(shapes::getShape).distinct().sorted().toList();
      counts.merge(new ViolationKey(group.command, texts), group.count, Long::sum);
    }
    overflow.forEach(
        (name, group) -> counts.merge(new ViolationKey(name, List.of()), group.count, Long::sum));
    return counts.entrySet().stream()
        .map(row ->
            new TrafficStats.CrossSlot(
                row.getKey().command(), row.getKey().shapes(), row.getValue()))
        .sorted(Comparator.comparingLong(TrafficStats.CrossSlot::count).reversed())
        .toList();
  }

  private void endCommand() {
    if (inCommand) {
      if (command.crossesSlots) {
        recordViolation(commandName, command);
      }
      command.clear();
      inCommand = false;
    }
  }

  private void recordViolation(String name, AtomicOperation operation) {
    for (int index = 0; index < groups.size(); index++) {
      ViolationGroup group = groups.get(index);
      if (group.command.equals(name) && group.matchesShapes(operation)) {
        group.count++;
        return;
      }
    }
    if (groups.size() == MAX_GROUPS) {
      overflow.computeIfAbsent(name, ViolationGroup::new).count++;
      return;
    }
    ViolationGroup group = new ViolationGroup(name);
    for (int index = 0; index < operation.shapeCount; index++) {
      group.shapes.add(operation.shapes[index]);
      group.examples.add(Arrays.copyOf(operation.examples[index], operation.lengths[index]));
    }
    group.count = 1;
    groups.add(group);
  }
}
