package dev.skewscope.analyzer.gate;

import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.List;
import java.util.function.UnaryOperator;

/** Creates snapshots with the same data after a topology change. */
public final class TopologyChanges {
  private TopologyChanges() {}

  /** Swaps the roles of the primary at {@code primaryIndex} and its first replica. */
  public static Snapshot simulateFailover(Snapshot before, int primaryIndex) {
    NodeSnapshot oldPrimary = before.getPrimaries().get(primaryIndex);
    NodeIdentity oldNode = oldPrimary.member();
    NodeIdentity promotedNode = before.getReplicas(oldPrimary).get(0).member();
    return mapIdentities(
        before,
        identity -> {
          NodeIdentity swappedNode =
              identity.equals(oldNode)
                  ? promotedNode
                  : identity.equals(promotedNode) ? oldNode : identity;
          String shard =
              identity.shard().equals(oldNode.shard()) ? promotedNode.id() : identity.shard();
          return new NodeIdentity(
              swappedNode.address(), swappedNode.id(), identity.role(), shard, identity.slots(), 1);
        });
  }

  /** Every node has a new id and a new address. */
  public static Snapshot replaceAllNodes(Snapshot before) {
    return mapIdentities(
        before,
        oldNode ->
            new NodeIdentity(
                "new-" + oldNode.address(),
                oldNode.id() == null ? null : "f" + oldNode.id(),
                oldNode.role(),
                "f" + oldNode.shard(),
                oldNode.slots(),
                oldNode.weight()));
  }

  public static Snapshot mapIdentities(Snapshot before, UnaryOperator<NodeIdentity> mapper) {
    List<NodeSnapshot> nodes =
        before.nodes().stream()
            .map(node ->
                new NodeSnapshot(
                    mapper.apply(node.member()),
                    node.server(),
                    node.activity(),
                    node.clients(),
                    node.clusterView(),
                    node.keyspace(),
                    node.traffic(),
                    node.gaps()))
            .toList();
    return new Snapshot(before.provenance(), before.layout(), nodes);
  }
}
