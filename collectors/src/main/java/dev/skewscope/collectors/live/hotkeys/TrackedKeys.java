package dev.skewscope.collectors.live.hotkeys;

import dev.skewscope.collectors.aggregate.traffic.KeyDisclosurePolicy;
import dev.skewscope.model.pattern.ShapeAggregation;
import dev.skewscope.model.pattern.ShapeAggregator;
import dev.skewscope.model.redis.KeyId;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.KeyLoad;
import dev.skewscope.model.snapshot.NamedKey;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Decides which tracked keys are disclosed, and completes their names. */
final class TrackedKeys {
  /** Redis's HOTKEYS and Valkey's COMMANDLOG do not report a key's database. */
  static final int UNKNOWN_DATABASE = -1;

  private TrackedKeys() {}

  /** A key without its slot, tag and shape, which {@link #resolveKeys} adds. */
  static NamedKey createUnresolvedKey(int database, String name) {
    return new NamedKey(database, name, 0, null, "");
  }

  static boolean qualifiesByRate(double opsPerSecond, CounterDeltas activity) {
    // A top list does not give the mean count, so only the key's share can qualify it.
    return createPolicy(activity)
        .qualifiesByCount(Math.round(opsPerSecond * activity.seconds()), Double.POSITIVE_INFINITY);
  }

  /** {@code minCallCount} is a lower bound on the commands that transferred the bytes. */
  static boolean qualifiesByBytes(
      long minCallCount, double bytesPerSecond, CounterDeltas activity) {
    Long totalBytes = activity.getNetworkBytes();
    return totalBytes != null
        && createPolicy(activity)
            .qualifiesByByteShare(minCallCount, bytesPerSecond * activity.seconds(), totalBytes);
  }

  static List<KeyLoad> resolveKeys(
      List<KeyLoad> loads, List<String> customPatterns, ToIntFunction<String> findDatabase) {
    if (loads.isEmpty()) {
      return loads;
    }
    ShapeAggregator aggregator = ShapeAggregator.ofKeys(1, customPatterns, 1);
    List<KeyId> keys =
        loads.stream()
            .map(KeyLoad::key)
            .map(key ->
                new KeyId(
                    key.database() == UNKNOWN_DATABASE
                        ? findDatabase.applyAsInt(key.name())
                        : key.database(),
                    key.name()))
            .toList();
    for (KeyId key : keys) {
      byte[] name = key.toBytes();
      aggregator.recordKey(key.computeHash(), name, 0, name.length).add(0, 1);
    }
    ShapeAggregation shapes = aggregator.finish(keys.stream().map(KeyId::toBytes).toList());
    return IntStream.range(0, loads.size())
        .mapToObj(index ->
            loads
                .get(index)
                .withKey(
                    shapes.createNamedKey(keys.get(index).database(), keys.get(index).toBytes())))
        .toList();
  }

  private static KeyDisclosurePolicy createPolicy(CounterDeltas activity) {
    return new KeyDisclosurePolicy(activity.commands(), activity.seconds());
  }
}
