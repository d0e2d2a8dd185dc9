package dev.skewscope.analyzer.gate;

import static dev.skewscope.model.snapshot.SnapshotBuilder.START;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getReplicaAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newCluster;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import dev.skewscope.model.snapshot.SnapshotMerger;
import dev.skewscope.model.snapshot.SnapshotMerger.PartialSnapshot;
import dev.skewscope.model.snapshot.SnapshotMetadata;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SnapshotMergerTest {
  private static final Snapshot FULL_SNAPSHOT = createClusterBuilder().build();

  private static SnapshotBuilder createClusterBuilder() {
    return newCluster(3, 1, 1).addReplicas(1).addDefaultData();
  }

  /** Part {@code number} contains the shard at index {@code number - 1}. */
  private static PartialSnapshot createPart(Snapshot fullSnapshot, int number, int count) {
    String shard = fullSnapshot.getPrimaries().get(number - 1).member().shard();
    List<CollectionGap> otherPartGaps =
        List.of(
            new CollectionGap(
                CollectionGap.Source.NODE, CollectionGap.Kind.ELSEWHERE, "elsewhere"));
    SnapshotMetadata metadata = fullSnapshot.provenance();
    return new PartialSnapshot(
        "part" + number,
        new Snapshot(
            new SnapshotMetadata(
                "0.1.0",
                metadata.startedAt(),
                metadata.endedAt(),
                List.of(number),
                count,
                List.of(),
                null,
                null),
            fullSnapshot.layout(),
            fullSnapshot.nodes().stream()
                .map(node ->
                    node.member().shard().equals(shard)
                        ? node
                        : NodeSnapshot.createUncollected(node.member(), otherPartGaps))
                .toList()));
  }

  private static PartialSnapshot createPart(int number) {
    return createPart(FULL_SNAPSHOT, number, 3);
  }

  private static void assertRejected(String expectedMessage, PartialSnapshot... parts) {
    assertThatThrownBy(() -> SnapshotMerger.merge(List.of(parts)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(expectedMessage)
        .hasMessageContaining(parts[0].name());
  }

  @Test
  void mergesPartsInAnyOrder() {
    Snapshot mergedSnapshot =
        SnapshotMerger.merge(List.of(createPart(3), createPart(1), createPart(2)));
    assertThat(mergedSnapshot.nodes()).isEqualTo(FULL_SNAPSHOT.nodes());
    assertThat(PolicyGate.evaluate(mergedSnapshot).findings())
        .isNotEmpty()
        .isEqualTo(PolicyGate.evaluate(FULL_SNAPSHOT).findings());
    assertThat(PolicyGate.evaluate(mergedSnapshot).incomplete()).isEmpty();
  }

  @Test
  void reportsIncompleteForMissingPart() {
    AnalysisResult report =
        PolicyGate.evaluate(SnapshotMerger.merge(List.of(createPart(1), createPart(3))));
    assertThat(report.verdict()).isEqualTo(Verdict.INCOMPLETE);
    assertThat(report.incomplete())
        .singleElement()
        .asString()
        .contains("2/3", getPrimaryAddress(1));
  }

  @Test
  void countsShardOnceAfterFailoverBetweenParts() {
    Snapshot mergedSnapshot =
        SnapshotMerger.merge(
            List.of(
                createPart(1),
                createPart(TopologyChanges.simulateFailover(FULL_SNAPSHOT, 1), 2, 3),
                createPart(3)));
    assertThat(mergedSnapshot.getPrimaries())
        .extracting(NodeSnapshot::getAddress)
        .containsExactlyInAnyOrder(
            getPrimaryAddress(0), getReplicaAddress(1), getPrimaryAddress(2));
    assertThat(PolicyGate.evaluate(mergedSnapshot).incomplete()).isEmpty();
  }

  @Test
  void rejectsPartsOfDifferentCollections() {
    assertRejected("Part 1/3 is repeated", createPart(1), createPart(2), createPart(1));
    assertRejected(
        "the whole deployment",
        new PartialSnapshot("a", FULL_SNAPSHOT),
        new PartialSnapshot("b", FULL_SNAPSHOT));
    assertRejected("different collections", createPart(1), createPart(FULL_SNAPSHOT, 2, 4));
    Snapshot otherCluster =
        TopologyChanges.mapIdentities(
            FULL_SNAPSHOT,
            identity ->
                new NodeIdentity(
                    identity.address(),
                    "f" + identity.id(),
                    identity.role(),
                    "f" + identity.shard(),
                    identity.slots(),
                    1));
    assertRejected("different clusters", createPart(1), createPart(otherCluster, 2, 3));
    Snapshot nextDaySnapshot =
        createClusterBuilder().setStartTime(START.plus(Duration.ofDays(1))).build();
    assertRejected("earlier collection", createPart(1), createPart(nextDaySnapshot, 2, 3));
  }
}
