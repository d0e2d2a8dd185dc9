package dev.skewscope.collectors.testing;

import static dev.skewscope.collectors.testing.TestClient.command;

import dev.skewscope.model.redis.HashSlots;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Servers, and which of them owned each slot when they started.
 *
 * @param replicas in the order of their primaries
 */
public record TestDeployment(
    List<TestServer> primaries, List<TestServer> replicas, List<TestServer> slotOwners) {
  private static final int CHUNK_SIZE = 10_000;

  /** A deployment in which {@code node} owns every slot. */
  public static TestDeployment of(TestServer node) {
    return new TestDeployment(List.of(node), List.of(), Collections.nCopies(HashSlots.COUNT, node));
  }

  public TestServer getPrimary(int index) {
    return primaries.get(index);
  }

  /** Primaries, then replicas. */
  public List<TestServer> getNodes() {
    return Stream.concat(primaries.stream(), replicas.stream()).toList();
  }

  public String getUri() {
    return getPrimary(0).getUri();
  }

  public TestServer findOwner(Object key) {
    return slotOwners.get(HashSlots.of(TestClient.toBytes(key)));
  }

  /** Runs one command on the owner of its first argument. */
  public Object call(Object... arguments) {
    return findOwner(arguments[1]).call(arguments);
  }

  /** Runs each command on the owner of its first argument, in constant memory. */
  public void load(Stream<List<Object>> commands) {
    for (Iterator<List<Object>> iterator = commands.iterator(); iterator.hasNext(); ) {
      List<List<Object>> chunk = new ArrayList<>();
      while (chunk.size() < CHUNK_SIZE && iterator.hasNext()) {
        chunk.add(iterator.next());
      }
      primaries.forEach(node -> node.load(filterCommandsFor(node, chunk)));
    }
  }

  /**
   * Evenly spread keys: 40% {@code session:*} strings with a TTL, 30% {@code cache:product:*}
   * strings and 30% {@code user:*:profile} hashes. Returns a read command for each.
   */
  public List<List<Object>> populate(long seed, int count) {
    Random random = new Random(seed);
    List<List<Object>> reads = new ArrayList<>();
    load(
        IntStream.range(0, count)
            .mapToObj(index -> {
              List<Object> write = createWriteCommand(index, random);
              Object key = write.get(1);
              reads.add(
                  write.get(0).equals("SET") ? command("GET", key) : command("HGET", key, "name"));
              return write;
            }));
    return reads;
  }

  /** Adds {@code fieldCount} fields to a hash, and returns the node that owns it. */
  public TestServer createBigHash(Object key, int fieldCount, int valueBytes) {
    String value = "v".repeat(valueBytes);
    load(
        IntStream.range(0, fieldCount)
            .mapToObj(index -> command("HSET", key, "field:" + index, value)));
    return findOwner(key);
  }

  Stream<List<Object>> filterCommandsFor(TestServer node, List<List<Object>> commands) {
    return commands.stream()
        .filter(
            command -> (command.size() < 2 ? getPrimary(0) : findOwner(command.get(1))) == node);
  }

  private static List<Object> createWriteCommand(int index, Random random) {
    if (index % 10 < 4) {
      byte[] id = new byte[16];
      random.nextBytes(id);
      String key = "session:" + HexFormat.of().formatHex(id);
      return command("SET", key, "s".repeat(random.nextInt(150, 800)), "EX", 86_400);
    }
    if (index % 10 < 7) {
      return command("SET", "cache:product:" + index, "p".repeat(random.nextInt(300, 1500)));
    }
    String bio = "b".repeat(random.nextInt(8, 56));
    return command("HSET", "user:" + index + ":profile", "name", "name" + index, "bio", bio);
  }
}
