package dev.skewscope.collectors.pcap;

import static dev.skewscope.collectors.pcap.TestCapture.SERVER;
import static dev.skewscope.collectors.pcap.TestConnection.encodeRequests;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.pcap.TestPacket.Endpoint;
import dev.skewscope.collectors.source.InputFile;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A request that is captured at two points counts once. */
class DuplicateTrafficTest {
  private static final String MISS = "$-1\r\n";
  private static final int SOURCE_ADDRESS_OFFSET = 12;
  private static final int SOURCE_PORT_OFFSET = 20;

  private final TestCapture capture = new TestCapture();

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void countsTranslatedConnectionAtServerAddress(boolean hasHandshake) {
    sendReads(hasHandshake ? capture.openConnection() : capture.addConnection(SERVER), 20);
    List<TestPacket> packets = new ArrayList<>();
    for (TestPacket packet : capture.getPackets()) {
      boolean isReply = ByteBuffer.wrap(packet.ip()).getShort(SOURCE_PORT_OFFSET) == SERVER.port();
      byte[] translated = packet.ip().clone();
      ByteBuffer.wrap(translated).putInt(SOURCE_ADDRESS_OFFSET + (isReply ? 0 : 4), 0x0A60_0001);
      var outerPacket = new TestPacket(packet.timestampMicros(), translated);
      packets.addAll(isReply ? List.of(packet, outerPacket) : List.of(outerPacket, packet));
    }
    Snapshot snapshot = TestCapture.readSnapshot(CaptureWriter.DEFAULT.encodeFile(packets));
    assertThat(countCommands(snapshot)).isEqualTo(Map.of("10.0.0.1:7000", 20L));
    assertThat(snapshot.nodes().getFirst().traffic().packets().unpairedCommands()).isZero();
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 100, 2_000_000})
  void countsOnceInFilesOfClientAndServerHosts(long clockOffsetMicros, @TempDir Path directory)
      throws IOException {
    for (int index = 0; index < 3; index++) {
      sendReads(capture.openConnection(), 5).sendFin();
    }
    sendReads(capture.addConnection(SERVER), 5);
    Path first = Files.write(directory.resolve("client"), capture.encodeFile());
    capture
        .getPackets()
        .replaceAll(
            packet -> new TestPacket(packet.timestampMicros() + clockOffsetMicros, packet.ip()));
    Path second = Files.write(directory.resolve("server"), capture.encodeFile());
    assertThat(
            countCommands(
                TestCapture.readSnapshot(List.of(new InputFile(first), new InputFile(second)))))
        .isEqualTo(Map.of("10.0.0.1:7000", 20L));
  }

  @Test
  void omitsProxyWhoseServersAreCaptured() {
    TestConnection client = capture.addConnection(Endpoint.of(5, 22121)).sendHandshake();
    List<TestConnection> backends =
        List.of(capture.openConnection(), capture.addConnection(Endpoint.of(2, 7000)));
    for (int index = 0; index < 40; index++) {
      client.sendRequest(encodeRequests("SET key:" + index + " v"));
      backends.get(index % 2).sendExchange("SET key:" + index + " v", "+OK\r\n");
      client.sendReply("+OK\r\n");
    }
    Snapshot snapshot = TestCapture.readSnapshot(capture.encodeFile());
    assertThat(countCommands(snapshot))
        .isEqualTo(Map.of("10.0.0.1:7000", 20L, "10.0.0.2:7000", 20L));
    assertThat(snapshot.nodes().getFirst().traffic().packets().input().proxyPorts())
        .containsExactly(22121);
  }

  @Test
  void keepsSlowServerThatSharesHotKey() {
    TestConnection slow = capture.addConnection(Endpoint.of(2, 7000)).sendHandshake();
    TestConnection fastConnection = capture.openConnection();
    for (int index = 0; index < 100; index++) {
      slow.sendRequest(encodeRequests("GET hot"));
      fastConnection.sendExchange("GET hot", MISS);
      slow.sendReply(MISS);
    }
    sendReads(slow, 10);
    assertThat(countCommands(TestCapture.readSnapshot(capture.encodeFile())))
        .isEqualTo(Map.of("10.0.0.1:7000", 100L, "10.0.0.2:7000", 110L));
  }

  private static TestConnection sendReads(TestConnection connection, int count) {
    for (int index = 0; index < count; index++) {
      connection.sendExchange("GET key:" + index, MISS);
    }
    return connection;
  }

  private static Map<String, Long> countCommands(Snapshot snapshot) {
    return snapshot.nodes().stream()
        .collect(Collectors.toMap(NodeSnapshot::getAddress, node -> node.traffic().commands()));
  }
}
