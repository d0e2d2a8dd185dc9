package dev.skewscope.analyzer.trends;

import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ShardGrouping;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Matches the shards of an earlier run to those of a snapshot, across failovers, restarts on new
 * addresses and replaced nodes. A shard is identified by the address of its current primary.
 */
public final class ShardMatcher {
  private final Map<String, NodeIdentity> primaryByShard = new HashMap<>();
  private final Map<String, NodeIdentity> primaryById = new HashMap<>();
  private final Map<String, NodeIdentity> primaryByAddress = new HashMap<>();

  public ShardMatcher(Snapshot current) {
    for (List<NodeSnapshot> nodes : ShardGrouping.groupByShard(current).values()) {
      NodeIdentity primary = nodes.getFirst().member();
      if (nodes.getFirst().isPrimary()) {
        primaryByShard.put(primary.shard(), primary);
      }
      for (NodeSnapshot node : nodes) {
        primaryByAddress.put(node.getAddress(), primary);
        if (node.member().id() != null) {
          primaryById.put(node.member().id(), primary);
        }
      }
    }
  }

  /** The shard of a current node; any other address is returned unchanged. */
  public String resolveShard(String address) {
    NodeIdentity primary = primaryByAddress.get(address);
    return primary == null ? address : primary.address();
  }

  /** Maps each earlier address to its current shard, if there is one. */
  public Map<String, String> matchShards(List<NodeFingerprint> earlierNodes) {
    Map<String, List<NodeFingerprint>> shards =
        earlierNodes.stream()
            .sorted(Comparator.comparing(NodeFingerprint::role))
            .collect(
                Collectors.groupingBy(
                    NodeFingerprint::shard, LinkedHashMap::new, Collectors.toList()));
    boolean singleShard = shards.size() == 1 && primaryByShard.size() == 1;
    // Match by node id, anchor slot, shard name, then address. Each current shard matches at most
    // once, so a drained shard does not match the shard that received its slots.
    List<Function<List<NodeFingerprint>, Stream<NodeIdentity>>> strategies =
        List.of(
            this::findByNodeId,
            fingerprints ->
                Stream.ofNullable(fingerprints.getFirst().anchorSlot())
                    .flatMap(this::findSlotOwner),
            fingerprints -> Stream.ofNullable(primaryByShard.get(fingerprints.getFirst().shard())),
            fingerprints ->
                fingerprints.stream()
                    .map(fingerprint -> primaryByAddress.get(fingerprint.address())),
            _ -> singleShard ? primaryByShard.values().stream() : Stream.empty());
    Map<String, String> matches = new HashMap<>();
    Set<String> matchedAddresses = new HashSet<>();
    for (Function<List<NodeFingerprint>, Stream<NodeIdentity>> strategy : strategies) {
      for (List<NodeFingerprint> fingerprints : shards.values()) {
        if (!matches.containsKey(fingerprints.getFirst().address())) {
          strategy
              .apply(fingerprints)
              .filter(
                  candidate -> candidate != null && !matchedAddresses.contains(candidate.address()))
              .findFirst()
              .ifPresent(candidate -> {
                matchedAddresses.add(candidate.address());
                fingerprints.forEach(
                    fingerprint -> matches.put(fingerprint.address(), candidate.address()));
              });
        }
      }
    }
    return matches;
  }

  /** Skips a failed primary, which stays listed under its id without slots. */
  private Stream<NodeIdentity> findByNodeId(List<NodeFingerprint> fingerprints) {
    boolean hadSlots = fingerprints.getFirst().anchorSlot() != null;
    return fingerprints.stream()
        .map(fingerprint -> primaryById.get(fingerprint.id()))
        .filter(candidate -> candidate != null && !(hadSlots && candidate.slots().isEmpty()));
  }

  private Stream<NodeIdentity> findSlotOwner(int slot) {
    return primaryByShard.values().stream()
        .filter(identity ->
            identity.slots().stream()
                .anyMatch(range -> range.first() <= slot && slot <= range.last()));
  }
}
