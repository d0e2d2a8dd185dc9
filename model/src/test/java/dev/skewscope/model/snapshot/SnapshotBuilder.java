package dev.skewscope.model.snapshot;

import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.text.KeyEscaping;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Builds internally consistent snapshots: added keys and traffic appear in the slots, shapes, top
 * lists, INFO and counters alike. Primaries are indexed from 0; see {@link #getPrimaryAddress}. \n
 *
 * <pre>
 * {@code\nnewCluster(1, 1, 1).addDefaultData().addDefaultTraffic()\n    .configureNode(2, node -> node.addBigKey("cart:9:items", "hash", 200 * MIB, 900_000))\n    .build();\n}
 * </pre>
 */
public final class SnapshotBuilder {
  public static final long MIB = 1 << 20;
  public static final Instant START = Instant.parse("2026-03-02T10:00:00Z");

  private final List<NodeBuilder> nodes = new ArrayList<>();
  private final List<NodeBuilder> primaries = new ArrayList<>();
  private final RandomNoise noise = new RandomNoise();
  private DeploymentLayout layout;
  private SnapshotMetadata metadata =
      SnapshotMetadata.forFullRun("0.1.0", START, START.plusSeconds(15));

  private SnapshotBuilder(DeploymentLayout.Kind kind, double... shares) {
    layout = new DeploymentLayout(kind, null);
    boolean cluster = kind == DeploymentLayout.Kind.CLUSTER;
    double total = Arrays.stream(shares).sum();
    double cumulativeShare = 0;
    for (int index = 0; index < shares.length; index++) {
      int first = (int) Math.round(HashSlots.COUNT * cumulativeShare / total);
      cumulativeShare += shares[index];
      int end = (int) Math.round(HashSlots.COUNT * cumulativeShare / total);
      List<SlotRange> slots = end > first ? List.of(new SlotRange(first, end - 1)) : List.of();
      String id = "%040x".formatted(index + 1);
      NodeIdentity identity =
          cluster
              ? new NodeIdentity(
                  getPrimaryAddress(index), id, NodeIdentity.Role.PRIMARY, id, slots, 1)
              : new NodeIdentity(
                  getPrimaryAddress(index),
                  null,
                  NodeIdentity.Role.PRIMARY,
                  getPrimaryAddress(index),
                  List.of(),
                  shares[index]);
      primaries.add(new NodeBuilder(identity, kind, slots, noise));
    }
    nodes.addAll(primaries);
  }

  /** An empty, idle cluster whose primaries own slots in these proportions. */
  public static SnapshotBuilder newCluster(double... slotShares) {
    return new SnapshotBuilder(DeploymentLayout.Kind.CLUSTER, slotShares);
  }

  public static SnapshotBuilder newEvenCluster(int primaryCount) {
    return newCluster(DoubleStream.generate(() -> 1).limit(primaryCount).toArray());
  }

  public static SnapshotBuilder newStandalone() {
    return new SnapshotBuilder(DeploymentLayout.Kind.STANDALONE, 1);
  }

  /** Standalone shards with these weights, which their data follows. */
  public static SnapshotBuilder newShards(double... weights) {
    return new SnapshotBuilder(DeploymentLayout.Kind.SHARDS, weights);
  }

  /** Saved MONITOR output: traffic and nothing else. */
  public static SnapshotBuilder newCapture() {
    SnapshotBuilder builder = newStandalone();
    builder.primaries.getFirst().captureOnly = true;
    return builder;
  }

  public static String getPrimaryAddress(int primaryIndex) {
    return "10.0.0." + (primaryIndex + 1) + ":6379";
  }

  /** The address of that primary's first replica. */
  public static String getReplicaAddress(int primaryIndex) {
    return "10.0.1." + (primaryIndex + 1) + ":6379";
  }

  /** Adds {@code replicasPerPrimary} replicas to every primary, each on its own host. */
  public SnapshotBuilder addReplicas(int replicasPerPrimary) {
    for (int replicaNumber = 1; replicaNumber <= replicasPerPrimary; replicaNumber++) {
      for (int index = 0; index < primaries.size(); index++) {
        addReplica(index, "10.0." + replicaNumber + "." + (index + 1) + ":6379");
      }
    }
    return this;
  }

  public SnapshotBuilder addReplica(int primaryIndex, String address) {
    nodes.add(
        primaries.get(primaryIndex).createReplica(address, "%040x".formatted(nodes.size() + 1)));
    return this;
  }

  /**
   * Enables random variation of the counts and sizes added after this call. Without a seed they are
   * exact.
   */
  public SnapshotBuilder setSeed(long seed) {
    noise.setSeed(seed);
    return this;
  }

  /** For each primary, 100,000 keys of three shapes that take about 100 MiB. */
  public SnapshotBuilder addDefaultData() {
    long count = primaries.size();
    return addKeys("session:*", 40_000 * count, 800)
        .addKeys("cache:product:*", 30_000 * count, 2_000)
        .addKeys("user:*:profile", 30_000 * count, 400);
  }

  /** For each primary, 5,000 commands per second over the shapes of {@link #addDefaultData}. */
  public SnapshotBuilder addDefaultTraffic() {
    int count = primaries.size();
    return addTraffic("session:*", 1_500 * count, 500 * count)
        .addTraffic("cache:product:*", 1_400 * count, 100 * count)
        .addTraffic("user:*:profile", 1_300 * count, 200 * count);
  }

  /** Keys that are spread evenly over the slots. */
  public SnapshotBuilder addKeys(String shape, long keyCount, long bytesPerKey) {
    primaries.forEach(
        node -> node.addKeys(shape, Math.round(keyCount * node.getSlotFraction()), bytesPerKey));
    return this;
  }

  /** Commands a second that are spread evenly over the slots. */
  public SnapshotBuilder addTraffic(String shape, double reads, double writes) {
    primaries.forEach(node ->
        node.addTraffic(shape, reads * node.getSlotFraction(), writes * node.getSlotFraction()));
    return this;
  }

  /** Reads with a Zipf distribution; the most popular keys are listed by name. */
  public SnapshotBuilder addZipfReads(String shape, double reads, int keyCount, double exponent) {
    double total =
        IntStream.rangeClosed(1, keyCount)
            .mapToDouble(keyRank -> Math.pow(keyRank, -exponent))
            .sum();
    double namedKeyRate = 0;
    for (int rank = 1; rank <= Math.min(keyCount, 20 * primaries.size()); rank++) {
      double rate = reads * Math.pow(rank, -exponent) / total;
      String name = shape.replace("*", Long.toString(noise.nextId(rank)));
      primaries.get(findOwnerIndex(name)).addHotKey(name, shape, rate, 0, 100);
      namedKeyRate += rate;
    }
    return addTraffic(shape, reads - namedKeyRate, 0);
  }

  /** The primary whose slots really hold that key, or that tag. */
  public int findOwnerIndex(String key) {
    int slot = HashSlots.of(KeyEscaping.unescape(key));
    return IntStream.range(0, primaries.size())
        .filter(index -> primaries.get(index).ownsSlot(slot))
        .findFirst()
        .orElseThrow();
  }

  public SnapshotBuilder configureNode(int primaryIndex, Consumer<NodeBuilder> configurer) {
    configurer.accept(primaries.get(primaryIndex));
    return this;
  }

  /** Configures the node at {@code address}, which may be a replica. */
  public SnapshotBuilder configureNode(String address, Consumer<NodeBuilder> configurer) {
    configurer.accept(
        nodes.stream()
            .filter(index -> index.getAddress().equals(address))
            .findFirst()
            .orElseThrow());
    return this;
  }

  public SnapshotBuilder configureAllNodes(Consumer<NodeBuilder> configurer) {
    nodes.forEach(configurer);
    return this;
  }

  /** As with {@code --no-scan}, {@code --no-monitor} or {@code --no-clients}. */
  public SnapshotBuilder skipSource(CollectionGap.Source source) {
    return configureAllNodes(node -> node.addGap(source, CollectionGap.Kind.SKIPPED));
  }

  public SnapshotBuilder setScheme(@Nullable ShardingScheme scheme) {
    layout = new DeploymentLayout(layout.kind(), scheme);
    return this;
  }

  public SnapshotBuilder setMetadata(SnapshotMetadata newMetadata) {
    metadata = newMetadata;
    return this;
  }

  public SnapshotBuilder setStartTime(Instant start) {
    return setMetadata(
        SnapshotMetadata.forFullRun(metadata.toolVersion(), start, start.plusSeconds(15)));
  }

  public Snapshot build() {
    return new Snapshot(metadata, layout, nodes.stream().map(NodeBuilder::build).toList());
  }
}
