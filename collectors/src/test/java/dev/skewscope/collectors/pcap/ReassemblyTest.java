package dev.skewscope.collectors.pcap;

import static dev.skewscope.collectors.pcap.TestCapture.getKeyCounts;
import static dev.skewscope.collectors.pcap.TestConnection.encodeBulk;
import static dev.skewscope.collectors.pcap.TestConnection.encodeRequests;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.pcap.TestPacket.Endpoint;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.ReplyTotals;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ReassemblyTest {
  private static final String HIT = encodeBulk("x".repeat(30));
  private static final String MISS = "$-1\r\n";

  /** A value that is itself a sequence of requests, as a stored AOF is. */
  private static final String RESP_VALUE = encodeRequests("GET fake").repeat(12);

  @Property(tries = 25, seed = "1")
  void countsExactlyWithAnySegmentationDuplicatesAndLateRetransmissions(@ForAll long seed) {
    var random = new Random(seed);
    var capture = new TestCapture();
    TestConnection connection = capture.openConnection();
    List<TestPacket> packets = capture.getPackets();
    for (int round = 0; round < 10; round++) {
      int start = packets.size();
      sendInFragments(
          encodeRequests("GET hit", "SET blob " + RESP_VALUE, "GET miss"),
          connection::sendRequest,
          random);
      Collections.shuffle(packets.subList(start, packets.size()), random);
      start = packets.size();
      sendInFragments(HIT + "+OK\r\n" + MISS, connection::sendReply, random);
      Collections.shuffle(packets.subList(start, packets.size()), random);
      // A mirror can deliver a reply before the request.
      Collections.swap(packets, start, start - random.nextInt(2));
      packets.add(packets.get(random.nextInt(packets.size())));
    }
    TrafficStats traffic = capture.readTraffic();
    assertThat(getKeyCounts(traffic)).isEqualTo(Map.of("hit", 10L, "blob", 10L, "miss", 10L));
    assertThat(getReplies(traffic, "hit"))
        .isEqualTo(new ReplyTotals(10, 10L * HIT.length(), 0, 0, 0));
    assertThat(getReplies(traffic, "miss").misses()).isEqualTo(10);
  }

  @Property(tries = 60, seed = "1")
  void neverCountsValueTextOrMispairsAfterLossOrLateStart(@ForAll long seed) {
    var random = new Random(seed);
    var capture = new TestCapture();
    TestConnection connection = capture.addConnection(Endpoint.of(1, 6379));
    String request = encodeRequests("GET hit", "SET blob " + RESP_VALUE, "GET miss");
    for (int round = 0; round < 12; round++) {
      sendInFragments(request, connection::sendRequest, random);
      sendInFragments(HIT + "+OK\r\n" + MISS, connection::sendReply, random);
    }
    List<TestPacket> packets = capture.getPackets();
    packets.subList(0, random.nextInt(6)).clear();
    packets.removeIf(_ -> random.nextInt(25) == 0);
    for (int round = 0; round < 5; round++) {
      connection.sendExchange("GET last", MISS);
    }
    TrafficStats traffic = capture.readTraffic();
    assertThat(getKeyCounts(traffic)).doesNotContainKey("fake").containsEntry("last", 5L);
    for (TrafficStats.Key key : traffic.keys().keys()) {
      long expectedBytes = key.key().name().equals("hit") ? HIT.length() : MISS.length();
      assertThat(key.replies().replyBytes()).isEqualTo(key.replies().replies() * expectedBytes);
    }
  }

  @Test
  void ignoresValueThatStartsCapture() {
    var capture = new TestCapture();
    capture
        .addConnection(TestCapture.SERVER)
        .sendRequest(RESP_VALUE)
        .sendReply(HIT)
        .sendRequest("\r\n")
        .sendReply("+OK\r\n")
        .sendExchange("GET real", MISS);
    assertThat(getKeyCounts(capture.readTraffic())).isEqualTo(Map.of("real", 1L));
  }

  @Test
  void pairsSingleCommandOfEstablishedConnection() {
    var capture = new TestCapture();
    capture.addConnection(TestCapture.SERVER).sendExchange("GET a", MISS);
    assertThat(getReplies(capture.readTraffic(), "a").misses()).isEqualTo(1);
  }

  @Test
  void doesNotPairWithReplyThatWasOutstandingAtStart() {
    var capture = new TestCapture();
    TestConnection connection = capture.addConnection(TestCapture.SERVER);
    connection.sendExchange("GET a", HIT).sendReply(MISS).sendExchange("GET a", MISS);
    TrafficStats traffic = capture.readTraffic();
    assertThat(traffic.commands()).isEqualTo(2);
    assertThat(getReplies(traffic, "a")).isEqualTo(new ReplyTotals(1, MISS.length(), 1, 0, 0));
  }

  @Test
  void countsRequestsAfterGapAndReportsLoss() {
    var capture = new TestCapture();
    TestConnection connection = capture.openConnection();
    for (String key : List.of("a", "lost", "b", "unpaired", "c")) {
      connection.sendExchange("GET " + key, MISS);
    }
    capture.getPackets().remove(10);
    capture.getPackets().remove(5);
    var node = TestCapture.readSnapshot(capture.encodeFile()).nodes().getFirst();
    assertThat(getKeyCounts(node.traffic())).containsOnlyKeys("a", "b", "unpaired", "c");
    assertThat(getReplies(node.traffic(), "unpaired").replies()).isZero();
    assertThat(node.traffic().packets().input().streamGaps()).isEqualTo(2);
    assertThat(node.traffic().packets().unparsedRequestBytes())
        .isEqualTo(encodeRequests("GET lost").length());
    assertThat(node.gaps())
        .extracting(CollectionGap::kind)
        .containsExactly(CollectionGap.Kind.CUT_SHORT);
  }

  @Test
  void measuresValuesTruncatedBySnapshotLength() {
    var capture = new TestCapture();
    String value = "v".repeat(20_000);
    capture
        .openConnection()
        .sendExchange("SET a " + value, "+OK\r\n")
        .sendExchange("GET a", encodeBulk(value));
    var writer = new CaptureWriter(CaptureWriter.Format.PCAP, CaptureWriter.Link.ETHERNET, 128);
    TrafficStats traffic = TestCapture.readTraffic(writer.encodeFile(capture.getPackets()));
    assertThat(getReplies(traffic, "a"))
        .isEqualTo(new ReplyTotals(2, 5 + encodeBulk(value).length(), 0, 0, 0));
    assertThat(traffic.keys().keys().getFirst().requestBytes()).isEqualTo(20_001);
  }

  @Test
  void countsRequestsOfOneDirectionalCapture() {
    var capture = new TestCapture();
    TestConnection connection = capture.addConnection(TestCapture.SERVER);
    for (int round = 0; round < 20; round++) {
      connection.sendExchange("GET a", MISS);
      capture.getPackets().removeLast();
    }
    TrafficStats traffic = capture.readTraffic();
    assertThat(traffic.commands()).isEqualTo(20);
    assertThat(traffic.packets().unpairedCommands()).isEqualTo(20);
  }

  @Test
  void ignoresEstablishedReplicationLink() {
    var capture = new TestCapture();
    TestConnection connection = capture.addConnection(TestCapture.SERVER);
    for (int round = 0; round < 20; round++) {
      connection.sendReply(encodeRequests("SET replicated 1")).sendReply(encodeRequests("PING"));
      connection.sendRequest(encodeRequests("REPLCONF ACK " + round));
    }
    capture.openConnection().sendExchange("GET a", MISS);
    var nodes = TestCapture.readSnapshot(capture.encodeFile()).nodes();
    assertThat(nodes).singleElement().extracting(node -> node.traffic().commands()).isEqualTo(1L);
    assertThat(nodes.getFirst().activity().netOutBytes()).isEqualTo(MISS.length());
  }

  @Test
  void countsReusedPortButNotLateDuplicate() {
    var capture = new TestCapture();
    TestConnection connection = capture.openConnection();
    connection.sendExchange("GET a", MISS).sendFin();
    capture.getPackets().addAll(List.copyOf(capture.getPackets().subList(3, 5)));
    connection.sendHandshake().sendExchange("GET a", MISS);
    assertThat(getReplies(capture.readTraffic(), "a").misses()).isEqualTo(2);
  }

  @Test
  void countsUnansweredRequestsAboveMemoryBudget() {
    var capture = new TestCapture();
    capture.openConnection().sendRequest(encodeRequests("GET a").repeat(150_000));
    assertThat(capture.readTraffic().commands()).isEqualTo(150_000);
  }

  static ReplyTotals getReplies(TrafficStats traffic, String key) {
    return traffic.keys().keys().stream()
        .filter(row -> row.key().name().equals(key))
        .findFirst()
        .orElseThrow()
        .replies();
  }

  private static void sendInFragments(String text, Consumer<String> sender, Random random) {
    for (int offset = 0; offset < text.length(); ) {
      int end = Math.min(text.length(), offset + 1 + random.nextInt(text.length() / 2));
      sender.accept(text.substring(offset, end));
      offset = end;
    }
  }
}
