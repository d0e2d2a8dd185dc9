package dev.skewscope.collectors.aggregate.traffic;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandId;
import dev.skewscope.model.redis.KeyAccessType;
import dev.skewscope.model.redis.KeyId;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrafficAggregatorTest {
  private static final SamplingPeriod ONE_SECOND = new SamplingPeriod(1, 25, 0);
  private static final CommandId GET = CommandId.of(1, "GET");
  private static final CommandId HGETALL = CommandId.of(2, "HGETALL");
  private static final CommandId SET = CommandId.of(3, "SET");

  private final Random random = new Random(7);
  private final CommandEvent event = new CommandEvent();
  private TrafficAggregator aggregator = TrafficAggregator.ofNode(3, true, List.of());

  @ParameterizedTest
  @ValueSource(ints = {3, 200})
  void retainsRarelyReadKeyUntilSizeIsKnown(int nodeCount) {
    aggregator = TrafficAggregator.ofNode(nodeCount, true, List.of());
    for (int index = 0; index < 50_000; index++) {
      addEvent(
          GET,
          index % 1000 == 0 ? "catalog" : index % 1000 == 500 ? "flag" : generateSessionKey(),
          KeyAccessType.READ_VALUE,
          0);
    }
    KeyId catalog = new KeyId(0, "catalog");
    KeyId flag = new KeyId(0, "flag");
    assertThat(aggregator.selectKeysToInspect(ONE_SECOND)).containsExactlyInAnyOrder(catalog, flag);
    TrafficStats traffic =
        aggregator.finish(
            ONE_SECOND,
            new KnownKeySizes(
                Map.of(),
                Map.of(catalog, createStringDetail(5_000_000), flag, createStringDetail(2))));
    assertThat(traffic.keys().keys())
        .extracting(key -> key.key().name(), TrafficStats.Key::wholeReads, TrafficStats.Key::detail)
        .containsExactly(tuple("catalog", 50L, createStringDetail(5_000_000)));
  }

  @Test
  void retainsSingleFullReadOfBigKeyUnderEviction() {
    addEvent(HGETALL, "cart", KeyAccessType.READ_COLLECTION, 0);
    addEvent(SET, "upload", KeyAccessType.WRITE, 2_000_000);
    for (int index = 0; index < 100_000; index++) {
      addEvent(GET, generateSessionKey(), KeyAccessType.READ_VALUE, 0);
    }
    addEvent(SET, "upload", KeyAccessType.WRITE, 2_000_000);
    addEvent(SET, "upload", KeyAccessType.WRITE, 2_000_000);
    KeyDetail bigKey = new KeyDetail("hash", 90_000_000, 1_000_000L, null);
    TrafficStats traffic =
        aggregator.finish(
            ONE_SECOND, new KnownKeySizes(Map.of(new KeyId(0, "cart"), bigKey), Map.of()));
    assertThat(traffic.keys().keys())
        .extracting(key -> key.key().name(), TrafficStats.Key::getAccessCount)
        .containsExactly(tuple("upload", 3L), tuple("cart", 1L));
    assertThat(traffic.riskyCalls())
        .extracting(
            TrafficStats.BlockingCall::command,
            riskyCall -> riskyCall.key().name(),
            TrafficStats.BlockingCall::client)
        .containsExactly(tuple("HGETALL", "cart", "10.0.0.1"));
  }

  @Test
  void disclosesNoKeyOrTagWithAverageAccessCount() {
    List<String> sessions =
        random.longs(100).mapToObj(id -> "session:{%016x}".formatted(id)).toList();
    for (int index = 0; index < 20_000; index++) {
      addEvent(
          GET,
          index % 10 == 0 ? "{config}:main" : sessions.get(random.nextInt(100)),
          KeyAccessType.READ_VALUE,
          0);
    }
    TrafficStats traffic = aggregator.finish(ONE_SECOND, KnownKeySizes.UNKNOWN);
    assertThat(traffic.keys().keys())
        .extracting(key -> key.key().name())
        .containsExactly("{config}:main");
    assertThat(traffic.tags().tags()).extracting(TrafficStats.Tag::tag).containsExactly("config");
    assertThat(traffic.keys().countFloor()).isBetween(180L, 250L);
    assertThat(traffic.shapes().stream().mapToLong(TrafficStats.Shape::getAccessCount).sum())
        .isEqualTo(20_000);
    assertThat(sessions).noneMatch(name -> traffic.toString().contains(name.substring(9, 25)));
  }

  @Test
  void disclosesNoKeyOfNearlyIdleNode() {
    for (int index = 0; index < 30; index++) {
      addEvent(GET, "session:9f8e7d6c5b4a39281706f5e4d3c2b1a0", KeyAccessType.READ_VALUE, 0);
    }
    assertThat(aggregator.finish(new SamplingPeriod(8, 40, 0), KnownKeySizes.UNKNOWN).toString())
        .doesNotContain("9f8e7d");
  }

  @Test
  void finishesWithoutEvents() {
    TrafficStats traffic = aggregator.finish(new SamplingPeriod(0, 0, 0), KnownKeySizes.UNKNOWN);
    assertThat(traffic.commands()).isZero();
    assertThat(traffic.keys().keys()).isEmpty();
    assertThat(traffic.keys().countFloor()).isZero();
  }

  private String generateSessionKey() {
    return "session:" + Long.toHexString(random.nextLong() | Long.MIN_VALUE);
  }

  private static KeyDetail createStringDetail(long length) {
    return new KeyDetail("string", length + 50, length, null);
  }

  private void addEvent(CommandId command, String key, KeyAccessType access, long valueBytes) {
    byte[] origin = "10.0.0.1:4000".getBytes(UTF_8);
    byte[] name = key.getBytes(UTF_8);
    event.setOrigin(origin, 0, origin.length, origin.length - 5);
    event.setCommand(command, 3 + name.length + valueBytes, name);
    event.addKey(0, name.length, 3, access);
    aggregator.accept(event);
  }
}
