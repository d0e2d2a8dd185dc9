package dev.skewscope.analyzer.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.model.snapshot.Incident;
import dev.skewscope.model.snapshot.NodeReading;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReadingHistoryTest {
  private static final Snapshot SNAPSHOT = SnapshotBuilder.newStandalone().build();
  private static final String NODE = SnapshotBuilder.getPrimaryAddress(0);

  private final ReadingHistory history = new ReadingHistory();
  private Instant now = Instant.EPOCH;

  @Test
  void incidentHasStartPeakEndAndPrecedingMinute() {
    addReadings(1000, 300);
    addReadings(3, 1500);
    Incident.Trigger trigger = createTrigger();
    addReadings(20, 1500);
    addReadings(1, 1850);
    addReadings(16, 1500);
    addReadings(8, 300);
    Incident incident = history.createIncident(List.of(trigger), List.of(), true);
    assertThat(incident.startedAt()).isEqualTo(Instant.ofEpochSecond(1000));
    assertThat(incident.endedAt()).isEqualTo(Instant.ofEpochSecond(1040));
    assertThat(incident.triggers())
        .containsExactly(
            new Incident.Trigger(
                "traffic-skew",
                NODE,
                NodeReading.Metric.COMMANDS,
                Instant.ofEpochSecond(1000),
                300.0,
                1850,
                Instant.ofEpochSecond(1024)));
    assertThat(incident.timelines().getFirst().readings()).hasSize(60 + 48);
  }

  @Test
  void conditionAtStartupHasNoEarlierValue() {
    addReadings(4, 1500);
    assertThat(createTrigger().before()).isNull();
    assertThat(createTrigger().startedAt()).isEqualTo(Instant.EPOCH);
  }

  @Test
  void constantSkewStartsAtDetectionWindow() {
    addReadings(40, 300);
    addReadings(30, 303);
    assertThat(createTrigger().startedAt()).isEqualTo(Instant.ofEpochSecond(65));
  }

  @Test
  void sizeIsBounded() {
    addReadings(1000, 300);
    int readingCount = history.getReadings(NODE).size();
    addReadings(1000, 300);
    assertThat(history.getReadings(NODE)).hasSize(readingCount);
  }

  private Incident.Trigger createTrigger() {
    return history.createTrigger(ConditionTrackerTest.createSkew(NODE, Severity.WARNING, 0), now);
  }

  private void addReadings(int count, double opsPerSecond) {
    for (int index = 0; index < count; index++) {
      now = now.plusSeconds(1);
      history.addRound(
          SNAPSHOT, Map.of(NODE, new NodeReading(now, null, opsPerSecond, null, null, null, null)));
    }
  }
}
