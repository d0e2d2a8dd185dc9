package dev.skewscope.model.sharding;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.ShardingScheme;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class PlacementTest {
  /**
   * The Jedis values are from Jedis 3.10 itself; the others from a model of each project's source.
   */
  @ParameterizedTest
  @CsvSource({
    "JEDIS,false,1110222202122112221121122211212221001112",
    "JEDIS,true,1222112200200101111210021222122002222210",
    "REDIS_RB,true,0102201110020000022102000111110011122011",
    "REDIS_RB4,true,2101221011212202121120210202102001120011",
    "PREDIS,true,2110221121211122112120020200202002120021",
    "GO_REDIS,true,0221211112122001001001100022012000101121",
    "CODIS,true,2220222202222022220222202222022220222202",
    "MODULO,true,2221202202211120112222221222002222120021"
  })
  void matchesClientLibraryPlacement(ShardingAlgorithm algorithm, boolean named, String expected) {
    Placement placement = createThreeShardPlacement(algorithm, named);
    StringBuilder nodes = new StringBuilder();
    for (int index = 0; index < 8; index++) {
      for (String template : List.of("user:#", "{#}:a", "a:{#}", "{}#}b", "é#")) {
        nodes.append(placement.findNodeByKey(template.replace("#", "" + index).getBytes(UTF_8)));
      }
    }
    assertThat(nodes).hasToString(expected);
  }

  @ParameterizedTest
  @EnumSource(names = "RANGES", mode = EnumSource.Mode.EXCLUDE)
  void hashSharesMatchObservedDistribution(ShardingAlgorithm algorithm) {
    Placement placement = createThreeShardPlacement(algorithm, true);
    double[] observedShares = new double[3];
    for (long index = 0; index < 50_000; index++) {
      observedShares[
              placement.findNodeByKey(
                  Long.toHexString(index * 0x9E3779B97F4A7C15L).getBytes(UTF_8))] +=
          2e-5;
    }
    assertThat(observedShares).containsExactly(placement.computeHashShares(), within(0.01));
  }

  @ParameterizedTest
  @CsvSource({
    "REDIS_RB,0,redis://a:1",
    "REDIS_RB,2,redis://a:1/2",
    "REDIS_RB5,0,redis://a:1/0",
    "PREDIS,2,a:1"
  })
  void derivesDefaultRingName(ShardingAlgorithm algorithm, int database, String expected) {
    assertThat(algorithm.deriveRingName("a:1", false, database)).isEqualTo(expected);
  }

  @Test
  void acceptsKeyPlacedByTwemproxyOnArm() {
    Placement x86 = createThreeShardPlacement(ShardingAlgorithm.KETAMA, true);
    ShardingScheme scheme = x86.getScheme();
    Placement arm =
        Placement.of(
            new ShardingScheme(
                scheme.distribution(),
                scheme.hash() + KeyHash.ARM_SUFFIX,
                scheme.hashTag(),
                scheme.points(),
                scheme.database(),
                scheme.shards()));
    List<byte[]> keys =
        IntStream.range(0, 100).mapToObj(index -> (index + ":é:" + index).getBytes(UTF_8)).toList();
    assertThat(keys).anyMatch(key -> arm.findNodeByKey(key) != x86.findNodeByKey(key));
    for (byte[] key : keys) {
      for (int node = 0; node < 3; node++) {
        assertThat(x86.isMisplaced(node, 0, key, 0, key.length))
            .isEqualTo(node != x86.findNodeByKey(key) && node != arm.findNodeByKey(key));
      }
    }
  }

  @Property(seed = "1", tries = 200)
  void sliceHashEqualsKeyHash(@ForAll byte[] key) {
    byte[] padded = new byte[key.length + 9];
    Arrays.fill(padded, (byte) '}');
    System.arraycopy(key, 0, padded, 3, key.length);
    for (String name : KeyHash.TWEMPROXY_HASH_NAMES) {
      KeyHash hash = KeyHash.fromName(name);
      assertThat(hash.hashKey(HashTagSyntax.CLUSTER, padded, 3, key.length))
          .isEqualTo(hash.hashKey(HashTagSyntax.CLUSTER, key, 0, key.length));
    }
  }

  @Test
  void armFnvMatchesReferenceAlgorithm() {
    byte[] key = {(byte) 0xFF};
    assertThat(KeyHash.fromName("fnv1a_32-arm").function().hashKey(key, 0, 1))
        .isEqualTo(((0x811C9DC5L ^ 0xFF) * 0x01000193L) & 0xFFFFFFFFL)
        .isNotEqualTo(KeyHash.fromName("fnv1a_32").function().hashKey(key, 0, 1));
  }

  @Test
  void packsTwoHashesPerKeyAndThreePerTaggedKey() {
    PlacementHashes hashes =
        PlacementHashes.of(new DeploymentLayout(DeploymentLayout.Kind.CLUSTER, null));
    assertThat(hashes.pack("user:1".getBytes(UTF_8), 0, 6)).matches("2a1a[0-9a-f]{4}");
    assertThat(hashes.pack("{user:1}:a".getBytes(UTF_8), 0, 10)).matches("2a1a[0-9a-f]{8}");
  }

  private static Placement createThreeShardPlacement(ShardingAlgorithm algorithm, boolean named) {
    List<ShardingScheme.Shard> shards =
        IntStream.range(0, 3)
            .mapToObj(index ->
                new ShardingScheme.Shard(
                    named ? "s" + index : "host:" + index, "host:" + index, index + 1))
            .toList();
    ShardingScheme scheme =
        new SchemeOverrides(null, "{}", null, null, List.of())
            .applyTo(algorithm.createScheme(shards));
    return Placement.of(
        algorithm.getFamily() == ShardingAlgorithm.Family.SLOTS
            ? EvenSlotAllocator.allocateSlots(scheme)
            : scheme);
  }
}
