package dev.skewscope.analyzer.rules.remediation;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.PeerComparison;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.SkewDetector;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.text.UnitFormat;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Explains from the scan why one pattern overloads one shard, and gives the remediation. */
record PatternRemediation(DeploymentModel model, PeerComparison comparison, String pattern) {
  /** With more keys than this, hashing distributes them to within a few percent. */
  private static final double MIN_KEYS_FOR_EVEN_SPREAD = 1000;

  void addAdvice(RemediationBuilder remediation, ShardMetric balanceMetric) {
    String name = FindingText.formatName(pattern);
    PatternKeyCounts shardCounts = getKeyCounts(comparison.shard());
    double totalKeys =
        comparison.group().stream().mapToDouble(peer -> getKeyCounts(peer).keys()).sum();
    boolean isCluster = model.snapshot().isCluster();
    Optional<ShardModel> underfilledShard =
        balanceMetric == ShardMetric.MEMORY && totalKeys >= MIN_KEYS_FOR_EVEN_SPREAD
            ? findUnderfilledShard(shardCounts)
            : Optional.empty();
    if (underfilledShard.isPresent()) {
      remediation.addAdvice(
          "It holds no more of "
              + name
              + " than most primaries, but "
              + underfilledShard.get().getAddress()
              + " holds far less. Check whether that node restarted, lost keys or has a lower maxmemory.");
    } else if (balanceMetric == ShardMetric.MEMORY
        && comparison.getPeers().stream().allMatch(this::isFullAtLowerLimit)) {
      remediation.addAdvice(
          "The other primaries evict "
              + name
              + " to stay at their maxmemory, and this one keeps more. Give them all the same limit.");
    } else {
      remediation.addAdvice(describeCause(name, shardCounts, totalKeys, balanceMetric));
      KeyGroup group =
          KeyGroup.ofPattern(comparison.shard().getPrimary(), pattern, model.patterns());
      PatternAdvice.findAdvice(group, balanceMetric.isTraffic()).ifPresent(remediation::addAdvice);
      if (isCluster) {
        remediation.addSlotMove(
            "Move slots by " + balanceMetric.getLabel() + " to balance the load.", balanceMetric);
      } else {
        remediation.addAdvice(getNonClusterAdvice(group, shardCounts, totalKeys));
      }
    }
    remediation.addPatternListing(pattern);
  }

  private String describeCause(
      String name, PatternKeyCounts shardCounts, double totalKeys, ShardMetric balanceMetric) {
    if (shardCounts.taggedKeys() > shardCounts.keys() / 2) {
      return "Too many of the hash tags in " + name + " map to this node.";
    } else if (totalKeys > 0 && totalKeys < MIN_KEYS_FOR_EVEN_SPREAD) {
      return name
          + " has only "
          + UnitFormat.formatCount(totalKeys, "key")
          + ", and this node has "
          + (shardCounts.keys() == totalKeys ? "all" : UnitFormat.formatCount(shardCounts.keys()))
          + " of them.";
    }
    return balanceMetric == ShardMetric.MEMORY
        ? "This node has more of " + name + " than a uniform hash would assign to it."
        : "The busy keys of " + name + " are on this node.";
  }

  private static String getNonClusterAdvice(
      KeyGroup group, PatternKeyCounts shardCounts, double totalKeys) {
    if (shardCounts.taggedKeys() > shardCounts.keys() / 2) {
      return TagRemediation.findJointUser(group)
          .map(TagRemediation::formatKeepTagAdvice)
          .orElse(TagRemediation.FINER_TAG_ADVICE);
    }
    return totalKeys > 0 && totalKeys < MIN_KEYS_FOR_EVEN_SPREAD
        ? "Split them into more keys, which spread more evenly."
        : "Check for a client that uses this shard directly, or has a different shard list.";
  }

  /**
   * Finds a peer with under half this shard's key density, provided that at least half of the peers
   * have about this shard's.
   */
  private Optional<ShardModel> findUnderfilledShard(PatternKeyCounts shardCounts) {
    double density = shardCounts.keys() / comparison.shard().getHashSpaceShare();
    List<ShardModel> scannedShards =
        comparison.getPeers().stream()
            .filter(peer -> peer.getRepresentativeScan() != null)
            .toList();
    long similarPeerCount =
        scannedShards.stream()
            .filter(
                peer -> getKeyDensity(peer) * (1 + SkewDetector.EXCESS.defaultValue()) >= density)
            .count();
    return scannedShards.stream()
        .min(Comparator.comparingDouble(this::getKeyDensity))
        .filter(sparsestShard ->
            shardCounts.taggedKeys() == 0
                && 2 * similarPeerCount >= scannedShards.size()
                && getKeyDensity(sparsestShard) < density / 2);
  }

  private boolean isFullAtLowerLimit(ShardModel other) {
    return other.isFullCache()
        && getMaxMemoryPerWeight(other) * (1 + SkewDetector.EXCESS.defaultValue())
            < getMaxMemoryPerWeight(comparison.shard());
  }

  private static double getMaxMemoryPerWeight(ShardModel shard) {
    ServerInfo server = shard.getPrimary().server();
    return server == null || server.getMaxMemory() == 0
        ? Double.POSITIVE_INFINITY
        : server.getMaxMemory() / shard.getWeight();
  }

  private double getKeyDensity(ShardModel shard) {
    return getKeyCounts(shard).keys() / shard.getHashSpaceShare();
  }

  private PatternKeyCounts getKeyCounts(ShardModel shard) {
    return PatternKeyCounts.of(shard, pattern, model.patterns());
  }
}
