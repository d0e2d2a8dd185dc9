package dev.skewscope.collectors.aggregate.keyspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.skewscope.collectors.source.KeyRecord;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.sharding.PlacementHashes;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.HistogramBucket;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeySample;
import dev.skewscope.model.snapshot.KeyspaceStats;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class KeyspaceAggregatorTest {
  private record TestKey(int database, String name, long bytes, long weight, KeyDetail detail) {
    TestKey(String name, long bytes) {
      this(0, name, bytes, 1, null);
    }
  }

  private final List<TestKey> keys = new ArrayList<>();

  @Test
  void aggregatesByDatabaseSlotShapeAndSize() {
    addKeys(3, index -> new TestKey("cart:{a}:" + index, 100 + 200 * index));
    keys.add(new TestKey(5, "stray:17", 64, 1, null));
    KeyspaceStats keyspace = aggregateKeys(1);
    assertThat(keyspace.databases())
        .containsExactly(
            new KeyspaceStats.Database(0, 3, 900), new KeyspaceStats.Database(5, 1, 64));
    assertThat(keyspace.slots())
        .hasSize(2)
        .contains(new KeyspaceStats.Slot(computeSlot("a"), 3, 900, 500));
    assertThat(keyspace.sizes())
        .containsExactly(
            new HistogramBucket(64, 2), new HistogramBucket(128, 0), new HistogramBucket(256, 2));
    KeyspaceStats.Shape carts = keyspace.shapes().get(0);
    assertThat(List.of(carts.keys(), carts.bytes(), carts.largestKeyBytes(), carts.taggedBytes()))
        .containsExactly(3L, 900L, 500L, 900L);
    assertThat(keyspace.strays())
        .isEqualTo(new KeyspaceStats.MisplacedKeys(1, 64, List.of("stray:*")));
  }

  @Test
  void returnsEmptyStatsForEmptyNode() {
    KeyspaceStats keyspace = aggregateKeys(1);
    assertThat(keyspace.keys()).isZero();
    assertThat(List.of(keyspace.shapes(), keyspace.sizes(), keyspace.sample().entries()))
        .allMatch(List::isEmpty);
  }

  @Test
  void listsOnlyOutlierKeysAndBoundsUnlistedKeys() {
    addKeys(3000, index -> new TestKey("session:" + index, 5000 + index));
    keys.add(new TestKey("report:1", 90_000));
    keys.add(new TestKey(0, "ids:1", 7500, 1, new KeyDetail("set", 7500, 6000L, null)));
    keys.add(new TestKey(0, "ids:2", 7000, 1, new KeyDetail("set", 7000, 4000L, null)));
    KeyspaceStats.LargestKeys largestKeys = aggregateKeys(1).largestKeys();
    assertThat(largestKeys.keys())
        .extracting(key -> key.key().name())
        .containsExactly("report:1", "ids:1");
    assertThat(largestKeys.keys().get(0).key().shape()).isEqualTo("report:*");
    assertThat(largestKeys.bytesFloor()).isEqualTo(7999);
    assertThat(largestKeys.elementsFloor()).isEqualTo(4000);
  }

  @Test
  void listsNoKeyOfUniformlyLargePattern() {
    addKeys(3000, index -> new TestKey("count:" + index, 60));
    addKeys(40, index -> new TestKey("session:" + index, 9000 + 100 * index));
    assertThat(aggregateKeys(1).largestKeys())
        .isEqualTo(new KeyspaceStats.LargestKeys(List.of(), 12_900, 0, List.of(), null));
  }

  @Test
  void raisesUnlistedBoundWhenListIsTruncated() {
    addKeys(250, index -> new TestKey("video:" + index, 2_000_000 + index));
    KeyspaceStats.LargestKeys largestKeys = aggregateKeys(1).largestKeys();
    assertThat(largestKeys.keys()).hasSize(100);
    assertThat(largestKeys.bytesFloor()).isEqualTo(2_000_149);
  }

  @Test
  void listsOnlyLargeHashTags() {
    addKeys(40_000, index -> new TestKey("pair:{" + index / 2 + "}:" + index % 2, 50));
    addKeys(3000, index -> new TestKey("order:{tenant7}:" + index, 50));
    addKeys(2, index -> new TestKey("file:{fat}:" + index, 200_000));
    Collections.shuffle(keys, new Random(1));
    KeyspaceStats.Tags tags = aggregateKeys(1).tags();
    assertThat(tags.tags()).extracting(KeyspaceStats.Tag::tag).containsExactly("fat", "tenant7");
    KeyspaceStats.Tag tenant = tags.tags().get(1);
    assertThat(tenant.slot()).isEqualTo(computeSlot("tenant7"));
    assertThat(3000L).isBetween(tenant.keys(), tenant.keys() + tenant.keysError());
    assertThat(tags.keysFloor()).isBetween(2L, 30L);
  }

  @Test
  void requestsExampleKeysForEveryShape() {
    addKeys(20_000, index -> new TestKey("session:" + index, 50));
    addKeys(2, index -> new TestKey("lock:" + index, 50));
    List<KeyspaceStats.Shape> shapes = aggregateKeys(1).shapes();
    assertThat(shapes)
        .extracting(KeyspaceStats.Shape::inspectedTypes)
        .containsExactly(Map.of("hash", 100), Map.of("string", 2));
    assertThat(shapes).extracting(KeyspaceStats.Shape::inspectedWithoutTtl).containsExactly(0, 2);
  }

  @Test
  void samplesUniformlyWithoutNames() {
    addKeys(15_000, index -> new TestKey("session:" + index, 50));
    addKeys(50, index -> new TestKey(0, "order:{tenant7}:" + index, 70, 100, null));
    KeyspaceStats keyspace = aggregateKeys(20);
    List<KeySample.Entry> sample = keyspace.sample().entries();
    assertThat(sample).hasSizeBetween(1000, 2000);
    assertThat(sample.stream().mapToDouble(KeySample.Entry::weight).sum())
        .isCloseTo(20_000, within(1.0));
    List<KeySample.Entry> orders = sample.stream().filter(entry -> entry.tag() == 0).toList();
    assertThat(orders.stream().mapToDouble(KeySample.Entry::weight).sum())
        .isCloseTo(5000, within(300.0));
    assertThat(orders)
        .allMatch(entry -> keyspace.shapes().get(entry.shape()).shape().startsWith("order"));
    assertThat(keyspace.toString()).doesNotContainPattern("session:\\d");
  }

  @Property(seed = "10", tries = 5)
  void resultIsIndependentOfKeyOrder(@ForAll long seed) {
    keys.clear();
    addKeys(
        4000,
        index ->
            new TestKey(
                index % 3,
                "user:{" + index % 30 + "}:" + index,
                4000 + index % 7 * 90_000,
                1,
                null));
    KeyspaceStats inOrder = aggregateKeys(50);
    Collections.shuffle(keys, new Random(seed));
    assertThat(aggregateKeys(50)).isEqualTo(inOrder);
  }

  @Test
  void sampleIntervalsHave95PercentCoverage() {
    Random random = new Random(2);
    addKeys(
        20_000,
        index ->
            new TestKey(
                index % 4 == 0 ? "a:{t}:" + index : "b:" + index, 100 + random.nextInt(900)));
    List<TestKey> population = new ArrayList<>(keys);
    long bytes =
        population.stream()
            .filter(key -> key.name().startsWith("a"))
            .mapToLong(TestKey::bytes)
            .sum();
    int[] covered = new int[4];
    for (int run = 0; run < 300; run++) {
      Collections.shuffle(population, random);
      keys.clear();
      population
          .subList(0, 500)
          .forEach(key -> keys.add(new TestKey(0, key.name(), key.bytes(), 40, null)));
      KeyspaceStats keyspace = aggregateKeys(DeploymentLayout.Kind.STANDALONE, 200);
      KeyspaceStats.Shape shape = keyspace.shapes().get(1);
      KeyspaceStats.Tag tag = keyspace.tags().tags().get(0);
      covered[0] += Math.abs(shape.keys() - 5000) <= shape.keysError() ? 1 : 0;
      covered[1] += Math.abs(shape.bytes() - bytes) <= shape.bytesError() ? 1 : 0;
      covered[2] += Math.abs(tag.keys() - 5000) <= tag.keysError() ? 1 : 0;
      covered[3] += Math.abs(tag.bytes() - bytes) <= tag.bytesError() ? 1 : 0;
    }
    assertThat(IntStream.of(covered))
        .allMatch(coveredRuns -> coveredRuns >= 273 && coveredRuns <= 296);
  }

  private void addKeys(int count, IntFunction<TestKey> key) {
    IntStream.range(0, count).mapToObj(key).forEach(keys::add);
  }

  private KeyspaceStats aggregateKeys(int primaryCount) {
    return aggregateKeys(DeploymentLayout.Kind.CLUSTER, primaryCount);
  }

  /** Sessions are hashes that expire; all else is a string that does not. */
  private KeyspaceStats aggregateKeys(DeploymentLayout.Kind kind, int primaryCount) {
    KeyspaceAggregator aggregator =
        new KeyspaceAggregator(
            kind,
            primaryCount,
            List.of(),
            PlacementHashes.of(new DeploymentLayout(kind, null)),
            List.of());
    for (TestKey key : keys) {
      byte[] line = ("{}" + key.name() + "}").getBytes(UTF_8);
      boolean misplaced = key.name().startsWith("stray");
      aggregator.accept(
          new KeyRecord()
              .reset(key.database(), line, 2, line.length - 3, key.bytes())
              .setWeight(key.weight())
              .setMisplaced(misplaced)
              .setDetail(key.detail()));
    }
    KeyspaceAggregator.PendingResult pendingResult = aggregator.close(List.of());
    for (KeyDetailRequest example : pendingResult.getExampleKeys()) {
      boolean session = new String(example.getKey(), UTF_8).startsWith("session");
      example.setDetail(new KeyDetail(session ? "hash" : "string", 0, null, session ? 9L : null));
    }
    return pendingResult.build(KeyspaceStats.Coverage.FULL, true, 0, 0, true, List.of());
  }

  private static int computeSlot(String key) {
    return HashSlots.of(key.getBytes(UTF_8));
  }
}
