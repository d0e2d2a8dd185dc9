package dev.skewscope.collectors.pcap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.skewscope.collectors.pcap.CaptureWriter.Format;
import dev.skewscope.collectors.pcap.CaptureWriter.Link;
import dev.skewscope.collectors.pcap.TestPacket.Endpoint;
import dev.skewscope.collectors.source.InputFile;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CaptureFormatTest {
  private final TestCapture capture = new TestCapture();

  @ParameterizedTest
  @EnumSource
  void readsEveryLinkTypeInEveryFormat(Link link) {
    capture.openConnection().sendExchange("GET a", "$-1\r\n");
    capture
        .addConnection(new Endpoint(1, 7000, true))
        .sendHandshake()
        .sendExchange("DEL b", ":1\r\n");
    for (Format format : Format.values()) {
      byte[] file = new CaptureWriter(format, link, 65_535).encodeFile(capture.getPackets());
      assertThat(TestCapture.readSnapshot(file).nodes())
          .extracting(
              NodeSnapshot::getAddress,
              node -> TestCapture.getKeyCounts(node.traffic()),
              node -> node.traffic().seconds(),
              node -> node.traffic().packets().commands().getFirst().maxLatencyMicros())
          .containsExactly(
              tuple("10.0.0.1:7000", Map.of("a", 1L), 0.0045, 500L),
              tuple("[2001:db8::1]:7000", Map.of("b", 1L), 0.0045, 500L));
    }
  }

  @Test
  void joinsRotatedAndCompressedFilesByTime(@TempDir Path directory) throws IOException {
    capture
        .openConnection()
        .sendExchange("SELECT 2", "+OK\r\n")
        .sendExchange("GET a", "$-1\r\n")
        .sendExchange("GET a", "$-1\r\n");
    List<TestPacket> packets = capture.getPackets();
    Path first = directory.resolve("capture9");
    Path second = directory.resolve("capture10.gz");
    Files.write(first, CaptureWriter.DEFAULT.encodeFile(packets.subList(0, 6)));
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(second))) {
      out.write(CaptureWriter.DEFAULT.encodeFile(packets.subList(6, 9)));
    }
    TrafficStats traffic =
        TestCapture.readSnapshot(List.of(new InputFile(second), new InputFile(first)))
            .nodes()
            .getFirst()
            .traffic();
    assertThat(traffic.keys().keys())
        .extracting(key -> key.key().database(), key -> key.replies().misses())
        .containsExactly(tuple(2, 2L));
    assertThat(traffic.seconds()).isEqualTo(0.004);
  }

  @Test
  void readsConcatenatedFilesAndReportsDropsAndTruncation() {
    capture.openConnection().sendExchange("GET a", "$-1\r\n").sendExchange("GET a", "$-1\r\n");
    var pcapng = new CaptureWriter(Format.PCAPNG, Link.LINUX_SLL2, 65_535);
    byte[] file = pcapng.encodeFile(capture.getPackets().subList(0, 5));
    file = TestPacket.concat(file, pcapng.encodeStatistics(3));
    file = TestPacket.concat(file, pcapng.encodeStatistics(7));
    file =
        TestPacket.concat(
            file, CaptureWriter.DEFAULT.encodeFile(capture.getPackets().subList(5, 7)));
    TrafficStats traffic = TestCapture.readTraffic(Arrays.copyOf(file, file.length - 3));
    assertThat(traffic.commands()).isEqualTo(2);
    assertThat(traffic.packets().unpairedCommands()).isEqualTo(1);
    assertThat(traffic.packets().input().droppedPackets()).isEqualTo(7);
    assertThat(traffic.packets().input().truncatedFiles()).isEqualTo(1);
  }

  @Test
  void rejectsInputWithoutCommandsWithCause() {
    assertRejected(new byte[0], "is empty");
    assertRejected("12:00:01 IP a > b: Flags [P.]".getBytes(UTF_8), "neither pcap nor pcapng");
    assertRejected(capture.encodeFile(), "has no packet");
    capture
        .openConnection()
        .sendRequest("GET /secret HTTP/1.1\r\n\r\n")
        .sendReply("HTTP/1.1 200\r\n");
    capture.openConnection().sendRequest("get secret\r\n").sendReply("END\r\n");
    assertRejected(capture.encodeFile(), "no Redis command");
    capture
        .openConnection()
        .sendRequest("\026\003\001\000\002hi")
        .sendReply("\026\003\003\000\001x");
    byte[] file = capture.encodeFile();
    assertRejected(file, "TLS traffic on port 7000");
    file[20] = 127;
    assertRejected(file, "unsupported link type 127");
    file[24 + 11] = 127;
    assertRejected(file, "corrupt at byte 24");
  }

  @Test
  void infersReplicasAndOmitsServersWithoutKeys() {
    capture.openConnection().sendExchange("SET a 1", "+OK\r\n");
    capture.addConnection(Endpoint.of(9, 7001)).sendHandshake().sendExchange("GET a", "$-1\r\n");
    capture.addConnection(Endpoint.of(9, 26_379)).sendHandshake().sendExchange("PING", "+PONG\r\n");
    capture
        .addConnection(TestCapture.SERVER)
        .sendRequest(TestConnection.encodeRequests("REPLCONF ACK 5"));
    assertThat(TestCapture.readSnapshot(capture.encodeFile()).nodes())
        .extracting(
            NodeSnapshot::getAddress, node -> node.member().role(), node -> node.member().shard())
        .containsExactly(
            tuple("10.0.0.1:7000", NodeIdentity.Role.PRIMARY, "10.0.0.1:7000"),
            tuple("10.0.0.9:7001", NodeIdentity.Role.REPLICA, "10.0.0.1:7000"));
  }

  @Test
  void infersReplicaByItsKeysWithoutReplicationLink() {
    List<TestConnection> connections =
        Stream.of(1, 2, 3).map(host -> capture.addConnection(Endpoint.of(host, 6379))).toList();
    for (int index = 0; index < 2000; index++) {
      connections.get(0).sendExchange("DEL a:" + index, ":1\r\n");
      connections.get(1).sendExchange("GET a:" + 3 * index, "$-1\r\n");
      connections.get(2).sendExchange("GET b:" + index, "$-1\r\n");
    }
    assertThat(TestCapture.readSnapshot(capture.encodeFile()).nodes())
        .extracting(node -> node.member().shard())
        .containsExactly("10.0.0.1:6379", "10.0.0.1:6379", "10.0.0.3:6379");
  }

  @Test
  void survivesMutatedFiles() throws IOException {
    capture.openConnection().sendExchange("MGET a b", "*2\r\n$1\r\nx\r\n_\r\n").sendFin();
    var random = new Random(1);
    for (int round = 0; round < 400; round++) {
      byte[] file =
          new CaptureWriter(Format.values()[round % 4], Link.values()[round / 4 % 8], 65_535)
              .encodeFile(capture.getPackets());
      for (int count = 0; count < 3; count++) {
        file[random.nextInt(file.length)] = (byte) random.nextInt();
      }
      PacketCaptureFuzzer.fuzzerTestOneInput(file);
    }
  }

  private static void assertRejected(byte[] file, String cause) {
    assertThatThrownBy(() -> TestCapture.readSnapshot(file))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("secret");
  }
}
