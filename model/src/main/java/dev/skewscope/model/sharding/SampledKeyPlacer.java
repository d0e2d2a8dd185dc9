package dev.skewscope.model.sharding;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.text.KeyEscaping;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Places sampled keys from the bits that {@link PlacementHashes} stored. Missing bits are
 * pseudorandom, and equal for keys that share a hash tag.
 */
public final class SampledKeyPlacer {
  private static final Hasher64 RANDOM_BITS_HASHER = Hashing.komihash5_0();
  private static final int HEX_DIGITS = PlacementHashes.HEX_DIGITS;
  private static final int NO_PROJECTION = -1;

  private final Placement target;
  private final @Nullable Placement previous;
  private final boolean hasFullNames;
  private final List<HashProjection> projections;
  private final HashProjection targetProjection;
  private final ProjectionChoice untaggedChoice;
  private final ProjectionChoice taggedChoice;

  /**
   * The placement of one sampled key.
   *
   * @param previousNode its node under the previous placement, if the same bits determine that;
   *     else {@link Placement#NO_OWNER}
   * @param exact whether the node is independent of the random bits
   * @param fullyRandom whether every bit was random
   * @param randomGroup equal for keys that share random bits through their tag; 0 without a tag
   */
  public record SampledKeyPlacement(
      int node, int previousNode, boolean exact, boolean fullyRandom, long randomGroup) {}

  /**
   * The projection that places tagged or untagged keys, and whether the previous placement uses it
   * too.
   */
  private record ProjectionChoice(int projectionIndex, boolean sharedWithPrevious) {}

  /**
   * {@code hashNames} comes from the sample, which was taken from a deployment with {@code layout}.
   */
  public SampledKeyPlacer(
      DeploymentLayout layout,
      List<String> hashNames,
      Placement target,
      @Nullable Placement previous) {
    PlacementHashes storedHashes = PlacementHashes.of(layout);
    this.target = target;
    this.previous = previous;
    this.hasFullNames = hasKeyNames(hashNames);
    this.projections =
        storedHashes.getProjections().stream()
            .filter(projection -> hashNames.contains(projection.getName()))
            .toList();
    if (!hasFullNames
        && !projections.stream().map(HashProjection::getName).toList().equals(hashNames)) {
      throw createCorruptSampleException();
    }
    this.targetProjection = HashProjection.of(target.getScheme());
    this.untaggedChoice = selectProjection(false);
    this.taggedChoice = selectProjection(true);
  }

  public static boolean hasKeyNames(List<String> hashNames) {
    return hashNames.equals(PlacementHashes.FULL_KEY_NAMES.getHashNames());
  }

  /** {@code sequenceNumber} must be unique for every key of the sample. */
  public SampledKeyPlacement placeKey(String hashes, long sequenceNumber) {
    if (hasFullNames) {
      byte[] key = KeyEscaping.unescape(hashes);
      int previousNode = previous == null ? Placement.NO_OWNER : previous.findNodeByKey(key);
      return new SampledKeyPlacement(target.findNodeByKey(key), previousNode, true, false, 0);
    }
    boolean hasTag = hashes.length() > 2 * HEX_DIGITS;
    ProjectionChoice choice = hasTag ? taggedChoice : untaggedChoice;
    long randomBits =
        RANDOM_BITS_HASHER.hashLongToLong(
            hasTag ? computeTagIdentity(hashes, sequenceNumber) : sequenceNumber);
    boolean fullyRandom = choice.projectionIndex == NO_PROJECTION;
    long hash = targetProjection.generateRandomHash(randomBits);
    boolean isExact = false;
    if (!fullyRandom) {
      HashProjection projection = projections.get(choice.projectionIndex);
      int value = parseProjectedValue(hashes, choice.projectionIndex);
      hash = projection.reconstructHash(value, randomBits);
      isExact = projection.determinesNode(value, target.getNodeMap());
    }
    int previousNode =
        previous != null && choice.sharedWithPrevious
            ? previous.findNodeByHash(hash)
            : Placement.NO_OWNER;
    return new SampledKeyPlacement(
        target.findNodeByHash(hash), previousNode, isExact, fullyRandom, hasTag ? randomBits : 0);
  }

  private ProjectionChoice selectProjection(boolean hasTag) {
    int selectedIndex = NO_PROJECTION;
    for (int index = projections.size() - 1; index >= 0; index--) {
      // Only a key with a hash tag has the third projection.
      selectedIndex =
          (hasTag || index < 2) && projections.get(index).isCompatibleWith(targetProjection, hasTag)
              ? index
              : selectedIndex;
    }
    boolean sharedWithPrevious =
        previous != null
            && ShardingAlgorithm.of(previous.getScheme()) != ShardingAlgorithm.RANGES
            && HashProjection.of(previous.getScheme()).isCompatibleWith(targetProjection, hasTag);
    return new ProjectionChoice(selectedIndex, sharedWithPrevious);
  }

  /** Combines the stored bits that depend only on the target scheme's hash tag. */
  private long computeTagIdentity(String hashes, long sequenceNumber) {
    long identity = 0;
    for (int index = 0; index < Math.min(2, projections.size()); index++) {
      HashTagSyntax tagSyntax = projections.get(index).tagSyntax();
      if (tagSyntax.hasSameDelimiters(targetProjection.tagSyntax())) {
        identity = (identity << 17) | (1 << 16) | parseProjectedValue(hashes, index);
      }
    }
    return identity == 0 ? sequenceNumber : ~identity;
  }

  private static int parseProjectedValue(String hashes, int projectionIndex) {
    try {
      return HexFormat.fromHexDigits(
          hashes, projectionIndex * HEX_DIGITS, (projectionIndex + 1) * HEX_DIGITS);
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw createCorruptSampleException();
    }
  }

  private static BadInputException createCorruptSampleException() {
    return new BadInputException("The snapshot's sample of keys is damaged. Collect it again.");
  }
}
