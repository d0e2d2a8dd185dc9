package dev.skewscope.collectors.pcap;

import static dev.skewscope.collectors.pcap.ReassemblyTest.getReplies;
import static dev.skewscope.collectors.pcap.TestCapture.getKeyCounts;
import static dev.skewscope.collectors.pcap.TestConnection.encodeRequests;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.model.snapshot.PacketCaptureStats.ErrorCount;
import dev.skewscope.model.snapshot.ReplyTotals;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReplyPairingTest {
  private static final String OK = "+OK\r\n";
  private static final String QUEUED = "+QUEUED\r\n";
  private static final String MISS = "$-1\r\n";
  private static final ReplyTotals ONE_MISS = new ReplyTotals(1, MISS.length(), 1, 0, 0);

  private final TestCapture capture = new TestCapture();
  private final TestConnection connection = capture.openConnection();

  @Test
  void splitsTransactionAndMgetRepliesByKey() {
    connection
        .sendRequest(encodeRequests("MULTI", "MGET a b", "INCR c", "EXEC"))
        .sendReply(OK + QUEUED + QUEUED + "*2\r\n*2\r\n$3\r\nabc\r\n" + MISS + "-WRONGTYPE x\r\n")
        .sendRequest(
            encodeRequests("MULTI", "GET discarded", "DISCARD", "MULTI", "GET aborted", "EXEC"))
        .sendReply(OK + QUEUED + OK + OK + QUEUED + "*-1\r\n");
    TrafficStats traffic = capture.readTraffic();
    assertThat(getKeyCounts(traffic)).containsOnlyKeys("a", "b", "c");
    assertThat(getReplies(traffic, "a")).isEqualTo(new ReplyTotals(1, 9, 0, 0, 0));
    assertThat(getReplies(traffic, "b")).isEqualTo(ONE_MISS);
    assertThat(traffic.packets().errors()).containsExactly(new ErrorCount("WRONGTYPE", "INCR", 1));
  }

  @Test
  void skipsPushesAndAttributesOfResp3() {
    String map = "%2\r\n+a\r\n,1.5\r\n+b\r\n~2\r\n#t\r\n=7\r\ntxt:abc\r\n";
    connection
        .sendRequest(encodeRequests("HGETALL map", "GET null", "HGETALL empty"))
        .sendReply(">2\r\n$10\r\ninvalidate\r\n*1\r\n$1\r\nk\r\n" + map)
        .sendReply("|1\r\n+ttl\r\n:3\r\n_\r\n>3\r\n$7\r\nmessage\r\n$1\r\nc\r\n$1\r\nm\r\n%0\r\n");
    TrafficStats traffic = capture.readTraffic();
    assertThat(getReplies(traffic, "map")).isEqualTo(new ReplyTotals(1, map.length(), 0, 0, 0));
    assertThat(getReplies(traffic, "null").misses()).isEqualTo(1);
    assertThat(getReplies(traffic, "empty").misses()).isEqualTo(1);
  }

  @Test
  void pairsAcrossSubscriptionOfResp2() {
    String message = encodeRequests("message a text");
    connection
        .sendExchange("SUBSCRIBE a b", confirm("subscribe", 1) + confirm("subscribe", 2) + message)
        .sendExchange("PING", message + "*2\r\n$4\r\npong\r\n$0\r\n\r\n")
        .sendExchange("UNSUBSCRIBE", confirm("unsubscribe", 1) + confirm("unsubscribe", 0))
        .sendExchange("LRANGE list 0 2", message)
        .sendExchange("GET a", MISS);
    TrafficStats traffic = capture.readTraffic();
    assertThat(traffic.packets().unpairedCommands()).isZero();
    assertThat(getReplies(traffic, "list").replyBytes()).isEqualTo(message.length());
    assertThat(getReplies(traffic, "a")).isEqualTo(ONE_MISS);
  }

  @Test
  void followsClientReplyMode() {
    connection
        .sendRequest(
            encodeRequests("CLIENT REPLY SKIP", "INCR silent", "GET a", "CLIENT REPLY OFF"))
        .sendRequest(encodeRequests("INCR silent", "INCR silent", "client reply on", "GET b"))
        .sendReply(MISS + OK + MISS);
    TrafficStats traffic = capture.readTraffic();
    assertThat(getKeyCounts(traffic)).isEqualTo(Map.of("silent", 3L, "a", 1L, "b", 1L));
    assertThat(getReplies(traffic, "b")).isEqualTo(ONE_MISS);
    assertThat(traffic.packets().unpairedCommands()).isZero();
  }

  @Test
  void parsesInlineCommands() {
    connection
        .sendRequest("get \"a \\x41\"\r\n\r\nSET 'b\\'' v\nGET")
        .sendRequest(" c\r\n")
        .sendReply(MISS + OK + MISS);
    assertThat(getKeyCounts(capture.readTraffic())).containsOnlyKeys("a A", "b'", "c");
  }

  @Test
  void countsRedirectsScriptKeysAndBlockedCommands() {
    connection
        .sendExchange("GET a", "-MOVED 15495 10.0.0.2:7000\r\n")
        .sendExchange("EVALSHA abc 1 script arg", ":1\r\n")
        .sendExchange("BLPOP queue 1", "*-1\r\n")
        .sendRequest(encodeRequests("BLPOP queue 0"));
    TrafficStats traffic = capture.readTraffic();
    assertThat(getKeyCounts(traffic)).isEqualTo(Map.of("a", 1L, "script", 1L, "queue", 2L));
    assertThat(getReplies(traffic, "a")).isEqualTo(new ReplyTotals(1, 28, 0, 0, 1));
    assertThat(getReplies(traffic, "queue").misses()).isZero();
  }

  @Test
  void retainsNoValueOrPassword() {
    connection
        .sendExchange("AUTH user secret", OK)
        .sendExchange("HELLO 3 AUTH user secret", "%0\r\n")
        .sendExchange("secret", "-ERR unknown command 'secret'\r\n")
        .sendExchange("CONFIG SET requirepass secret", OK)
        .sendExchange("ACL secret", "-ERR unknown subcommand\r\n")
        .sendExchange("EVAL secret 0 secret", "-SECRET from a script\r\n")
        .sendExchange("GETSET a secret", "$6\r\nsecret\r\n");
    TrafficStats traffic = capture.readTraffic();
    assertThat(traffic.commands()).isEqualTo(7);
    assertThat(traffic.toString()).doesNotContainIgnoringCase("secret");
  }

  private static String confirm(String kind, int subscriptionCount) {
    return "*3\r\n" + TestConnection.encodeBulk(kind) + "$1\r\na\r\n:" + subscriptionCount + "\r\n";
  }
}
