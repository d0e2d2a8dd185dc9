package dev.skewscope.cli.option;

import dev.skewscope.collectors.live.topology.TargetUri;
import dev.skewscope.collectors.resp.Address;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.sharding.EvenSlotAllocator;
import dev.skewscope.model.sharding.Placement;
import dev.skewscope.model.sharding.SchemeOverrides;
import dev.skewscope.model.sharding.ShardingAlgorithm;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.reports.config.CodisFile;
import dev.skewscope.reports.config.TwemproxyFile;
import dev.skewscope.reports.config.TwemproxyPool;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Options that describe how a proxy or a client shards keys across standalone servers. */
final class PlacementOptions {
  @Option(
      names = "--twemproxy",
      paramLabel = "FILE",
      description = "Take the shards, placement and password from this nutcracker.yml.")
  private @Nullable Path twemproxy;

  @Option(names = "--pool", paramLabel = "NAME", description = "The pool in the --twemproxy file.")
  private @Nullable String pool;

  @Option(
      names = "--twemproxy-on-arm",
      description = "The proxy runs on ARM Linux, where it hashes non-ASCII keys differently.")
  private boolean onArm;

  @Option(
      names = "--codis",
      paramLabel = "FILE",
      description = "Take the shards and slots from the output of codis-admin --slots-status.")
  private @Nullable Path codis;

  @Option(
      names = "--scheme",
      paramLabel = "NAME",
      description =
          "How keys are placed on the targets, in their order: modulo, modula, ketama, slots,"
              + " codis, cluster, ranges, jedis, jedis-md5, redis-rb, redis-rb5, redis-rb4,"
              + " predis, predis-ketama or go-redis.")
  private @Nullable String algorithmName;

  @Option(
      names = "--hash",
      paramLabel = "NAME",
      description = "The scheme's hash function, by twemproxy's name.")
  private @Nullable String hash;

  @Option(
      names = "--hash-tag",
      paramLabel = "XY",
      description = "The hash tag delimiters, such as {}, or none.")
  private @Nullable String hashTag;

  @Option(
      names = "--vnodes",
      paramLabel = "N",
      description = "Virtual nodes for each shard of a ring.")
  private @Nullable Integer virtualNodes;

  @Option(
      names = "--slots",
      paramLabel = "N",
      description = "The slot count, split into one range per shard.")
  private @Nullable Integer slotCount;

  @Option(
      names = "--ranges",
      paramLabel = "KEY",
      split = ",",
      description = "The first key of each shard after the first.")
  private List<String> boundaries = new ArrayList<>();

  @Option(
      names = "--ring-name",
      paramLabel = "ADDRESS=NAME",
      description = "A shard's name on the ring, in place of its default name.")
  private Map<String, String> ringNames = new LinkedHashMap<>();

  @Option(
      names = "--weight",
      paramLabel = "ADDRESS=N",
      description = "A primary's relative weight, in a cluster too. Default: 1.")
  private Map<String, Integer> weights = new LinkedHashMap<>();

  /**
   * The resolved sharding options.
   *
   * @param servers addresses to audit that came from a file; empty if the user gave targets
   * @param weights by address; the default is 1
   * @param password the password that the proxy uses for its shards
   */
  record ShardingConfig(
      List<String> servers,
      @Nullable ShardingScheme scheme,
      Map<String, Integer> weights,
      @Nullable String password) {
    @Override
    public String toString() {
      return servers.toString();
    }
  }

