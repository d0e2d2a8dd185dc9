package dev.skewscope.model.stats;

/** A table capacity that all nodes share: {@code total} divided evenly, within per-node limits. */
public record CapacityBudget(int total, int minPerNode, int maxPerNode) {
  public int computePerNode(int nodeCount) {
    return Math.min(maxPerNode, Math.max(minPerNode, total / Math.max(1, nodeCount)));
  }
}
