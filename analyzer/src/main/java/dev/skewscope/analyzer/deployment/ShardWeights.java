package dev.skewscope.analyzer.deployment;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.KeyEscaping;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The primaries' weights: those that the operator gave, or else their {@code maxmemory}. */
public final class ShardWeights {
  /** {@code maxmemory} values that differ by less than this fraction count as equal. */
  public static final double MAXMEMORY_TOLERANCE = 0.05;

  private static final double MIN_WEIGHT = 0.001;
  private static final double MAX_WEIGHT = 1e6;

  private ShardWeights() {}

  /**
   * Returns {@code snapshot} with {@code weights}, by address or id, in place of its own. A primary
   * that is not named has 1. Empty {@code weights} change nothing.
   */
  public static Snapshot applyWeights(Snapshot snapshot, Map<String, Double> weights) {
    if (weights.isEmpty()) {
      return snapshot;
    }
    Map<String, Double> weightByAddress = new HashMap<>();
    weights.forEach((name, weight) -> {
      if (!(weight >= MIN_WEIGHT && weight <= MAX_WEIGHT)) {
        throw new BadInputException(
            "The weight of "
                + KeyEscaping.toPrintable(name)
                + " must be from 0.001 to 1,000,000. To empty a node, use plan --drain.");
      }
      weightByAddress.put(resolveAddress(snapshot, name), weight);
    });
    return new Snapshot(
        snapshot.provenance(),
        snapshot.layout(),
        snapshot.nodes().stream()
            .map(node ->
                node.isPrimary()
                    ? node.withMember(
                        node.member()
                            .withExplicitWeight(
                                weightByAddress.getOrDefault(node.getAddress(), 1.0)))
                    : node)
            .toList(),
        snapshot.incident());
  }

  /** Returns the address of the primary whose address or id is {@code name}. */
  public static String resolveAddress(Snapshot snapshot, String name) {
    List<NodeSnapshot> primaries = snapshot.getPrimaries();
    return primaries.stream()
        .filter(node -> name.equals(node.getAddress()) || name.equals(node.member().id()))
        .findFirst()
        .orElseThrow(() ->
            new BadInputException(
                KeyEscaping.toPrintable(name)
                    + " is not a primary in this snapshot. They are: "
                    + KeyEscaping.abbreviate(
                        primaries.stream()
                            .map(NodeSnapshot::getAddress)
                            .collect(Collectors.joining(", ")),
                        400)
                    + "."))
        .getAddress();
  }

  /**
   * Returns each primary's {@code maxmemory} relative to the median, by address; 1 where it was not
   * read. Empty if a weight is explicit, a primary has no limit, or the limits are equal.
   */
  static Map<String, Double> inferFromMaxMemory(Snapshot snapshot) {
    Map<String, Double> limits = new HashMap<>();
    for (NodeSnapshot node : snapshot.getPrimaries()) {
      ServerInfo server = node.server();
      if (node.member().hasExplicitWeight()) {
        return Map.of();
      }
      if (server != null && server.reportsMaxMemory()) {
        limits.put(node.getAddress(), (double) server.getMaxMemory());
      }
    }
    double[] values = limits.values().stream().mapToDouble(Double::doubleValue).sorted().toArray();
    if (values.length == 0
        || values[0] == 0
        || values[values.length - 1] <= values[0] * (1 + MAXMEMORY_TOLERANCE)) {
      return Map.of();
    }
    double median = PeerGroup.computeMedian(values);
    return snapshot.getPrimaries().stream()
        .collect(
            Collectors.toMap(
                NodeSnapshot::getAddress,
                node -> limits.getOrDefault(node.getAddress(), median) / median));
  }
}
