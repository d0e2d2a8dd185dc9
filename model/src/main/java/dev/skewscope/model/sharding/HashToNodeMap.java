package dev.skewscope.model.sharding;

/** Maps a key's hash to a node index. */
sealed interface HashToNodeMap permits HashRing, ModuloTable, RendezvousMap {
  int findNodeByHash(long hash);

  /** Returns each node's fraction of all hash values of {@code hashBits} bits. */
  double[] computeHashShares(int nodeCount, int hashBits);
}
