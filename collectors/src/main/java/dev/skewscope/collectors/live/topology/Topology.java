package dev.skewscope.collectors.live.topology;

import dev.skewscope.collectors.resp.ReconnectingConnection;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The servers of a deployment, each primary followed by its replicas. */
public record Topology(DeploymentLayout layout, List<DiscoveredNode> nodes) {
  /**
   * One server.
   *
   * @param connection null if the node was not reached; {@code gaps} then has the reason
   * @param scanInsteadOfPrimary whether the user specified this replica and not its primary, to
   *     keep load off the primary
   */
  public record DiscoveredNode(
      NodeIdentity identity,
      @Nullable ReconnectingConnection connection,
      List<CollectionGap> gaps,
      boolean scanInsteadOfPrimary) {}

  /** Returns a copy with {@code weights}, by address, applied to the primaries. */
  public Topology withWeights(Map<String, Integer> weights) {
    Set<String> unknownAddresses = new TreeSet<>(weights.keySet());
    List<DiscoveredNode> weightedNodes = new ArrayList<>();
    for (DiscoveredNode node : nodes) {
      NodeIdentity original = node.identity;
      boolean hasWeight =
          original.role() == NodeIdentity.Role.PRIMARY
              && unknownAddresses.remove(original.address());
      NodeIdentity identity =
          hasWeight
              ? original.withExplicitWeight(weights.getOrDefault(original.address(), 1))
              : original;
      weightedNodes.add(
          new DiscoveredNode(identity, node.connection, node.gaps, node.scanInsteadOfPrimary));
    }
    if (!unknownAddresses.isEmpty()) {
      throw new BadInputException(
          "%s has a weight, but is not one of the primaries, or is one of them under another name."
              .formatted(KeyEscaping.toPrintable(String.join(", ", unknownAddresses))));
    }
    return new Topology(layout, weightedNodes);
  }
}
