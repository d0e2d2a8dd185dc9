package dev.skewscope.model.sharding;

import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.KeySample;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.text.KeyEscaping;
import java.util.HexFormat;
import java.util.List;

/**
 * What the sample stores instead of a key's name, as groups of four hex digits:
 *
 * <ol>
 *   <li>its cluster slot;
 *   <li>16 bits of the deployment's own hash, or else of twemproxy's default;
 *   <li>only if it has a hash tag, the deployment's own bits or its slot without that tag.
 * </ol>
 *
 * <p>CRC and FNV are invertible, so every stored bit leaks one bit of the name.
 */
public final class PlacementHashes {
  /** Keeps the names themselves, for a simulation whose sample never leaves memory. */
  public static final PlacementHashes FULL_KEY_NAMES = new PlacementHashes(List.of());

  static final int HEX_DIGITS = 4;

  private final List<HashProjection> projections;

  private PlacementHashes(List<HashProjection> projections) {
    this.projections = projections;
  }

  public static PlacementHashes of(DeploymentLayout layout) {
    HashProjection slot = HashProjection.of(ShardingAlgorithm.CLUSTER.createScheme(List.of()));
    ShardingScheme scheme = layout.scheme();
    if (scheme == null || ShardingAlgorithm.of(scheme) == ShardingAlgorithm.RANGES) {
      HashProjection ring =
          new HashProjection(KeyHash.fromName("fnv1a_64"), 0, HashTagSyntax.CLUSTER);
      return new PlacementHashes(List.of(slot, ring, slot.withoutTags()));
    }
    HashProjection schemeProjection = HashProjection.of(scheme);
    return new PlacementHashes(List.of(slot, schemeProjection, schemeProjection.withoutTags()));
  }

  /** Removes every hash but the slot from {@code sample}, for a redacted snapshot. */
  public static KeySample retainOnlySlots(KeySample sample) {
    return new KeySample(
        sample.hashNames().stream().limit(1).toList(),
        sample.entries().stream()
            .map(key ->
                new KeySample.Entry(
                    key.weight(),
                    key.bytes(),
                    key.shape(),
                    key.tag(),
                    key.listed(),
                    key.hashes().substring(0, Math.min(HEX_DIGITS, key.hashes().length()))))
            .toList());
  }

  /** For {@link KeySample#hashNames}. */
  public List<String> getHashNames() {
    return projections.isEmpty()
        ? List.of("name")
        : projections.stream().map(HashProjection::getName).toList();
  }

  List<HashProjection> getProjections() {
    return projections;
  }

  /** For {@link KeySample.Entry#hashes}. */
  public String pack(byte[] key, int offset, int length) {
    if (projections.isEmpty()) {
      return KeyEscaping.escape(key, offset, length);
    }
    boolean isTagged =
        projections.stream()
            .anyMatch(projection -> projection.tagSyntax().findTag(key, offset, length) >= 0);
    StringBuilder packed = new StringBuilder();
    for (HashProjection projection : projections.subList(0, isTagged ? 3 : 2)) {
      packed.append(HexFormat.of().toHexDigits((char) projection.projectKey(key, offset, length)));
    }
    return packed.toString();
  }
}
