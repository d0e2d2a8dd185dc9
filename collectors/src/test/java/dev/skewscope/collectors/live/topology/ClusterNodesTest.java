package dev.skewscope.collectors.live.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.skewscope.collectors.resp.Address;
import dev.skewscope.model.snapshot.ClusterView;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.SlotRange;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class ClusterNodesTest {
  private static final Address SEED_ADDRESS = new Address("seed", 7000);

  @Test
  void parsesEveryLineFormat() {
    ClusterNodes nodes =
        ClusterNodes.parse(
            """
            a :7000@17000 myself,master - 0 0 1 connected 0-99 101 [5->-b] [200-<-c]
            b 2001:db8::1:7001@17001,b.example,shard-id=1 master,fail? - 0 0 2 connected 102-16382
            c 10.0.0.3:7002 slave,fail a 0 0 1 disconnected
            d :0@0 master,noaddr - 0 0 0 disconnected
            e 10.0.0.5:7004@17004 handshake - 0 0 0 disconnected
            """,
            SEED_ADDRESS);
    assertThat(nodes.entries())
        .extracting(
            ClusterNodes.Entry::getName,
            ClusterNodes.Entry::hostname,
            ClusterNodes.Entry::primaryId)
        .containsExactly(
            tuple("seed:7000", "", ""),
            tuple("[2001:db8::1]:7001", "b.example", ""),
            tuple("10.0.0.3:7002", "", "a"),
            tuple("d", "", ""));
    ClusterView view = nodes.toClusterView(false);
    assertThat(view.unassigned())
        .containsExactly(new SlotRange(100, 100), new SlotRange(16383, 16383));
    assertThat(view.openSlots())
        .containsExactly(
            new ClusterView.OpenSlot(5, false, "[2001:db8::1]:7001"),
            new ClusterView.OpenSlot(200, true, "10.0.0.3:7002"));
    assertThat(view.failed()).containsExactly("10.0.0.3:7002");
    assertThat(view.suspected()).containsExactly("[2001:db8::1]:7001");
  }

  @Test
  void digestDependsOnlyOnSlotOwners() {
    String firstLine = "a h:1@2 myself,master - 0 0 1 connected 0-5\n";
    String secondLine = "b h:2@3 master - 0 9 2 connected 6-9\n";
    assertThat(computeDigest(firstLine + secondLine))
        .isEqualTo(
            computeDigest(secondLine + firstLine.replace("myself,", "").replace("0-5", "0-4 5")))
        .isNotEqualTo(
            computeDigest(firstLine.replace("0-5", "0-6") + secondLine.replace("6-9", "7-9")));
  }

  @Property(seed = "21", tries = 200)
  void slotsRoundTrip(
      @ForAll @Size(max = 60) Set<@IntRange(min = 16_300, max = 16_383) Integer> slots) {
    String line = slots.stream().map(slot -> " " + slot).collect(Collectors.joining());
    ClusterNodes nodes =
        ClusterNodes.parse("a h:1@2 myself,master - 0 0 1 connected" + line, SEED_ADDRESS);
    assertThat(nodes.getOwnSlots().orElseThrow().stream().flatMapToInt(SlotRange::stream))
        .containsExactlyInAnyOrderElementsOf(slots);
  }

  @Property(seed = "22", tries = 200)
  void partitionsCoverEveryShardOnceInAnyOrder(
      @ForAll @IntRange(min = 1, max = 20) int shardCount,
      @ForAll @IntRange(min = 1, max = 7) int partitionCount,
      @ForAll Random random) {
    List<NodeIdentity> members = new ArrayList<>();
    for (int index = 0; index < shardCount; index++) {
      String id = "id" + random.nextLong();
      List<SlotRange> slots = index % 5 == 4 ? List.of() : List.of(new SlotRange(index, index));
      members.add(new NodeIdentity("p:" + index, id, NodeIdentity.Role.PRIMARY, id, slots, 1));
      members.add(
          new NodeIdentity("r:" + index, "r" + id, NodeIdentity.Role.REPLICA, id, List.of(), 1));
    }
    List<String> assigned = new ArrayList<>();
    for (int part = 1; part <= partitionCount; part++) {
      Collections.shuffle(members, random);
      Set<String> partitionShards =
          new CollectionPartition(part, partitionCount).selectShards(members);
      assertThat(partitionShards.size())
          .isBetween(shardCount / partitionCount, shardCount / partitionCount + 1);
      assigned.addAll(partitionShards);
    }
    assertThat(assigned).hasSize(shardCount).doesNotHaveDuplicates();
  }

  private static String computeDigest(String text) {
    return ClusterNodes.parse(text, SEED_ADDRESS).toClusterView(true).slotMapDigest();
  }
}
