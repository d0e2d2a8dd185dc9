package dev.skewscope.analyzer.simulate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.collectors.aggregate.keyspace.KeyspaceAggregator;
import dev.skewscope.collectors.source.KeyRecord;
import dev.skewscope.model.sharding.EvenSlotAllocator;
import dev.skewscope.model.sharding.Placement;
import dev.skewscope.model.sharding.PlacementHashes;
import dev.skewscope.model.sharding.ShardingAlgorithm;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotMetadata;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A deployment with known keys, which provides both a snapshot and the exact expected results. */
final class SyntheticDeployment {
  private record SizedKey(byte[] name, long bytes) {}

  /** {@code keys} and {@code bytes} are indexed by node. */
  record ExpectedDistribution(double[] keys, double[] bytes, double movedKeys, double movedBytes) {}

  private final List<SizedKey> keys = new ArrayList<>();
  private final Placement currentPlacement;

  SyntheticDeployment(ShardingAlgorithm algorithm, int nodeCount) {
    ShardingScheme defaults =
        algorithm.createScheme(
            IntStream.range(0, nodeCount)
                .mapToObj(index ->
                    new ShardingScheme.Shard(
                        "10.0.0.1:" + (7000 + index), "10.0.0.1:" + (7000 + index), 1))
                .toList());
    ShardingScheme scheme =
        new ShardingScheme(
            algorithm.getLabel(),
            defaults.hash(),
            "{}",
            defaults.points(),
            null,
            defaults.shards());
    currentPlacement =
        Placement.of(
            algorithm.getFamily() == ShardingAlgorithm.Family.SLOTS
                ? EvenSlotAllocator.allocateSlots(scheme)
                : scheme);
  }

  SyntheticDeployment addKey(String name, long bytes) {
    keys.add(new SizedKey(name.getBytes(UTF_8), bytes));
    return this;
  }

  SyntheticDeployment addUntaggedKeys(int count) {
    IntStream.range(0, count)
        .forEach(index -> addKey("user:" + index + ":profile", 100 + index % 7 * 20));
    return this;
  }

  Snapshot buildSnapshot() {
    return buildSnapshot(PlacementHashes.of(createLayout()), true);
  }

  /** Each node's sample is as small as on a deployment of 64. */
  Snapshot buildSnapshot(PlacementHashes hashes, boolean sized) {
    List<ShardingScheme.Shard> shards = currentPlacement.getScheme().shards();
    DeploymentLayout layout = createLayout();
    List<KeyspaceAggregator> aggregators =
        shards.stream()
            .map(_ -> new KeyspaceAggregator(layout.kind(), 64, List.of(), hashes, List.of()))
            .toList();
    for (SizedKey key : keys) {
      aggregators
          .get(currentPlacement.findNodeByKey(key.name))
          .accept(new KeyRecord().reset(0, key.name, 0, key.name.length, sized ? key.bytes : 0));
    }
    List<NodeSnapshot> nodes = new ArrayList<>();
    for (ShardingScheme.Shard shard : shards) {
      KeyspaceStats keyspace =
          aggregators
              .get(nodes.size())
              .close(List.of())
              .build(KeyspaceStats.Coverage.FULL, sized, 0, 0, true, List.of());
      boolean cluster = layout.kind() == DeploymentLayout.Kind.CLUSTER;
      NodeIdentity identity =
          new NodeIdentity(
              shard.address(),
              null,
              NodeIdentity.Role.PRIMARY,
              shard.name(),
              cluster ? shard.slots() : List.of(),
              1);
      nodes.add(new NodeSnapshot(identity, null, null, null, null, keyspace, null, List.of()));
    }
    return new Snapshot(
        SnapshotMetadata.forFullRun("test", Instant.EPOCH, Instant.EPOCH), layout, nodes);
  }

  ExpectedDistribution computeExpected(ShardingScheme scheme) {
    Placement target = Placement.of(scheme);
    double[] counts = new double[target.getAddresses().size()];
    double[] sizes = new double[counts.length];
    double movedKeys = 0;
    double movedBytes = 0;
    for (SizedKey key : keys) {
      int node = target.findNodeByKey(key.name);
      counts[node]++;
      sizes[node] += key.bytes;
      if (!target
          .getAddresses()
          .get(node)
          .equals(currentPlacement.getAddresses().get(currentPlacement.findNodeByKey(key.name)))) {
        movedKeys++;
        movedBytes += key.bytes;
      }
    }
    return new ExpectedDistribution(
        counts,
        sizes,
        movedKeys / keys.size(),
        movedBytes / keys.stream().mapToLong(SizedKey::bytes).sum());
  }

  private DeploymentLayout createLayout() {
    if (currentPlacement.getAddresses().size() == 1) {
      return new DeploymentLayout(DeploymentLayout.Kind.STANDALONE, null);
    }
    return currentPlacement.followsClusterSlots()
        ? new DeploymentLayout(DeploymentLayout.Kind.CLUSTER, null)
        : new DeploymentLayout(DeploymentLayout.Kind.SHARDS, currentPlacement.getScheme());
  }
}
