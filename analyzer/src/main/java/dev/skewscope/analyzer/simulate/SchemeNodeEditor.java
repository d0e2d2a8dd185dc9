package dev.skewscope.analyzer.simulate;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.sharding.ShardingAlgorithm;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.snapshot.ShardingScheme.Shard;
import dev.skewscope.model.text.KeyEscaping;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Adds and removes a scheme's nodes. */
final class SchemeNodeEditor {
  private static final int MAX_NODES = 1000;
  private static final Pattern LAST_NUMBER_PATTERN = Pattern.compile("(.*?)(\\d++)(\\D*)");

  private SchemeNodeEditor() {}

  /**
   * Removes the nodes whose address or name is in {@code removedNames}, and adds nodes named {@code
   * added}.
   */
  static ShardingScheme editNodes(
      ShardingScheme scheme, List<String> addedNames, List<String> removedNames) {
    List<Shard> shards = new ArrayList<>(scheme.shards());
    for (String removedNode : removedNames) {
      if (!shards.removeIf(shard -> hasNameOrAddress(shard, removedNode))) {
        throw new BadInputException(
            "%s is not a primary in this snapshot. The primaries are %s."
                .formatted(
                    KeyEscaping.toPrintable(removedNode),
                    KeyEscaping.abbreviate(String.join(", ", scheme.getAddresses()), 400)));
      }
    }
    for (String name : addedNames.stream().map(KeyEscaping::toPrintable).toList()) {
      if (shards.stream().anyMatch(shard -> hasNameOrAddress(shard, name))) {
        throw new BadInputException("A node named " + name + " already exists.");
      }
      shards.add(new Shard(name, name, getMedianWeight(scheme)));
    }
    validateNodeCount(scheme.withShards(shards).getAddresses().size());
    return scheme.withShards(shards);
  }

  /** Removes the last nodes, or adds nodes whose ring names continue the last node's numbering. */
  static ShardingScheme resizeScheme(ShardingScheme scheme, int nodeCount) {
    validateNodeCount(nodeCount);
    List<String> addresses = scheme.getAddresses();
    Set<String> retainedAddresses =
        Set.copyOf(addresses.subList(0, Math.min(nodeCount, addresses.size())));
    List<Shard> shards = new ArrayList<>(scheme.shards());
    shards.removeIf(shard -> !retainedAddresses.contains(shard.address()));
    Set<String> usedNames = new HashSet<>(addresses);
    shards.forEach(shard -> usedNames.add(shard.name()));
    Shard last = shards.getLast();
    boolean byPosition =
        ShardingAlgorithm.of(scheme).namesShardsByIndex() && last.name().equals(last.address());
    int weight = getMedianWeight(scheme);
    String name = last.name();
    for (int count = addresses.size(); count < nodeCount; count++) {
      String address = reserveUniqueName("new-1", usedNames);
      name = byPosition ? address : reserveUniqueName(name, usedNames);
      shards.add(new Shard(name, address, weight));
    }
    return scheme.withShards(shards);
  }

  private static String reserveUniqueName(String preferredName, Set<String> usedNames) {
    String name = preferredName;
    while (!usedNames.add(name)) {
      Matcher parts = LAST_NUMBER_PATTERN.matcher(name);
      if (parts.matches()) {
        String next = new BigInteger(parts.group(2)).add(BigInteger.ONE).toString();
        String zeros = "0".repeat(Math.max(0, parts.group(2).length() - next.length()));
        name = parts.group(1) + zeros + next + parts.group(3);
      } else {
        name += "-2";
      }
    }
    return name;
  }

  private static boolean hasNameOrAddress(Shard shard, String text) {
    return shard.address().equals(text) || shard.name().equals(text);
  }

  private static int getMedianWeight(ShardingScheme scheme) {
    int[] weights = scheme.shards().stream().mapToInt(Shard::weight).sorted().toArray();
    return weights[(weights.length - 1) / 2];
  }

  private static void validateNodeCount(int nodeCount) {
    if (nodeCount < 1 || nodeCount > MAX_NODES) {
      throw new BadInputException(
          "A scenario must have 1 to 1,000 nodes, but has " + nodeCount + ".");
    }
  }
}
