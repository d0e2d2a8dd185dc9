package dev.skewscope.model.sharding;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.model.snapshot.ShardingScheme;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.providers.ShardedConnectionProvider;
import redis.clients.jedis.util.Hashing;

/** Compares placements key for key with the real clients. No client opens a connection. */
class ClientLibrariesIT {
  private static final List<String> ADDRESSES =
      List.of("127.0.0.1:7001", "127.0.0.1:7002", "127.0.0.2:6379");
  private static final List<Integer> EQUAL_WEIGHTS = List.of(1, 1, 1);
  private static final List<String> KEYS = generateKeys();

  private static final String RUBY_SCRIPT =
      """
      require "redis"
      require "redis/distributed"
      client = Redis::Distributed.new(ARGV)
      STDIN.binmode.each_line(chomp: true) { |key| puts client.nodes.index(client.node_for(key)) }
      """;

  private static final String PHP_SCRIPT =
      """
      set_include_path(getenv("PREDIS_PATH") ?: get_include_path());
      require "Predis/Autoloader.php";
      Predis\\Autoloader::register();
      $ringClass = "Predis\\\\Cluster\\\\Distributor\\\\" . $argv[1];
      $strategy = new Predis\\Cluster\\PredisStrategy(new $ringClass());
      $cluster = new Predis\\Connection\\Aggregate\\PredisCluster($strategy);
      $factory = new Predis\\Connection\\Factory();
      $connections = array_map([$factory, "create"], array_slice($argv, 2));
      array_map([$cluster, "add"], $connections);
      while (($line = fgets(STDIN)) !== false) {
        echo array_search($cluster->getConnectionByKey(substr($line, 0, -1)), $connections, true), "\\n";
      }
      """;

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"redis://%s, false, 0", "rediss://%s/3, true, 3"})
  void matchesRedisRb4(String urlTemplate, boolean tls, int database) throws Exception {
    ProcessBuilder ruby = new ProcessBuilder("ruby", "-e", RUBY_SCRIPT);
    ruby.environment().put("RUBYLIB", System.getenv().getOrDefault("REDIS_RB_PATH", ""));
    ADDRESSES.forEach(address -> ruby.command().add(urlTemplate.formatted(address)));
    assertThat(placeKeys(ShardingAlgorithm.REDIS_RB4, EQUAL_WEIGHTS, tls, database))
        .isEqualTo(runClient(ruby));
  }

  @ParameterizedTest
  @CsvSource({"PREDIS, HashRing", "PREDIS_KETAMA, KetamaRing"})
  void matchesPredis(ShardingAlgorithm algorithm, String ringClass) throws Exception {
    List<Integer> weights = List.of(1, 2, 4);
    ProcessBuilder php = new ProcessBuilder("php", "-r", PHP_SCRIPT, ringClass);
    for (int index = 0; index < ADDRESSES.size(); index++) {
      php.command().add("tcp://" + ADDRESSES.get(index) + "?weight=" + weights.get(index));
    }
    assertThat(placeKeys(algorithm, weights, false, 0)).isEqualTo(runClient(php));
  }

  @ParameterizedTest
  @CsvSource({"JEDIS", "JEDIS_MD5"})
  @SuppressWarnings("deprecation")
  void matchesJedis(ShardingAlgorithm algorithm) {
    Hashing hashing = algorithm == ShardingAlgorithm.JEDIS ? Hashing.MURMUR_HASH : Hashing.MD5;
    List<HostAndPort> shards = ADDRESSES.stream().map(HostAndPort::from).toList();
    var config = DefaultJedisClientConfig.builder().build();
    try (var provider = new ShardedConnectionProvider(shards, config, hashing)) {
      assertThat(placeKeys(algorithm, EQUAL_WEIGHTS, false, 0))
          .isEqualTo(
              KEYS.stream()
                  .map(key -> shards.indexOf(provider.getNode(hashing.hash(key))))
                  .toList());
    }
  }

  private static List<Integer> placeKeys(
      ShardingAlgorithm algorithm, List<Integer> weights, boolean tls, int database) {
    List<ShardingScheme.Shard> shards =
        IntStream.range(0, ADDRESSES.size())
            .mapToObj(index ->
                new ShardingScheme.Shard(
                    algorithm.deriveRingName(ADDRESSES.get(index), tls, database),
                    ADDRESSES.get(index),
                    weights.get(index)))
            .toList();
    Placement placement = Placement.of(algorithm.createScheme(shards));
    return KEYS.stream().map(key -> placement.findNodeByKey(key.getBytes(UTF_8))).toList();
  }

  /** Runs a client that reads keys from stdin and prints each key's shard index. */
  private List<Integer> runClient(ProcessBuilder client) throws IOException, InterruptedException {
    Path keyFile = Files.write(directory.resolve("keys.txt"), KEYS);
    Process process =
        client
            .redirectInput(keyFile.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    List<Integer> shardIndexes = process.inputReader().lines().map(Integer::valueOf).toList();
    assertThat(process.waitFor()).isZero();
    return shardIndexes;
  }

  private static List<String> generateKeys() {
    List<String> templates =
        List.of("user:#", "{#}:a", "a:{#}", "{}#}b", "{{#}}", "}#{", "#{", "訂單:#", "é{é#}");
    Random random = new Random(1);
    return IntStream.range(0, 20_000)
        .mapToObj(index ->
            templates
                .get(index % templates.size())
                .replace("#", Long.toHexString(random.nextLong())))
        .toList();
  }
}
