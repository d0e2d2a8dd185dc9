package dev.skewscope.model.sharding;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.sharding.ShardingAlgorithm.Family;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Command-line overrides for a sharding scheme. A null component leaves the scheme's value
 * unchanged.
 *
 * @param hashTag two characters, or {@link #NO_TAGS}
 * @param boundaries the first key of each range after the first
 */
public record SchemeOverrides(
    @Nullable String hash,
    @Nullable String hashTag,
    @Nullable Integer virtualNodes,
    @Nullable Integer slots,
    List<String> boundaries) {
  public static final String NO_TAGS = "none";
  public static final SchemeOverrides DEFAULTS =
      new SchemeOverrides(null, null, null, null, List.of());

  /** Rejects invalid overrides, and those that apply to none of {@code algorithms}. */
  public void validateFor(List<ShardingAlgorithm> algorithms) {
    List<Family> families = algorithms.stream().map(ShardingAlgorithm::getFamily).toList();
    require(
        hash == null || algorithms.stream().anyMatch(ShardingAlgorithm::hasConfigurableHash),
        "--hash applies to the schemes ketama, modulo, modula and slots.");
    require(
        hashTag == null || families.stream().anyMatch(family -> family != Family.RANGES),
        "Key ranges have no hash tags.");
    require(
        virtualNodes == null || families.contains(Family.RING),
        "--vnodes applies to a ring, such as --scheme ketama.");
    require(
        slots == null || algorithms.contains(ShardingAlgorithm.SLOTS),
        "--slots applies to --scheme slots.");
    require(
        boundaries.isEmpty() != families.contains(Family.RANGES),
        "Key ranges need both --scheme ranges and their boundaries, such as --ranges g,n,t.");
    require(virtualNodes == null || virtualNodes >= 4, "--vnodes must be at least 4.");
    require(slots == null || slots >= 1, "--slots must be at least 1.");
    byte[] previous = {};
    for (byte[] boundary : boundaries.stream().map(KeyEscaping::unescape).toList()) {
      require(
          Arrays.compareUnsigned(previous, boundary) < 0,
          "--ranges must be in ascending byte order, but '%s' follows '%s'."
              .formatted(KeyEscaping.escape(boundary), KeyEscaping.escape(previous)));
      previous = boundary;
    }
  }

  /** Returns {@code scheme} with the applicable overrides. Does not allocate its slots. */
  public ShardingScheme applyTo(ShardingScheme scheme) {
    ShardingAlgorithm algorithm = ShardingAlgorithm.of(scheme);
    Integer pointCount =
        algorithm.getFamily() == Family.RING
            ? virtualNodes
            : algorithm == ShardingAlgorithm.SLOTS ? slots : null;
    if (pointCount != null && pointCount > Placement.MAX_POINTS) {
      throw Placement.createTooManyPointsException();
    }
    String delimiters = hashTag == null ? scheme.hashTag() : hashTag;
    return new ShardingScheme(
        scheme.distribution(),
        hash != null && algorithm.hasConfigurableHash() ? hash : scheme.hash(),
        NO_TAGS.equals(delimiters) || algorithm == ShardingAlgorithm.RANGES ? null : delimiters,
        Objects.requireNonNullElse(pointCount, scheme.points()),
        scheme.database(),
        algorithm == ShardingAlgorithm.RANGES && !boundaries.isEmpty()
            ? assignKeyRanges(scheme.shards())
            : scheme.shards());
  }

  private List<ShardingScheme.Shard> assignKeyRanges(List<ShardingScheme.Shard> shards) {
    require(
        shards.size() == boundaries.size() + 1,
        "--ranges makes %s, but there are %s. Give the first key of each shard after the first."
            .formatted(
                UnitFormat.formatCount(boundaries.size() + 1, "range"),
                UnitFormat.formatCount(shards.size(), "shard")));
    return IntStream.range(0, shards.size())
        .mapToObj(index ->
            new ShardingScheme.Shard(
                shards.get(index).name(),
                shards.get(index).address(),
                shards.get(index).weight(),
                List.of(),
                index == 0 ? "" : boundaries.get(index - 1)))
        .toList();
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new BadInputException(message);
    }
  }
}
