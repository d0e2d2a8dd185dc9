package dev.skewscope.cli.bench;

import static dev.skewscope.collectors.testing.TestClient.command;

import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Keys for the benchmarks, each a function of its number. */
final class BenchData {
  private BenchData() {}

  /** Short strings under five key patterns. */
  static Stream<List<Object>> generateStrings(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(index ->
            command(
                "SET",
                getKeyName(index),
                "v".repeat(8 + new SplittableRandom(index).nextInt(120))));
  }

  /** All five core types, a third with a TTL on the strings, and a long tail of sizes. */
  static Stream<List<Object>> generateMixedTypes(int count) {
    return IntStream.range(0, count)
        .mapToObj(sequence -> {
          SplittableRandom random = new SplittableRandom(sequence);
          int size = (int) Math.min(2000, Math.pow(1 - random.nextDouble(), -0.55) * 2);
          return switch (random.nextInt(10)) {
            case 0, 1 ->
                createCollectionCommand(
                    "HSET", sequence, size, index -> Stream.of("field" + index, "value" + index));
            case 2 ->
                createCollectionCommand(
                    "RPUSH", sequence, size, index -> Stream.of("item" + index));
            case 3 ->
                createCollectionCommand(
                    "SADD", sequence, size, index -> Stream.of("member" + index));
            case 4 ->
                createCollectionCommand(
                    "ZADD", sequence, size, index -> Stream.of(index, "member" + index));
            case 5, 6 -> command("SET", getKeyName(sequence), "v".repeat(size * 40), "EX", 86_400);
            default -> command("SET", getKeyName(sequence), "v".repeat(size * 20));
          };
        });
  }

  static String getKeyName(int index) {
    SplittableRandom random = new SplittableRandom(~index);
    return switch (index % 5) {
      case 0 -> "sess:" + new UUID(random.nextLong(), random.nextLong());
      case 1 -> "account:" + index + ":settings";
      case 2 -> "cache/v2/item/" + Long.toHexString(random.nextLong());
      case 3 -> "basket:{" + index / 20 + "}:" + index;
      default -> "stats.2026-03-" + (10 + index % 19) + "." + index;
    };
  }

  private static List<Object> createCollectionCommand(
      String commandName, int index, int size, IntFunction<Stream<Object>> element) {
    return Stream.concat(
            Stream.of(commandName, getKeyName(index)),
            IntStream.range(0, size).boxed().flatMap(element::apply))
        .toList();
  }
}
