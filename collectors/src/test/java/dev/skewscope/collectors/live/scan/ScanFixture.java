package dev.skewscope.collectors.live.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.ConnectionFactory;
import dev.skewscope.collectors.resp.Endpoint;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.ProgressListener;
import dev.skewscope.collectors.testing.TestClient;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyLimit;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.SlotRange;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Scans test servers. A test sets only the fields that it needs. */
final class ScanFixture implements AutoCloseable {
  final CancellationToken cancellation = new CancellationToken();
  boolean quick;
  boolean samplesFirst;
  double maxLoad = ScanSettings.DEFAULT.maxLoad();
  List<KeyLimit> keyLimits = ScanSettings.DEFAULT.keyLimits();
  boolean readFrequencies;
  Set<Integer> openSlots = Set.of();
  private ProgressListener progress = ProgressListener.NONE;
  private final ConnectionFactory connectionFactory;

  ScanFixture() {
    this(Duration.ofSeconds(60));
  }

  ScanFixture(Duration timeout) {
    connectionFactory = new ConnectionFactory(timeout, cancellation);
  }

  /** SET commands for keys named {@code prefix} plus a number. */
  static Stream<List<Object>> createSetCommands(String prefix, int count, int valueBytes) {
    String value = "v".repeat(valueBytes);
    return IntStream.range(0, count)
        .mapToObj(index -> TestClient.command("SET", prefix + index, value));
  }

  /** Asserts that {@code result} has no gap, and returns its keyspace. */
  static KeyspaceStats requireComplete(KeyspaceScanner.ScanResult result) {
    assertThat(result.gaps()).isEmpty();
    return result.keyspace();
  }

  static KeyDetail findLargestKeyDetail(KeyspaceStats keyspace, String name) {
    return keyspace.largestKeys().keys().stream()
        .filter(key -> key.key().name().equals(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError(name + " is not in " + keyspace.largestKeys()))
        .detail();
  }

  /** Runs {@code action} on the scan's thread, once it has counted {@code keyCount} keys. */
  void runAfterKeys(long keyCount, Runnable action) {
    ProgressListener previousListener = progress;
    AtomicLong counted = new AtomicLong();
    progress =
        new ProgressListener() {
          @Override
          public void advance(long amount) {
            previousListener.advance(amount);
            if (counted.getAndAdd(amount) < keyCount && counted.get() >= keyCount) {
              action.run();
            }
          }
        };
  }

  Endpoint createEndpoint(int port) {
    return connectionFactory.createEndpoint(new Address("127.0.0.1", port));
  }

  KeyspaceScanner.ScanResult scan(TestServer standalone) {
    return scan(standalone, standalone.getPort());
  }

  /** Through a proxy's port. */
  KeyspaceScanner.ScanResult scan(TestServer standalone, int port) {
    NodeIdentity identity = createIdentity(standalone, List.of());
    return scan(
        port,
        identity,
        new DeploymentLayout(DeploymentLayout.Kind.STANDALONE, null),
        List.of(identity));
  }

  KeyspaceScanner.ScanResult scan(TestDeployment cluster, TestServer primary) {
    return scan(cluster, primary, primary.getPort());
  }

  /** Through the port of a proxy or a replica. */
  KeyspaceScanner.ScanResult scan(TestDeployment cluster, TestServer primary, int port) {
    List<NodeIdentity> members =
        cluster.primaries().stream()
            .map(node -> createIdentity(node, getSlotRanges(cluster, node)))
            .toList();
    NodeIdentity identity = members.get(cluster.primaries().indexOf(primary));
    return scan(port, identity, new DeploymentLayout(DeploymentLayout.Kind.CLUSTER, null), members);
  }

  KeyspaceScanner.ScanResult scan(
      int port, NodeIdentity primary, DeploymentLayout layout, List<NodeIdentity> members) {
    var target =
        new ScanTarget(
            createEndpoint(port), primary, layout, members, openSlots, readFrequencies, null);
    var settings = new ScanSettings(quick, maxLoad, List.of(), false, keyLimits);
    PreliminarySample sample =
        samplesFirst
            ? PreliminarySample.read(target, settings, cancellation, ProgressListener.NONE).sample()
            : null;
    return KeyspaceScanner.scan(target, settings, sample, cancellation, progress);
  }

  static NodeIdentity createIdentity(TestServer node, List<SlotRange> slots) {
    return new NodeIdentity(
        node.getAddress(), null, NodeIdentity.Role.PRIMARY, node.getAddress(), slots, 1);
  }

  private static List<SlotRange> getSlotRanges(TestDeployment cluster, TestServer node) {
    int first = cluster.slotOwners().indexOf(node);
    return first < 0
        ? List.of()
        : List.of(new SlotRange(first, cluster.slotOwners().lastIndexOf(node)));
  }

  @Override
  public void close() {
    connectionFactory.close();
  }
}
