package dev.skewscope.collectors.pcap;

import dev.skewscope.collectors.pcap.session.SessionContext.ReplicationLink;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Infers the roles of a capture's servers, so that only shards are compared with each other. */
final class CaptureTopology {
  private CaptureTopology() {}

  /**
   * Omits the servers without a key access, such as Sentinels and idle replicas, unless there are
   * no others.
   */
  static Map<CapturedServer, NodeIdentity> inferIdentities(
      List<CapturedServer> servers, Set<ReplicationLink> links) {
    boolean anyKeyAccess = servers.stream().anyMatch(server -> server.hasKeyAccesses);
    List<CapturedServer> nodes =
        servers.stream().filter(server -> server.hasKeyAccesses || !anyKeyAccess).toList();
    Map<CapturedServer, NodeIdentity> identities = new LinkedHashMap<>();
    for (CapturedServer node : nodes) {
      Optional<CapturedServer> primary = findPrimary(node, nodes, links);
      identities.put(
          node,
          new NodeIdentity(
              node.endpoint.toString(),
              null,
              primary.isPresent() ? NodeIdentity.Role.REPLICA : NodeIdentity.Role.PRIMARY,
              primary.orElse(node).endpoint.toString(),
              List.of(),
              1));
    }
    return identities;
  }

  /**
   * A replica accepts no write and has no replica. Its primary is the server that its host has a
   * replication link to, or else the one that accepts writes and serves the same keys.
   */
  private static Optional<CapturedServer> findPrimary(
      CapturedServer node, List<CapturedServer> nodes, Set<ReplicationLink> links) {
    if (node.hasAcceptedWrites
        || links.stream().anyMatch(link -> link.primary().equals(node.endpoint))) {
      return Optional.empty();
    }
    return nodes.stream()
        .filter(other ->
            links.contains(new ReplicationLink(node.endpoint, other.endpoint))
                || (links.contains(new ReplicationLink(node.endpoint.withPort(0), other.endpoint))
                    && countCommonSlots(node, other) > 0))
        .max(Comparator.comparingLong(other -> countCommonSlots(node, other)))
        .or(() ->
            nodes.stream()
                .filter(other ->
                    other.hasAcceptedWrites && node.keySample.computeOverlap(other.keySample) > 0)
                .max(
                    Comparator.comparingDouble(
                        other -> node.keySample.computeOverlap(other.keySample))));
  }

  private static long countCommonSlots(CapturedServer first, CapturedServer second) {
    var slots = new BitSet();
    first.aggregator.getSlotCounts().forEach(row -> slots.set(row.slot()));
    return second.aggregator.getSlotCounts().stream()
        .mapToInt(TrafficStats.Slot::slot)
        .filter(slots::get)
        .count();
  }
}
