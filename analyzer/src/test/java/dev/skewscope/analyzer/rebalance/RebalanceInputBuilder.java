package dev.skewscope.analyzer.rebalance;

import dev.skewscope.model.redis.HashSlots;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

/** Builds planner inputs for tests, slot by slot. */
final class RebalanceInputBuilder {
  static final long MIB = 1 << 20;

  final int shardCount;
  final int[] owners = new int[HashSlots.COUNT];
  final long[] bytes = new long[HashSlots.COUNT];
  final long[] largestKeyBytes = new long[HashSlots.COUNT];
  final double[] opsPerSecond = new double[HashSlots.COUNT];
  final double[] weights;
  final long[] freeBytes;

  /** Creates empty slots in ranges whose relative lengths are {@code shares}. */
  RebalanceInputBuilder(double... shares) {
    shardCount = shares.length;
    weights = new double[shardCount];
    freeBytes = new long[shardCount];
    Arrays.fill(weights, 1);
    Arrays.fill(freeBytes, ShardCapacity.UNLIMITED);
    double total = Arrays.stream(shares).sum();
    double cumulativeShare = 0;
    for (int shard = 0; shard < shardCount; shard++) {
      int first = (int) Math.round(cumulativeShare / total * HashSlots.COUNT);
      cumulativeShare += shares[shard];
      Arrays.fill(
          owners, first, (int) Math.round(cumulativeShare / total * HashSlots.COUNT), shard);
    }
  }

  static RebalanceInputBuilder withEvenSlots(int shardCount) {
    return new RebalanceInputBuilder(IntStream.range(0, shardCount).mapToDouble(_ -> 1).toArray());
  }

  /** About 100 KiB and one command a second in every slot. */
  RebalanceInputBuilder fillSlots(Random random) {
    for (int slot = 0; slot < HashSlots.COUNT; slot++) {
      bytes[slot] = 70_000 + random.nextInt(60_000);
      largestKeyBytes[slot] = 1000;
      opsPerSecond[slot] = 0.5 + random.nextDouble();
    }
    return this;
  }

  int pickRandomSlot(int shard, Random random) {
    int[] owned =
        IntStream.range(0, HashSlots.COUNT).filter(slot -> owners[slot] == shard).toArray();
    return owned[random.nextInt(owned.length)];
  }

  long getEvenShareBytes() {
    return Arrays.stream(bytes).sum() / shardCount;
  }

  RebalanceInput build() {
    return new RebalanceInput(
        IntStream.range(0, shardCount)
            .mapToObj(shard ->
                new ShardCapacity("node" + shard, weights[shard], freeBytes[shard], null, 0))
            .toList(),
        IntStream.range(0, HashSlots.COUNT)
            .mapToObj(slot ->
                new SlotLoad(
                    slot,
                    owners[slot],
                    (bytes[slot] + 999) / 1000,
                    bytes[slot],
                    opsPerSecond[slot],
                    largestKeyBytes[slot],
                    largestKeyBytes[slot] >= MIB))
            .toList(),
        true);
  }
}
