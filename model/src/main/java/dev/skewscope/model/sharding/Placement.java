package dev.skewscope.model.sharding;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.text.UnitFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Maps a key to its node under any sharding scheme: part of the key is hashed, and the hash selects
 * a node. Thread-safe.
 */
public final class Placement {
  /** The node index for a key whose slot has no definite owner. */
  public static final int NO_OWNER = -1;

  /** The most slots, ring points or units of modulo weight that a scheme may have. */
  public static final int MAX_POINTS = 2_000_000;

  private final ShardingScheme scheme;
  private final List<String> addresses;
  private final KeyHash hash;
  private final @Nullable KeyHash armHash;
  private final HashTagSyntax tagSyntax;
  private final HashToNodeMap nodeMap;

  private Placement(ShardingScheme scheme) {
    ShardingAlgorithm algorithm = ShardingAlgorithm.of(scheme);
    this.scheme = scheme;
    this.addresses = scheme.getAddresses();
    this.tagSyntax = algorithm.createTagSyntax(scheme.hashTag());
    this.hash =
        algorithm == ShardingAlgorithm.RANGES
            ? new KeyHash(algorithm.getLabel(), Integer.SIZE, new KeyRangeIndex(scheme.shards()))
            : KeyHash.fromName(scheme.hash());
    boolean isTwemproxy =
        (algorithm == ShardingAlgorithm.KETAMA || algorithm == ShardingAlgorithm.MODULA)
            && KeyHash.TWEMPROXY_HASH_NAMES.contains(scheme.hash());
    this.armHash = isTwemproxy ? KeyHash.fromName(scheme.hash() + KeyHash.ARM_SUFFIX) : null;
    this.nodeMap =
        switch (algorithm.getFamily()) {
          case SLOTS -> ModuloTable.ofSlots(scheme);
          case MODULO -> ModuloTable.ofWeights(scheme);
          case RANGES -> ModuloTable.ofShards(scheme);
          case RING -> HashRing.of(scheme);
          case RENDEZVOUS -> new RendezvousMap(scheme);
        };
  }

  /** Throws {@link BadInputException} if {@code scheme} is unknown or invalid. */
  public static Placement of(ShardingScheme scheme) {
    boolean modulo = ShardingAlgorithm.of(scheme).getFamily() == ShardingAlgorithm.Family.MODULO;
    long weight = scheme.shards().stream().mapToLong(ShardingScheme.Shard::weight).sum();
    if ((modulo ? weight : scheme.points()) > MAX_POINTS) {
      throw createTooManyPointsException();
    }
    return new Placement(scheme);
  }

  /** The deployment's own placement, if it is a cluster or its scheme is known. */
  public static Optional<Placement> of(DeploymentLayout layout, List<NodeIdentity> members) {
    if (layout.kind() != DeploymentLayout.Kind.CLUSTER) {
      return Optional.ofNullable(layout.scheme()).map(Placement::of);
    }
    List<ShardingScheme.Shard> shards =
        members.stream()
            .filter(identity -> identity.role() == NodeIdentity.Role.PRIMARY)
            .map(node ->
                new ShardingScheme.Shard(node.address(), node.address(), 1, node.slots(), ""))
            .toList();
    return Optional.of(of(ShardingAlgorithm.CLUSTER.createScheme(shards)));
  }

  public ShardingScheme getScheme() {
    return scheme;
  }

  /** The node addresses, indexed by the result of {@link #findNodeByKey}. */
  public List<String> getAddresses() {
    return addresses;
  }

  public int findNodeByKey(byte[] key) {
    return findNodeByKey(key, 0, key.length);
  }

  /** Returns an index into {@link #getAddresses}, or {@link #NO_OWNER}. */
  public int findNodeByKey(byte[] key, int offset, int length) {
    return findNodeByHash(hash.hashKey(tagSyntax, key, offset, length));
  }

  /** The node for a hash, or for a slot's number. */
  public int findNodeByHash(long hashOrSlot) {
    return nodeMap.findNodeByHash(hashOrSlot);
  }

  /**
   * Whether a key that was found on that node is read from another. A key in a database that the
   * scheme does not govern, or in a slot without a stable owner, is not misplaced. Nor is one that
   * twemproxy on ARM reads from there, since a pool's file does not state the proxy's architecture.
   */
  public boolean isMisplaced(int node, int database, byte[] key, int offset, int length) {
    Integer schemeDatabase = scheme.database();
    if (schemeDatabase != null && schemeDatabase != database) {
      return false;
    }
    int owner = findNodeByKey(key, offset, length);
    return owner != NO_OWNER
        && owner != node
        && (armHash == null
            || findNodeByHash(armHash.hashKey(tagSyntax, key, offset, length)) != node);
  }

  /** Returns each node's fraction of the hash values. Meaningless for key ranges. */
  public double[] computeHashShares() {
    return nodeMap.computeHashShares(addresses.size(), hash.bits());
  }

  /** Whether the keys of a Redis Cluster hash tag stay together. */
  public boolean followsClusterTags() {
    return tagSyntax.followsClusterTags();
  }

  /** Whether a key's Redis Cluster slot alone decides its node. */
  public boolean followsClusterSlots() {
    return ShardingAlgorithm.of(scheme) == ShardingAlgorithm.CLUSTER
        && tagSyntax.equals(HashTagSyntax.CLUSTER);
  }

  HashToNodeMap getNodeMap() {
    return nodeMap;
  }

  static BadInputException createTooManyPointsException() {
    return new BadInputException(
        "The scheme has over %s slots, ring points or units of weight, which is the limit."
            .formatted(UnitFormat.formatCount(MAX_POINTS)));
  }
}
