package dev.skewscope.collectors.live.topology;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeIdentity;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Partition number {@code part} of {@code count}, 1-based, of a collection that is split by shard.
 */
public record CollectionPartition(int part, int count) {
  public static final CollectionPartition ALL = new CollectionPartition(1, 1);

  private static final Pattern PARTITION_PATTERN =
      Pattern.compile("\\s*(\\d{1,4})\\s*/\\s*(\\d{1,4})\\s*");

  public static CollectionPartition parse(String text) {
    Matcher matcher = PARTITION_PATTERN.matcher(text);
    CollectionPartition partition =
        matcher.matches()
            ? new CollectionPartition(
                Integer.parseInt(matcher.group(1)), Integer.parseInt(matcher.group(2)))
            : new CollectionPartition(0, 0);
    if (partition.part < 1 || partition.part > partition.count) {
      throw new BadInputException("--shard takes i/n with i from 1 to n, such as 2/4.");
    }
    return partition;
  }

  /**
   * Returns this partition's shards. They are assigned round-robin by first slot, then by name, so
   * that the result depends on neither the seed node nor a failover.
   */
  public Set<String> selectShards(List<NodeIdentity> members) {
    List<String> shards =
        members.stream()
            .sorted(
                Comparator.comparingInt(CollectionPartition::getFirstSlot)
                    .thenComparing(NodeIdentity::shard))
            .map(NodeIdentity::shard)
            .distinct()
            .toList();
    return IntStream.range(0, shards.size())
        .filter(index -> index % count == part - 1)
        .mapToObj(shards::get)
        .collect(Collectors.toSet());
  }

  Topology.DiscoveredNode createUnassignedNode(NodeIdentity identity) {
    CollectionGap gap =
        new CollectionGap(
            CollectionGap.Source.NODE,
            CollectionGap.Kind.ELSEWHERE,
            "another --shard part collects it");
    return new Topology.DiscoveredNode(identity, null, List.of(gap), false);
  }

  static int getFirstSlot(NodeIdentity identity) {
    return identity.slots().isEmpty() ? Integer.MAX_VALUE : identity.slots().getFirst().first();
  }
}
