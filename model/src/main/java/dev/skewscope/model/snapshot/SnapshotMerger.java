package dev.skewscope.model.snapshot;

import dev.skewscope.model.error.BadInputException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Merges the partial snapshots that {@code collect --shard i/n} wrote. */
public final class SnapshotMerger {
  /**
   * Long enough for a queue of slow parts, and short enough to reject a file from the previous day.
   */
  private static final Duration MAX_GAP_BETWEEN_PARTS = Duration.ofHours(12);

  private SnapshotMerger() {}

  /** A snapshot, and its name in error messages. */
  public record PartialSnapshot(String name, Snapshot snapshot) {
    private SnapshotMetadata getMetadata() {
      return snapshot.provenance();
    }
  }

  /**
   * The result is the same in any order of the parts. A missing part leaves its nodes unread, and
   * so the run incomplete.
   *
   * @throws BadInputException if a part is repeated, or belongs to another deployment or run
   */
  public static Snapshot merge(List<PartialSnapshot> inputs) {
    if (inputs.size() == 1) {
      return inputs.getFirst().snapshot();
    }
    inputs.forEach(part -> requireSameCollection(inputs.getFirst(), part));
    requireNoDuplicateParts(inputs);
    requireSameRun(inputs);
    List<PartialSnapshot> parts =
        inputs.stream()
            .sorted(Comparator.comparing(part -> part.getMetadata().parts().getFirst()))
            .toList();
    SnapshotMetadata first = parts.getFirst().getMetadata();
    SnapshotMetadata metadata =
        new SnapshotMetadata(
            first.toolVersion(),
            Collections.min(parts.stream().map(part -> part.getMetadata().startedAt()).toList()),
            Collections.max(parts.stream().map(part -> part.getMetadata().endedAt()).toList()),
            parts.stream().flatMap(part -> part.getMetadata().parts().stream()).sorted().toList(),
            first.partCount(),
            first.pinnedPatterns(),
            first.redactionId(),
            first.deployment(),
            first.connection());
    return new Snapshot(metadata, parts.getFirst().snapshot().layout(), mergeNodes(parts));
  }

  /**
   * Takes all nodes of a shard from the part that read it. A failover between parts changes a
   * shard's name, so two shards are the same if they share a member.
   */
  private static List<NodeSnapshot> mergeNodes(List<PartialSnapshot> parts) {
    List<List<NodeSnapshot>> shards = new ArrayList<>();
    for (PartialSnapshot part : parts) {
      shards.addAll(ShardGrouping.groupByShard(part.snapshot()).values());
    }
    shards.sort(Comparator.comparingInt(SnapshotMerger::getMergePriority));
    Map<String, NodeSnapshot> nodesByAddress = new HashMap<>();
    for (List<NodeSnapshot> shard : shards) {
      if (shard.stream().noneMatch(node -> nodesByAddress.containsKey(node.getAddress()))) {
        shard.forEach(node -> nodesByAddress.put(node.getAddress(), node));
      }
    }
    return parts.stream()
        .flatMap(part -> part.snapshot().nodes().stream())
        .map(NodeSnapshot::getAddress)
        .distinct()
        .map(nodesByAddress::get)
        .filter(Objects::nonNull)
        .toList();
  }

  private static int getMergePriority(List<NodeSnapshot> shard) {
    if (shard.stream().anyMatch(node -> node.isPrimary() && node.server() != null)) {
      return 0;
    }
    boolean readByAnotherPart =
        shard.stream()
            .flatMap(node -> node.gaps().stream())
            .anyMatch(gap -> gap.kind() == CollectionGap.Kind.ELSEWHERE);
    return readByAnotherPart ? 2 : 1;
  }

  private static void requireSameCollection(PartialSnapshot first, PartialSnapshot other) {
    String bothNames = first.name() + " and " + other.name();
    if (!isSameDeployment(first.snapshot(), other.snapshot())) {
      throw new BadInputException(
          bothNames + " are from different clusters or sets of servers, so they cannot be merged.");
    } else if (first.getMetadata().partCount() != other.getMetadata().partCount()) {
      throw new BadInputException(
          "%s are from different collections: one was split into %d, the other into %d."
              .formatted(
                  bothNames, first.getMetadata().partCount(), other.getMetadata().partCount()));
    } else if (!Objects.equals(
        first.getMetadata().redactionId(), other.getMetadata().redactionId())) {
      throw new BadInputException(
          bothNames
              + " differ in their redaction. Collect every part with the same --redact secret.");
    } else if (!first.getMetadata().pinnedPatterns().equals(other.getMetadata().pinnedPatterns())) {
      throw new BadInputException(
          bothNames + " count keys by different custom patterns. Give every part the same ones.");
    }
  }

  /** Clusters are identified by node ids, since two clusters can have the same addresses. */
  private static boolean isSameDeployment(Snapshot first, Snapshot other) {
    if (!first.layout().equals(other.layout())) {
      return false;
    }
    Set<String> names = getNodeIdentities(first);
    return first.isCluster()
        ? !Collections.disjoint(names, getNodeIdentities(other))
        : names.equals(getNodeIdentities(other));
  }

  private static Set<String> getNodeIdentities(Snapshot snapshot) {
    return snapshot.nodes().stream()
        .map(NodeSnapshot::member)
        .map((NodeIdentity identity) -> Objects.requireNonNullElse(identity.id(), identity.shard()))
        .collect(Collectors.toCollection(HashSet::new));
  }

  private static void requireNoDuplicateParts(List<PartialSnapshot> parts) {
    Map<Integer, PartialSnapshot> partsByNumber = new HashMap<>();
    for (PartialSnapshot part : parts) {
      for (int number : part.getMetadata().parts()) {
        PartialSnapshot duplicate = partsByNumber.put(number, part);
        int count = part.getMetadata().partCount();
        if (duplicate != null) {
          String bothNames = duplicate.name() + " and " + part.name();
          throw new BadInputException(
              count == 1
                  ? bothNames
                      + " each contain the whole deployment, so merging would repeat every node."
                      + " Analyze one of them, or compare them with diff."
                  : "Part %d/%d is repeated: %s both contain it."
                      .formatted(number, count, bothNames));
        }
      }
    }
  }

  private static void requireSameRun(List<PartialSnapshot> parts) {
    PartialSnapshot first =
        Collections.min(parts, Comparator.comparing(part -> part.getMetadata().endedAt()));
    PartialSnapshot last =
        Collections.max(parts, Comparator.comparing(part -> part.getMetadata().startedAt()));
    Instant endedAt = first.getMetadata().endedAt();
    if (endedAt.plus(MAX_GAP_BETWEEN_PARTS).isBefore(last.getMetadata().startedAt())) {
      throw new BadInputException(
          "%s ended at %s, over %d hours before %s began, so it is from an earlier collection."
              .formatted(first.name(), endedAt, MAX_GAP_BETWEEN_PARTS.toHours(), last.name()));
    }
  }
}
