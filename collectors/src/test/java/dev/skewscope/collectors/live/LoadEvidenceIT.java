package dev.skewscope.collectors.live;

import static dev.skewscope.collectors.testing.TestClient.command;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The evidence for load that no live key accounts for. */
class LoadEvidenceIT {
  @AutoClose private final TestEnvironment environment = new TestEnvironment();

  private static NodeSnapshot collectNode(TestServer server) {
    return TestCollections.findNode(TestCollections.collect(server.getUri()), server);
  }

  @Test
  void countsExpiredKeysThatScanFrees() {
    // Redis 7 added the option that permits DEBUG.
    boolean needsDebugOption =
        !environment.startServer().readInfo().get("redis_version").startsWith("6.");
    TestServer server =
        needsDebugOption
            ? environment.startServer("--enable-debug-command", "yes")
            : environment.startServer();
    server.call("DEBUG", "SET-ACTIVE-EXPIRE", 0);
    server.load(
        IntStream.range(0, 1000)
            .mapToObj(index -> command("SET", "live:" + index, "v", "EX", 9999)));
    server.load(
        IntStream.range(0, 2000)
            .mapToObj(index -> command("SET", "otp:" + index, "e".repeat(1000), "PX", 1)));
    server.call("SET", "last", "v", "PX", 5);
    TestEnvironment.waitUntil(
        "the last key expires", () -> server.callForLong("EXISTS", "last") == 0);
    KeyspaceStats.ExpiredKeys expiredKeys = collectNode(server).keyspace().expiredKeys();
    assertThat(expiredKeys.keys()).isEqualTo(2000);
    assertThat(expiredKeys.freedBytes()).isBetween(1_500_000L, 3_000_000L);
    assertThat(collectNode(server).keyspace().expiredKeys()).isNull();
  }

  @Test
  void readsConsumerGroupsOfLargeStreamAndToleratesDenial() {
    TestServer server = environment.startServer();
    server.call("XGROUP", "CREATE", "jobs", "billing", "0", "MKSTREAM");
    server.load(
        IntStream.range(0, 1200)
            .mapToObj(_ -> command("XADD", "jobs", "*", "f", "v".repeat(10_000))));
    server.call("XREADGROUP", "GROUP", "billing", "worker", "COUNT", 30, "STREAMS", "jobs", ">");
    assertThat(
            collectNode(server)
                .keyspace()
                .largestKeys()
                .keys()
                .getFirst()
                .detail()
                .consumerGroups())
        .isEqualTo(new KeyDetail.ConsumerGroups(1, 1, 30));
    server.call("ACL", "SETUSER", "default", "-xinfo");
    NodeSnapshot deniedNode = collectNode(server);
    assertThat(deniedNode.keyspace().largestKeys().keys().getFirst().detail())
        .extracting(KeyDetail::length, KeyDetail::consumerGroups)
        .containsExactly(1200L, null);
    assertThat(TestCollections.getUnexpectedGaps(deniedNode)).isEmpty();
  }

  @Test
  void listsQueryBufferOfIncompleteCommand() throws IOException {
    TestServer server = environment.startServer();
    Socket client =
        environment.register(new Socket(InetAddress.getLoopbackAddress(), server.getPort()));
    client
        .getOutputStream()
        .write(
            ("CLIENT SETNAME uploader\r\n*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$4000000\r\n"
                    + "v".repeat(3_000_000))
                .getBytes(UTF_8));
    TestEnvironment.waitUntil(
        "the server reads the input",
        () -> server.readInfoField("total_net_input_bytes") >= 3_000_000);
    assertThat(collectNode(server).clients().queryBuffers())
        .singleElement()
        .satisfies(buffer -> {
          assertThat(buffer.name()).isEqualTo("uploader");
          assertThat(buffer.bytes()).isGreaterThanOrEqualTo(3_000_000);
        });
  }

  @Test
  void countsSubscribersOfPublishedChannel() {
    TestDeployment deployment = environment.startStandalone();
    TestServer server = deployment.getPrimary(0);
    for (int count = 0; count < 3; count++) {
      environment.openClient(server).call("SUBSCRIBE", "événements");
    }
    environment.startTraffic(deployment, List.of(command("PUBLISH", "événements", "m")), 200);
    NodeSnapshot node =
        TestCollections.findNode(
            TestCollections.collectWithObservation(2, server.getUri()), server);
    assertThat(node.activity().expireCycleMillis()).isNotNull();
    assertThat(node.clients().subscriptions())
        .containsExactly(new ClientBufferStats.Subscription("événements", false, 3));
  }
}
