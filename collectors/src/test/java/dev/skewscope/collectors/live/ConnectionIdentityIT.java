package dev.skewscope.collectors.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.skewscope.collectors.live.topology.ConnectionConfig;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.CollectionContext;
import dev.skewscope.collectors.source.ProgressListener;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestProxy;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Load balancers and expiring logins: a later connection is not equivalent to the first. */
class ConnectionIdentityIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();

  @Test
  void usesAnnouncedAddressWhenLoadBalancerChangesNode() {
    TestDeployment cluster = env.startCluster(List.of(1, 2), 0);
    cluster.populate(1, 900);
    TestProxy balancer = startLoadBalancer(index -> cluster.getPrimary(Math.min(index, 1)));

    Snapshot snapshot = auditWithReconnect(balancer);

    assertThat(TestCollections.getUnexpectedGaps(snapshot)).isEmpty();
    for (TestServer node : cluster.getNodes()) {
      assertThat(TestCollections.findNode(snapshot, node).keyspace().keys())
          .isEqualTo(node.callForLong("DBSIZE"));
    }
  }

  @Test
  void pinsPrimaryBehindSharedLoadBalancer() {
    TestDeployment server = env.startStandalone();
    server.populate(1, 500);
    TestServer replica = env.startReplica(server.getPrimary(0));
    TestProxy balancer =
        startLoadBalancer(index -> index % 3 == 0 ? server.getPrimary(0) : replica);

    Snapshot snapshot = auditWithReconnect(balancer);

    assertThat(TestCollections.getUnexpectedGaps(snapshot)).isEmpty();
    assertThat(TestCollections.countKeys(snapshot)).isEqualTo(500);
    assertThat(replica.countCalls("scan")).isZero();
  }

  @Test
  void reportsUnrelatedServersBehindOneAddress() {
    TestDeployment server = env.startStandalone();
    server.populate(1, 500);
    TestServer other = env.startServer();
    TestProxy balancer = startLoadBalancer(index -> index % 2 == 0 ? server.getPrimary(0) : other);

    Snapshot snapshot = auditWithReconnect(balancer);

    assertThat(TestCollections.countKeys(snapshot)).isEqualTo(500);
    assertThat(TestCollections.getUnexpectedGaps(snapshot))
        .extracting(CollectionGap::source, CollectionGap::kind)
        .containsExactly(tuple(CollectionGap.Source.CLUSTER, CollectionGap.Kind.FAILED));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void completesAfterLoginExpires(boolean alsoDisconnectsAfterScan) {
    TestDeployment cluster = env.startCluster(List.of(1), 0);
    cluster.populate(1, 500);
    TestServer node = cluster.getPrimary(0);
    node.call("ACL", "SETUSER", "iam", "on", ">token", "~*", "+@all");
    ProgressListener hook =
        new ProgressListener() {
          @Override
          public void beginPhase(String name, long total) {
            if (name.startsWith("Scanning")) {
              node.call("ACL", "SETUSER", "iam", "resetpass", ">other");
            }
          }

          @Override
          public void advance(long amount) {
            // The scan reports 0 keys once more, after its last command.
            if (alsoDisconnectsAfterScan && amount == 0 && node.countCalls("type") > 0) {
              node.call("CLIENT", "KILL", "USER", "iam");
            }
          }
        };
    CollectionConfig config =
        CollectionConfig.of(ConnectionConfig.of("iam:token@" + node.getAddress()), Duration.ZERO);

    Snapshot snapshot =
        new LiveSnapshotSource(config)
            .collect(new CollectionContext("dev", hook, new CancellationToken()));

    assertThat(TestCollections.getUnexpectedGaps(snapshot)).isEmpty();
    assertThat(TestCollections.countKeys(snapshot)).isEqualTo(500);
    assertThat(node.readInfo().containsKey("errorstat_WRONGPASS"))
        .isEqualTo(alsoDisconnectsAfterScan);
  }

  private TestProxy startLoadBalancer(IntFunction<TestServer> nodeByConnectionIndex) {
    AtomicInteger index = new AtomicInteger();
    return env.register(
        new TestProxy(() -> nodeByConnectionIndex.apply(index.getAndIncrement()).getPort()));
  }

  private static Snapshot auditWithReconnect(TestProxy balancer) {
    return TestCollections.collectWithHook(
        CollectionConfig.of(ConnectionConfig.of(balancer.getUri()), Duration.ZERO),
        "Scanning",
        _ -> balancer.disconnectAll());
  }
}