  /** {@code targets} are in the client's order. {@code tls} is whether an option requests TLS. */
  ShardingConfig resolve(List<TargetUri> targets, boolean tls) {
    var overrides = new SchemeOverrides(hash, hashTag, virtualNodes, slotCount, boundaries);
    rejectIf(
        Stream.of(twemproxy, codis, algorithmName).filter(Objects::nonNull).count() > 1,
        "Give only one of --twemproxy, --codis and --scheme.");
    rejectIf(
        twemproxy == null && (pool != null || onArm),
        "--pool and --twemproxy-on-arm need --twemproxy FILE.");
    rejectIf(
        algorithmName == null
            && (!overrides.equals(SchemeOverrides.DEFAULTS) || !ringNames.isEmpty()),
        "--hash, --hash-tag, --vnodes, --slots, --ranges and --ring-name need --scheme NAME.");
    rejectIf(
        weights.values().stream().anyMatch(weight -> weight < 1), "A --weight must be at least 1.");
    rejectIf(
        (twemproxy != null || codis != null) && !targets.isEmpty(),
        "The file names the shards, so omit the targets.");
    if (twemproxy != null) {
      rejectIf(!weights.isEmpty(), "The pool has its own weights, so omit --weight.");
      TwemproxyPool twemproxyPool = TwemproxyFile.read(twemproxy, pool, onArm);
      Map<String, Integer> totalWeights = new HashMap<>();
      twemproxyPool
          .scheme()
          .shards()
          .forEach(shard -> totalWeights.merge(shard.address(), shard.weight(), Integer::sum));
      return new ShardingConfig(
          twemproxyPool.scheme().getAddresses(),
          validateScheme(twemproxyPool.scheme()),
          totalWeights,
          twemproxyPool.password());
    } else if (codis != null) {
      ShardingScheme scheme = CodisFile.read(codis);
      return new ShardingConfig(scheme.getAddresses(), validateScheme(scheme), weights, null);
    }
    ShardingScheme scheme =
        algorithmName == null
            ? null
            : createScheme(ShardingAlgorithm.fromName(algorithmName), overrides, targets, tls);
    return new ShardingConfig(List.of(), scheme, weights, null);
  }

  /** Resolves the options for RDB files, whose shards have the names {@code shardNames}. */
  ShardingConfig resolveForFiles(List<String> shardNames) {
    rejectIf(
        twemproxy != null || codis != null,
        "--twemproxy and --codis name servers. For RDB files, give --scheme.");
    if (algorithmName != null) {
      ShardingAlgorithm.Family family = ShardingAlgorithm.fromName(algorithmName).getFamily();
      rejectIf(
          (family == ShardingAlgorithm.Family.RING || family == ShardingAlgorithm.Family.RENDEZVOUS)
              && !ringNames.keySet().containsAll(shardNames),
          "The ring hashes the servers' names. Give --ring-name FILE=NAME for each RDB file.");
    }
    return resolve(
        shardNames.stream().map(name -> TargetUri.of(Address.ofSocket(name))).toList(), false);
  }

  private ShardingScheme createScheme(
      ShardingAlgorithm algorithm,
      SchemeOverrides overrides,
      List<TargetUri> targets,
      boolean tls) {
    rejectIf(targets.isEmpty(), "--scheme needs its shards as targets, in the client's order.");
    rejectIf(
        targets.stream().map(TargetUri::address).distinct().count() < targets.size(),
        "A shard is among the targets twice.");
    rejectIf(
        algorithm == ShardingAlgorithm.GO_REDIS && ringNames.size() < targets.size(),
        "go-redis hashes the keys of RingOptions.Addrs. Give --ring-name ADDRESS=NAME for each shard.");
    overrides.validateFor(List.of(algorithm));
    List<ShardingScheme.Shard> shards = new ArrayList<>();
    for (TargetUri target : targets) {
      String address = target.address().toString();
      String derivedName =
          algorithm.deriveRingName(address, tls || target.tls(), target.database());
      shards.add(
          new ShardingScheme.Shard(
              KeyEscaping.toPrintable(ringNames.getOrDefault(address, derivedName)),
              address,
              weights.getOrDefault(address, 1)));
    }
    ShardingScheme scheme = overrides.applyTo(algorithm.createScheme(shards));
    return validateScheme(
        algorithm.getFamily() == ShardingAlgorithm.Family.SLOTS
            ? EvenSlotAllocator.allocateSlots(scheme)
            : scheme);
  }

  /** Validates {@code scheme} before the collection starts. */
  private ShardingScheme validateScheme(ShardingScheme scheme) {
    List<String> addresses = Placement.of(scheme).getAddresses();
    for (String address :
        Stream.concat(ringNames.keySet().stream(), weights.keySet().stream()).toList()) {
      rejectIf(
          !addresses.contains(address),
          "%s is not one of the shards: %s."
              .formatted(KeyEscaping.toPrintable(address), String.join(", ", addresses)));
    }
    return scheme;
  }

  private static void rejectIf(boolean isInvalid, String message) {
    if (isInvalid) {
      throw new BadInputException(message);
    }
  }

  /** The proxy configuration that lists the servers, as {@code FILE} or {@code FILE#POOL}. */
  Optional<String> getConfigurationName() {
    return Optional.ofNullable(twemproxy == null ? codis : twemproxy)
        .map(file -> file + (pool == null ? "" : "#" + pool));
  }
}
