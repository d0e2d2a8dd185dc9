package dev.skewscope.analyzer.rebalance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.model.redis.HashSlots;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class RebalanceSolutionTest {
  private static final long MIB = RebalanceInputBuilder.MIB;

  @Property(seed = "11", tries = 150)
  void balancesMemoryWithinBounds(@ForAll long seed) {
    Random random = new Random(seed);
    int shardCount = random.nextInt(10) == 0 ? 50 + random.nextInt(151) : 2 + random.nextInt(15);
    RebalanceInputBuilder builder =
        new RebalanceInputBuilder(
                IntStream.range(0, shardCount)
                    .mapToDouble(
                        shard -> shard > 0 && random.nextInt(8) == 0 ? 0 : 1 + random.nextInt(3))
                    .toArray())
            .fillSlots(random);
    Arrays.fill(builder.opsPerSecond, 0);
    long evenShareBytes = builder.getEvenShareBytes();
    for (int tag = random.nextInt(30); tag > 0; tag--) {
      builder.bytes[builder.pickRandomSlot(0, random)] +=
          (long) (evenShareBytes * 0.1 * random.nextDouble());
    }
    if (random.nextBoolean()) {
      Arrays.setAll(builder.weights, _ -> 1 + random.nextInt(2));
    }
    RebalanceInput input = builder.build();
    RebalanceSolution solution = RebalanceSolution.solve(input, ShardMetric.MEMORY);
    assertThat(solution.after().computeMaxLoadRatio(ShardMetric.MEMORY)).isLessThanOrEqualTo(1.03);
    assertThat(sumMovedBytes(solution))
        .isLessThanOrEqualTo(
            (long) (1.1 * RebalancePlanner.computeLowerBoundBytes(input, ShardMetric.MEMORY)));
  }

  @Test
  void retainedShardReceivesSlotBeforeLosingItsLast() {
    RebalanceInput input = new RebalanceInputBuilder(1, HashSlots.COUNT - 1).build();
    SlotAssignment target = new SlotAssignment(input);
    target.moveSlot(input.slots().get(0), 1);
    target.moveSlot(input.slots().get(5), 0);
    assertThat(MoveSequencer.applyMoves(target, new SlotAssignment(input)))
        .extracting(SlotLoad::slot)
        .containsExactly(5, 0);
  }

  @Property(seed = "12", tries = 100)
  void balancesTrafficNearMinimumMovedBytes(@ForAll long seed) {
    Random random = new Random(seed);
    RebalanceInputBuilder builder =
        RebalanceInputBuilder.withEvenSlots(3 + random.nextInt(10)).fillSlots(random);
    for (int hot = 20 + random.nextInt(60); hot > 0; hot--) {
      builder.opsPerSecond[builder.pickRandomSlot(0, random)] +=
          0.06 * random.nextDouble() * HashSlots.COUNT / builder.shardCount;
    }
    RebalanceInput input = builder.build();
    RebalanceSolution solution = RebalanceSolution.solve(input, ShardMetric.COMMANDS);
    assertThat(solution.after().computeMaxLoadRatio(ShardMetric.COMMANDS))
        .isLessThanOrEqualTo(1.03);
    // The lower bound can move a fraction of its last slot, and a plan cannot.
    assertThat(sumMovedBytes(solution))
        .isLessThanOrEqualTo(
            (long) (1.1 * RebalancePlanner.computeLowerBoundBytes(input, ShardMetric.COMMANDS))
                + 130_000);
  }

  @Property(seed = "13", tries = 200)
  void findsBalancedAssignmentOfFewLargeSlots(@ForAll long seed) {
    Random random = new Random(seed);
    RebalanceInputBuilder builder = RebalanceInputBuilder.withEvenSlots(2 + random.nextInt(4));
    // Each even share is split into pieces, which are assigned to random slots.
    for (int shard = 0; shard < builder.shardCount; shard++) {
      long remainingBytes = 1000 * MIB;
      for (int keyCount = 1 + random.nextInt(4); keyCount > 0; keyCount--) {
        long keyBytes =
            keyCount == 1
                ? remainingBytes
                : (long) (remainingBytes * (0.2 + 0.6 * random.nextDouble()));
        builder.bytes[random.nextInt(HashSlots.COUNT / 32) * 32 + shard * 5 + keyCount] = keyBytes;
        remainingBytes -= keyBytes;
      }
    }
    assertThat(
            RebalanceSolution.solve(builder.build(), ShardMetric.MEMORY)
                .after()
                .computeMaxLoadRatio(ShardMetric.MEMORY))
        .isLessThanOrEqualTo(1.03);
  }

  @Property(seed = "14", tries = 100)
  void neverExceedsFreeBytesAtAnyStep(@ForAll long seed) {
    Random random = new Random(seed);
    RebalanceInputBuilder builder =
        new RebalanceInputBuilder(random.doubles(3 + random.nextInt(6), 0.2, 3).toArray())
            .fillSlots(random);
    Arrays.setAll(builder.freeBytes, _ -> random.nextLong(builder.getEvenShareBytes() / 2));
    for (int tag = 0; tag < 6; tag++) {
      int slot = random.nextInt(HashSlots.COUNT);
      builder.bytes[slot] += random.nextLong(builder.getEvenShareBytes());
      builder.opsPerSecond[slot] += random.nextInt(3000);
    }
    RebalanceSolution solution =
        RebalanceSolution.solve(
            builder.build(), random.nextBoolean() ? ShardMetric.MEMORY : ShardMetric.COMMANDS);
    long[] freeBytes = builder.freeBytes.clone();
    for (SlotLoad slotLoad : solution.moves()) {
      int to = solution.after().getOwner(slotLoad);
      freeBytes[to] -= slotLoad.bytes();
      assertThat(freeBytes[to]).isNotNegative();
      freeBytes[slotLoad.originalOwner()] += slotLoad.bytes();
    }
    assertThat(solution.moves()).doesNotHaveDuplicates();
  }

  @Property(seed = "15", tries = 40)
  void avoidsSecondarySkewWhenOtherSlotsCanCompensate(
      @ForAll long seed, @ForAll ShardMetric metric) {
    Random random = new Random(seed);
    RebalanceInputBuilder builder =
        RebalanceInputBuilder.withEvenSlots(3 + random.nextInt(4)).fillSlots(random);
    for (int slot = 0; slot < HashSlots.COUNT; slot++) {
      int factor = builder.owners[slot] == 0 ? 4 : 1;
      builder.bytes[slot] *= metric == ShardMetric.MEMORY ? factor : 1;
      builder.opsPerSecond[slot] *= metric == ShardMetric.COMMANDS ? factor : 1;
    }
    SlotAssignment after = RebalanceSolution.solve(builder.build(), metric).after();
    assertThat(after.computeMaxLoadRatio(metric)).isLessThanOrEqualTo(1.03);
    double[] secondaryLoads =
        after
            .streamShardIndexes()
            .mapToDouble(shard -> after.getLoad(shard, RebalanceOptions.getSecondaryMetric(metric)))
            .sorted()
            .toArray();
    assertThat(secondaryLoads[secondaryLoads.length - 1])
        .isLessThanOrEqualTo(
            1.2
                * Arrays.stream(secondaryLoads, 0, secondaryLoads.length - 1)
                    .average()
                    .orElseThrow());
  }

  @Test
  void makesNoMovesOnBalancedCluster() {
    RebalanceInput input =
        new RebalanceInputBuilder(1.02, 1, 0.98).fillSlots(new Random(1)).build();
    assertThat(RebalanceSolution.solve(input, ShardMetric.MEMORY).moves()).isEmpty();
    assertThat(RebalanceSolution.solve(input, ShardMetric.COMMANDS).moves()).isEmpty();
  }

  @Test
  void fillsNewNodeAmong200ToEvenShare() {
    RebalanceInput input =
        new RebalanceInputBuilder(
                IntStream.range(0, 201).mapToDouble(shard -> shard < 200 ? 1 : 0).toArray())
            .fillSlots(new Random(2))
            .build();
    SlotAssignment after = RebalanceSolution.solve(input, ShardMetric.MEMORY).after();
    assertThat(
            after.getLoad(200, ShardMetric.MEMORY) / (input.getTotalLoad(ShardMetric.MEMORY) / 201))
        .isBetween(0.97, 1.03);
    assertThat(after.getSlotCount(200)).isBetween(70, 110);
  }

  @Test
  void drainsAllSlotsIncludingEmptyAndBigKeySlots() {
    RebalanceInputBuilder builder = RebalanceInputBuilder.withEvenSlots(4).fillSlots(new Random(3));
    Arrays.fill(builder.bytes, 0, 500, 0);
    builder.bytes[600] = 90 * MIB;
    builder.largestKeyBytes[600] = 90 * MIB;
    builder.weights[0] = 0;
    RebalanceSolution solution = RebalanceSolution.solve(builder.build(), ShardMetric.MEMORY);
    assertThat(solution.moves()).hasSize(4096).allMatch(slotLoad -> slotLoad.originalOwner() == 0);
    assertThat(solution.after().computeMaxLoadRatio(ShardMetric.MEMORY)).isLessThanOrEqualTo(1.03);
  }

  @Test
  void prefersSlotsWithoutBigKeys() {
    RebalanceInputBuilder builder = RebalanceInputBuilder.withEvenSlots(3).fillSlots(new Random(4));
    for (int slot : new int[] {10, 20, 30}) {
      builder.bytes[slot] = 50 * MIB;
      builder.largestKeyBytes[slot] = 50 * MIB;
    }
    RebalanceSolution solution = RebalanceSolution.solve(builder.build(), ShardMetric.MEMORY);
    assertThat(solution.moves()).noneMatch(SlotLoad::hasBigKey);
    assertThat(solution.after().computeMaxLoadRatio(ShardMetric.MEMORY)).isLessThanOrEqualTo(1.03);
  }

  @Test
  void isolatesOversizedSlotAndBalancesOtherShards() {
    RebalanceInputBuilder builder = RebalanceInputBuilder.withEvenSlots(3).fillSlots(new Random(5));
    builder.bytes[7] = 2000 * MIB;
    RebalanceSolution solution = RebalanceSolution.solve(builder.build(), ShardMetric.MEMORY);
    SlotAssignment after = solution.after();
    assertThat(after.getLoad(0, ShardMetric.MEMORY) / (2000 * MIB)).isBetween(1.0, 1.03);
    assertThat(after.getLoad(1, ShardMetric.MEMORY) / after.getLoad(2, ShardMetric.MEMORY))
        .isBetween(0.95, 1.05);
  }

  @Test
  void redistributesLoadOfMemoryLimitedShard() {
    RebalanceInputBuilder builder = new RebalanceInputBuilder(4, 1, 1).fillSlots(new Random(6));
    builder.freeBytes[2] = 20 * MIB;
    RebalanceSolution solution = RebalanceSolution.solve(builder.build(), ShardMetric.MEMORY);
    assertThat(solution.memoryLimitedShards()).containsExactly(2);
    assertThat(
            solution.after().getLoad(0, ShardMetric.MEMORY)
                / solution.after().getLoad(1, ShardMetric.MEMORY))
        .isBetween(0.95, 1.06);
  }

  private static long sumMovedBytes(RebalanceSolution solution) {
    return solution.moves().stream().mapToLong(SlotLoad::bytes).sum();
  }
}
