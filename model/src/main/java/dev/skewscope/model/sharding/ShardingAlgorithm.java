package dev.skewscope.model.sharding;

import static java.util.stream.Collectors.joining;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.sharding.HashTagSyntax.Style;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.Labelled;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sharding algorithms, each with the defaults of the software that implements it. */
public enum ShardingAlgorithm implements Labelled {
  CLUSTER(Family.SLOTS, "crc16", Style.FIRST, "{}", HashSlots.COUNT),
  CODIS(Family.SLOTS, "crc32a", Style.EVEN_IF_EMPTY, "{}", 1024),
  /** Presharding with any number of slots. */
  SLOTS(Family.SLOTS, "crc32a", Style.FIRST, null, 1024),
  /** Modulo over the shards in their listed order. */
  MODULO(Family.MODULO, "crc32a", Style.FIRST, null, 0),
  /** Twemproxy's modulo, over the shards in the order of their names. */
  MODULA(Family.MODULO, "fnv1a_64", Style.FIRST, null, 0),
  KETAMA(Family.RING, "fnv1a_64", Style.FIRST, null, 160),
  JEDIS(Family.RING, "murmur64a", Style.PATTERN, null, 160),
  JEDIS_MD5(Family.RING, "md5", Style.PATTERN, null, 160),
  /** redis-rb 5 and later, with redis-client 0.21 or later. */
  REDIS_RB(Family.RING, "crc32a", Style.LEADING, "{}", 160),
  /** redis-rb 5 with an earlier redis-client, whose node names always end in the database. */
  REDIS_RB5(Family.RING, "crc32a", Style.LEADING, "{}", 160),
  REDIS_RB4(Family.RING, "crc32a", Style.LEADING, "{}", 160),
  PREDIS(Family.RING, "crc32a", Style.FIRST, "{}", 128),
  PREDIS_KETAMA(Family.RING, "md5", Style.FIRST, "{}", 160),
  GO_REDIS(Family.RENDEZVOUS, "xxhash64", Style.FIRST, "{}", 0),
  RANGES(Family.RANGES, "crc32a", Style.NONE, null, 0);

  public enum Family {
    SLOTS,
    MODULO,
    RING,
    RENDEZVOUS,
    RANGES
  }

  private final Family family;
  private final String hash;
  private final Style tagStyle;
  private final @Nullable String hashTag;
  private final int pointCount;

  ShardingAlgorithm(
      Family family, String hash, Style tagStyle, @Nullable String hashTag, int pointCount) {
    this.family = family;
    this.hash = hash;
    this.tagStyle = tagStyle;
    this.hashTag = hashTag;
    this.pointCount = pointCount;
  }

  public static ShardingAlgorithm fromName(String name) {
    return Stream.of(values())
        .filter(value -> value.getLabel().equalsIgnoreCase(name.strip()))
        .findFirst()
        .orElseThrow(() ->
            new BadInputException(
                "The scheme '%s' is not supported. Choose from %s."
                    .formatted(
                        KeyEscaping.toPrintable(name),
                        Stream.of(values()).map(Labelled::getLabel).collect(joining(", ")))));
  }

  public static ShardingAlgorithm of(ShardingScheme scheme) {
    return fromName(scheme.distribution());
  }

  public Family getFamily() {
    return family;
  }

  /** Whether the software lets the user choose the key hash function. */
  public boolean hasConfigurableHash() {
    return this == SLOTS || this == KETAMA || family == Family.MODULO;
  }

  /** Whether shards without an explicit name are identified by their index in the client's list. */
  public boolean namesShardsByIndex() {
    return this == JEDIS || this == JEDIS_MD5;
  }

  /** Returns the name that the client hashes for a shard that has no explicit name. */
  public String deriveRingName(String address, boolean tls, int database) {
    String url = (tls ? "rediss://" : "redis://") + address;
    return switch (this) {
      case REDIS_RB -> database == 0 ? url : url + "/" + database;
      case REDIS_RB4, REDIS_RB5 -> url + "/" + database;
      default -> address;
    };
  }

  /** Creates a scheme over {@code shards} with this algorithm's defaults. */
  public ShardingScheme createScheme(List<ShardingScheme.Shard> shards) {
    return new ShardingScheme(getLabel(), hash, hashTag, pointCount, null, shards);
  }

  HashTagSyntax createTagSyntax(@Nullable String delimiters) {
    return tagStyle == Style.NONE ? HashTagSyntax.NONE : HashTagSyntax.of(tagStyle, delimiters);
  }
}
