package dev.skewscope.collectors.rdb;

import dev.skewscope.collectors.source.InputFile;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.text.KeyEscaping;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The nodes of a deployment, and the dump of each primary.
 *
 * @param dumps by primary address; a primary without a dump is absent
 * @param duplicateCounts by primary address, the older dumps of its shard, which are not read
 */
public record RdbDeployment(
    DeploymentLayout layout,
    List<NodeIdentity> members,
    Map<String, RdbDump> dumps,
    Map<String, Integer> duplicateCounts) {
  private static final Comparator<RdbDump> BY_AGE =
      Comparator.comparing(RdbDump::getCreatedAt)
          .thenComparing(
              dump -> Objects.requireNonNullElse(dump.getHeader().findNumber("repl-offset"), 0L));

  /** Each replication group is one shard, which is named after its first file. */
  public static RdbDeployment ofFiles(List<RdbDump> files) {
    Map<String, List<RdbDump>> byName = new LinkedHashMap<>();
    List<List<RdbDump>> groups = groupByShard(files);
    boolean hasUniqueFileNames =
        files.stream().map(dump -> dump.getPath().getFileName()).distinct().count() == files.size();
    for (List<RdbDump> group : groups) {
      Path path = group.getFirst().getPath();
      String name =
          path.equals(InputFile.STANDARD_INPUT)
              ? "stdin"
              : String.valueOf(hasUniqueFileNames ? path.getFileName() : path);
      byName.put(KeyEscaping.toPrintable(name), group);
    }
    List<NodeIdentity> members =
        byName.keySet().stream()
            .map(
                name -> new NodeIdentity(name, null, NodeIdentity.Role.PRIMARY, name, List.of(), 1))
            .toList();
    var kind =
        members.size() == 1 ? DeploymentLayout.Kind.STANDALONE : DeploymentLayout.Kind.SHARDS;
    return selectNewestDumps(new DeploymentLayout(kind, null), members, byName);
  }

  /** Returns this deployment as a cluster with unknown slot owners, if its dumps are of one. */
  public RdbDeployment inferCluster() {
    return ClusterInference.isCluster(List.copyOf(dumps.values()))
        ? withLayout(new DeploymentLayout(DeploymentLayout.Kind.CLUSTER, null))
        : this;
  }

  public RdbDeployment withLayout(DeploymentLayout newLayout) {
    return new RdbDeployment(newLayout, members, dumps, duplicateCounts);
  }

  /** Applies {@code weights}, by the name of a primary. */
  public RdbDeployment withWeights(Map<String, Integer> weights) {
    if (!dumps.keySet().containsAll(weights.keySet())) {
      throw new BadInputException(
          "--weight must name one of the primaries: " + String.join(", ", dumps.keySet()) + ".");
    }
    List<NodeIdentity> weightedNodes =
        members.stream()
            .map(identity ->
                weights.containsKey(identity.address())
                    ? identity.withExplicitWeight(weights.get(identity.address()))
                    : identity)
            .toList();
    return new RdbDeployment(layout, weightedNodes, dumps, duplicateCounts);
  }

  boolean isInferredCluster() {
    return isCluster() && members.getFirst().id() == null;
  }

  /** Assigns each dump to the primary among {@code members} that owns most of its slots. */
  public static RdbDeployment ofCluster(List<RdbDump> files, List<NodeIdentity> members) {
    List<NodeIdentity> primaries =
        members.stream().filter(identity -> identity.role() == NodeIdentity.Role.PRIMARY).toList();
    Map<String, List<RdbDump>> byAddress = new LinkedHashMap<>();
    List<List<RdbDump>> emptyGroups = new ArrayList<>();
    for (List<RdbDump> group : groupByShard(files)) {
      RdbDump newestDump = Collections.max(group, BY_AGE);
      if (newestDump.getSampledSlots().isEmpty()) {
        emptyGroups.add(group);
      } else {
        byAddress
            .computeIfAbsent(findOwner(newestDump, primaries).address(), _ -> new ArrayList<>())
            .addAll(group);
      }
    }
    // Dumps without keys are interchangeable.
    for (NodeIdentity primary :
        primaries.stream()
            .sorted(Comparator.comparing(identity -> identity.slots().isEmpty()))
            .toList()) {
      if (!emptyGroups.isEmpty() && !byAddress.containsKey(primary.address())) {
        byAddress.put(primary.address(), emptyGroups.removeFirst());
      }
    }
    return selectNewestDumps(
        new DeploymentLayout(DeploymentLayout.Kind.CLUSTER, null), members, byAddress);
  }

  public boolean isCluster() {
    return layout.kind() == DeploymentLayout.Kind.CLUSTER;
  }

  private static NodeIdentity findOwner(RdbDump dump, List<NodeIdentity> primaries) {
    BitSet slots = dump.getSampledSlots();
    return primaries.stream()
        .filter(primary ->
            2
                    * primary.slots().stream()
                        .mapToInt(range -> slots.get(range.first(), range.last() + 1).cardinality())
                        .sum()
                > slots.cardinality())
        .findFirst()
        .orElseThrow(() ->
            new BadInputException(
                "No primary in --cluster-nodes owns most slots of "
                    + dump.getPath()
                    + ". Give the node list of the cluster and time that the dump is from."));
  }

  /** Groups the dumps that have one replication id, or the same cluster slots. */
  private static List<List<RdbDump>> groupByShard(List<RdbDump> files) {
    List<List<RdbDump>> groups = new ArrayList<>();
    for (RdbDump dump : files) {
      String id = dump.getHeader().auxFields().get("repl-id");
      groups.stream()
          .filter(group ->
              (id != null && id.equals(group.getFirst().getHeader().auxFields().get("repl-id")))
                  || ClusterInference.isSameShard(dump, group.getFirst()))
          .findFirst()
          .ifPresentOrElse(
              group -> group.add(dump), () -> groups.add(new ArrayList<>(List.of(dump))));
    }
    return groups;
  }

  private static RdbDeployment selectNewestDumps(
      DeploymentLayout layout, List<NodeIdentity> members, Map<String, List<RdbDump>> byAddress) {
    Map<String, RdbDump> dumps = new LinkedHashMap<>();
    Map<String, Integer> duplicateCounts = new HashMap<>();
    byAddress.forEach((address, group) -> {
      dumps.put(address, Collections.max(group, BY_AGE));
      duplicateCounts.put(address, group.size() - 1);
    });
    return new RdbDeployment(layout, members, dumps, duplicateCounts);
  }
}
