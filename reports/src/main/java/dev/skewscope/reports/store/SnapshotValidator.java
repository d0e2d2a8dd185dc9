package dev.skewscope.reports.store;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.KeySample;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.SlotRange;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotMetadata;
import dev.skewscope.reports.json.RecordType;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Rejects a snapshot whose values have the right JSON types but are out of range. */
final class SnapshotValidator {
  private static final int MAX_PART_COUNT = 1_000_000;

  /** Components that may be negative. Every other number is a count, size, index or duration. */
  private static final Map<Class<?>, Set<String>> SIGNED_COMPONENTS =
      Map.of(
          ClientBufferStats.class, Set.of("connected"),
          ClientBufferStats.Buffer.class, Set.of("bytesPerSecond", "ageSeconds"),
          ServerInfo.SlowCall.class, Set.of("micros"),
          KeySample.Entry.class, Set.of("tag"));

  private final String fileName;
  private final Deque<Object> path = new ArrayDeque<>();

  private SnapshotValidator(String fileName) {
    this.fileName = fileName;
  }

  /** Throws {@link BadInputException} with {@code fileName} and the first invalid value's path. */
  static void validateSnapshot(Snapshot snapshot, String fileName) {
    new SnapshotValidator(fileName).validateRecord(snapshot);
  }

  private void validateRecord(Record parent) {
    RecordType type = RecordType.of(parent.getClass());
    Set<String> signedNames = SIGNED_COMPONENTS.get(parent.getClass());
    for (int index = 0; index < type.getComponentCount(); index++) {
      String name = type.getName(index);
      if (signedNames == null || !signedNames.contains(name)) {
        path.addLast(name);
        validateValue(
            type.getValue(parent, index), name.equals("slot") || parent instanceof SlotRange);
        path.removeLast();
      }
    }
    validateInvariants(parent);
  }

  private void validateValue(@Nullable Object value, boolean isSlot) {
    // A pattern switch calls a method handle, which is slow without the optimizing compiler.
    if (isSlot && value instanceof Integer slot) {
      requireValid(slot >= 0 && slot < HashSlots.COUNT, "", "a slot from 0 to 16383");
    } else if (value instanceof Number number) {
      double magnitude = number.doubleValue();
      requireValid(magnitude >= 0 && magnitude <= Long.MAX_VALUE, "", "a number from 0 to 2^63");
    } else if (value instanceof Record child) {
      validateRecord(child);
    } else if (value instanceof List<?> items) {
      for (int index = 0; index < items.size(); index++) {
        path.addLast(index);
        validateValue(items.get(index), false);
        path.removeLast();
      }
    }
  }

  private void validateInvariants(Record value) {
    switch (value) {
      case SlotRange range ->
          requireValid(range.first() <= range.last(), ".last", "at least as high as first");
      case CounterDeltas activity -> requireValid(activity.seconds() > 0, ".seconds", "above 0");
      case NodeIdentity identity -> requireValid(identity.weight() > 0, ".weight", "above 0");
      case SnapshotMetadata metadata -> {
        int count = metadata.partCount();
        requireValid(
            count >= 1 && count <= MAX_PART_COUNT, ".partCount", "from 1 to " + MAX_PART_COUNT);
        requireValid(
            metadata.parts().stream().allMatch(part -> part >= 1 && part <= count),
            ".parts",
            "from 1 to partCount");
      }
      case KeyspaceStats keyspace -> validateSample(keyspace);
      default -> {}
    }
  }

  private void validateSample(KeyspaceStats keyspace) {
    for (KeySample.Entry entry : keyspace.sample().entries()) {
      requireValid(
          entry.shape() < keyspace.shapes().size(),
          ".sample.entries[].shape",
          "an index into shapes");
      requireValid(
          entry.tag() >= -1 && entry.tag() < keyspace.tags().tags().size(),
          ".sample.entries[].tag",
          "-1 or an index into tags");
    }
  }

  private void requireValid(boolean isValid, String pathSuffix, String expected) {
    if (!isValid) {
      String location =
          path.stream()
              .map(step -> step instanceof Integer ? "[" + step + "]" : "." + step)
              .collect(Collectors.joining());
      throw new BadInputException(
          "The snapshot %s is damaged: snapshot%s%s must be %s."
              .formatted(fileName, location, pathSuffix, expected));
    }
  }
}
