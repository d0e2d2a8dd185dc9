package dev.skewscope.analyzer.watch;

import dev.skewscope.analyzer.watch.WatchEvent.Kind;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.UnitFormat;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reports nodes that fail, recover or restart, and changes of roles, members and slots. */
public final class NodeChangeDetector {
  private final Map<String, Long> uptimeSeconds = new HashMap<>();
  private final Set<String> unreachableNodes = new HashSet<>();
  private Map<String, NodeIdentity> members = Map.of();

  public List<WatchEvent> detectChanges(Snapshot snapshot) {
    Instant now = snapshot.provenance().endedAt();
    List<WatchEvent> events = new ArrayList<>();
    Map<String, NodeIdentity> currentMembers = new LinkedHashMap<>();
    snapshot.nodes().forEach(node -> currentMembers.put(node.getAddress(), node.member()));
    if (members.isEmpty()) {
      events.add(
          WatchEvent.of(now, Kind.TOPOLOGY, null, "Watching " + formatNodeCounts(snapshot) + "."));
    } else {
      currentMembers.forEach((address, identity) ->
          describeMemberChange(members.get(address), identity)
              .ifPresent(change ->
                  events.add(
                      WatchEvent.of(now, Kind.TOPOLOGY, address, address + " " + change + "."))));
      members.keySet().stream()
          .filter(address -> !currentMembers.containsKey(address))
          .forEach(address ->
              events.add(
                  WatchEvent.of(now, Kind.TOPOLOGY, address, address + " left the deployment.")));
    }
    members = currentMembers;
    uptimeSeconds.keySet().retainAll(members.keySet());
    unreachableNodes.retainAll(members.keySet());
    snapshot.nodes().forEach(node -> addAvailabilityEvents(node, now, events));
    return events;
  }

  /** {@code 3 primaries and 1 replica}. */
  public static String formatNodeCounts(Snapshot snapshot) {
    int primaryCount = snapshot.getPrimaries().size();
    int replicaCount = snapshot.nodes().size() - primaryCount;
    return primaryCount
        + (primaryCount == 1 ? " primary" : " primaries")
        + (replicaCount == 0 ? "" : " and " + UnitFormat.formatCount(replicaCount, "replica"));
  }

  private void addAvailabilityEvents(NodeSnapshot node, Instant now, List<WatchEvent> events) {
    String address = node.getAddress();
    ServerInfo server = node.server();
    if (server == null) {
      Optional<CollectionGap> gap = node.findGap(CollectionGap.Source.NODE);
      if (gap.isPresent() && unreachableNodes.add(address)) {
        events.add(
            WatchEvent.of(
                now,
                Kind.UNREACHABLE,
                address,
                "Cannot read " + address + ": " + gap.get().reason() + "."));
      }
      return;
    }
    if (unreachableNodes.remove(address)) {
      events.add(WatchEvent.of(now, Kind.REACHABLE, address, address + " answers again."));
    }
    Long uptime = server.findInfoField("uptime_in_seconds");
    if (uptime == null) {
      return;
    }
    Long previousUptime = uptimeSeconds.put(address, uptime);
    if (previousUptime != null && uptime < previousUptime) {
      events.add(WatchEvent.of(now, Kind.RESTARTED, address, address + " restarted."));
    }
  }

  private static Optional<String> describeMemberChange(
      @Nullable NodeIdentity previous, NodeIdentity current) {
    if (previous == null) {
      return Optional.of("joined as a " + current.role().getLabel());
    } else if (previous.role() != current.role()) {
      return Optional.of("became a " + current.role().getLabel());
    }
    return previous.slots().equals(current.slots())
        ? Optional.empty()
        : Optional.of(
            "owns %s, previously %s"
                .formatted(
                    UnitFormat.formatCount(current.getSlotCount(), "slot"),
                    UnitFormat.formatCount(previous.getSlotCount())));
  }
}
