package dev.skewscope.collectors.pcap;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import io.netty.util.NetUtil;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Matches a capture's servers with a deployment's nodes, which may be named by host, by an address
 * behind NAT, or by an RDB file.
 */
final class NodeMatcher {
  /** A majority suffices: the rest may be redirected, or access keys that do not exist. */
  private static final double MIN_OWNED_FRACTION = 0.5;

  private static final int MAX_LISTED_ADDRESSES = 5;

  private final List<NodeSnapshot> unmatchedNodes;
  private final List<CapturedServer> unmatchedServers;
  private final Map<String, CapturedServer> serversByNode = new HashMap<>();

  private NodeMatcher(List<NodeSnapshot> nodes, List<CapturedServer> servers) {
    unmatchedNodes = new ArrayList<>(nodes);
    unmatchedServers = new ArrayList<>(servers);
  }

  /**
   * Returns the servers by node address.
   *
   * @throws BadInputException if no server matches
   */
  static Map<String, CapturedServer> matchServers(
      List<NodeSnapshot> nodes, List<CapturedServer> servers) {
    var matcher = new NodeMatcher(nodes, servers);
    matcher.matchUnique((node, server) -> node.getAddress().equals(server.endpoint.toString()));
    // If one IP address matches, there is no NAT, and a node with another one had no traffic.
    if (!matcher.serversByNode.isEmpty()) {
      matcher.unmatchedNodes.removeIf(
          node -> NetUtil.createByteArrayFromIpAddressString(node.member().getHost()) != null);
    }
    matcher.matchUnique((node, server) -> node.getAddress().endsWith(":" + server.endpoint.port()));
    matcher.matchUnique(NodeMatcher::ownsAccessedSlots);
    if (nodes.size() == 1 && nodes.getFirst().member().slots().isEmpty()) {
      matcher.matchUnique((_, server) -> server.hasKeyAccesses);
    }
    if (matcher.serversByNode.isEmpty()) {
      throw new BadInputException(
          "The capture's servers (%s) match none of the nodes (%s). Name the nodes by these"
                  .formatted(
                      formatAddresses(servers.stream().map(server -> server.endpoint.toString())),
                      formatAddresses(nodes.stream().map(NodeSnapshot::getAddress)))
              + " addresses, which for RDB files --cluster-nodes does, or capture their traffic.");
    }
    return matcher.serversByNode;
  }

  /** Matches each node and server that {@code isMatch} relates to each other and to no other. */
  private void matchUnique(BiPredicate<NodeSnapshot, CapturedServer> isMatch) {
    for (CapturedServer server : List.copyOf(unmatchedServers)) {
      List<NodeSnapshot> candidates =
          unmatchedNodes.stream().filter(node -> isMatch.test(node, server)).toList();
      if (candidates.size() == 1
          && unmatchedServers.stream()
                  .filter(other -> isMatch.test(candidates.getFirst(), other))
                  .count()
              == 1) {
        serversByNode.put(candidates.getFirst().getAddress(), server);
        unmatchedNodes.remove(candidates.getFirst());
        unmatchedServers.remove(server);
      }
    }
  }

  private static boolean ownsAccessedSlots(NodeSnapshot node, CapturedServer server) {
    var ownedSlots = new BitSet();
    node.member().slots().forEach(range -> ownedSlots.set(range.first(), range.last() + 1));
    long totalCount = 0;
    long ownedCount = 0;
    for (TrafficStats.Slot row : server.aggregator.getSlotCounts()) {
      totalCount += row.commands();
      ownedCount += ownedSlots.get(row.slot()) ? row.commands() : 0;
    }
    return ownedCount > MIN_OWNED_FRACTION * totalCount;
  }

  private static String formatAddresses(Stream<String> addresses) {
    return addresses.limit(MAX_LISTED_ADDRESSES).collect(Collectors.joining(", "));
  }
}
