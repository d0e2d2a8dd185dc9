package dev.skewscope.collectors.pcap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skewscope.collectors.pcap.TestPacket.Endpoint;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.SlotRange;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class NodeMatcherTest {
  @Test
  void matchesHostNameByPortBesideExactAddress() {
    assertThat(matchNodes(createNode("cache:7001"), createNode("10.0.0.2:7002")))
        .isEqualTo(Map.of("cache:7001", "10.0.0.1:7001", "10.0.0.2:7002", "10.0.0.2:7002"));
  }

  @Test
  void doesNotMatchAnotherAddressBesideExactOne() {
    assertThat(matchNodes(createNode("10.0.0.7:7001"), createNode("10.0.0.2:7002")))
        .containsOnlyKeys("10.0.0.2:7002");
  }

  @Test
  void matchesRdbFilesByTheirSlots() {
    assertThat(matchNodes(createNode("x.rdb", "b"), createNode("y.rdb", "a")))
        .isEqualTo(Map.of("y.rdb", "10.0.0.1:7001", "x.rdb", "10.0.0.2:7002"));
  }

  @Test
  void rejectsCaptureOfAnotherDeployment() {
    assertThatThrownBy(() -> matchNodes(createNode("x.rdb"), createNode("y.rdb")))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("10.0.0.1:7001", "x.rdb");
  }

  /** The node owns the slots of {@code keys}. */
  private static NodeSnapshot createNode(String address, String... keys) {
    List<SlotRange> slots =
        List.of(keys).stream()
            .map(key -> HashSlots.of(key.getBytes(UTF_8)))
            .map(slot -> new SlotRange(slot, slot))
            .toList();
    return NodeSnapshot.createUncollected(
        new NodeIdentity(address, null, NodeIdentity.Role.PRIMARY, address, slots, 1), List.of());
  }

  private static Map<String, String> matchNodes(NodeSnapshot... nodes) {
    var capture = new TestCapture();
    capture.addConnection(Endpoint.of(1, 7001)).sendExchange("GET a", "$-1\r\n");
    capture.addConnection(Endpoint.of(2, 7002)).sendExchange("GET b", "$-1\r\n");
    PacketCaptureReader reader = TestCapture.readFile(capture.encodeFile());
    return NodeMatcher.matchServers(List.of(nodes), reader.finish()).entrySet().stream()
        .collect(
            Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().endpoint.toString()));
  }
}
