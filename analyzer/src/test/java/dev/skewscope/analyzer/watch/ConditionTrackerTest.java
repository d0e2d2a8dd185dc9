package dev.skewscope.analyzer.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.watch.WatchEvent.Kind;
import dev.skewscope.model.snapshot.NodeReading;
import dev.skewscope.model.snapshot.Severity;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ConditionTrackerTest {
  private static final Duration COOLDOWN = Duration.ofMinutes(10);

  private final ConditionTracker tracker = new ConditionTracker(COOLDOWN);
  private final List<Kind> events = new ArrayList<>();
  private Instant now = Instant.EPOCH;
  private int reportCount;

  @Test
  void persistentSkewIsReportedOncePerDailyCycle() {
    for (int minute = 0; minute < 24 * 60; minute++) {
      advance(
          60, createSkew("a:1", Severity.WARNING, 3000 - 2000 * Math.cos(minute * Math.PI / 720)));
    }
    assertThat(reportCount).isEqualTo(1);
    assertThat(events).containsExactly(Kind.DETECTED);
  }

  @Test
  void reportsEverySpikeOnPersistentSkew() {
    advance(30, createSkew("a:1", Severity.WARNING, 1000));
    advance(40, createSkew("a:1", Severity.WARNING, 5000));
    assertThat(reportCount).isEqualTo(2);
    advance(3600, createSkew("a:1", Severity.WARNING, 1000));
    advance(40, createSkew("a:1", Severity.WARNING, 5000));
    assertThat(reportCount).isEqualTo(3);
    assertThat(events).containsExactly(Kind.DETECTED, Kind.WORSENED, Kind.WORSENED);
  }

  @Test
  void severityThatAlternatesIsReportedOnceForEachLevel() {
    for (int cycle = 0; cycle < 100; cycle++) {
      advance(10, createSkew("a:1", Severity.WARNING, 1000));
      advance(10, createSkew("a:1", Severity.CRITICAL, 1100));
    }
    assertThat(reportCount).isEqualTo(2);
  }

  @Test
  void recurringSkewIsReportedOncePerCooldown() {
    for (int cycle = 0; cycle < 60; cycle++) {
      advance(20, createSkew("a:1", Severity.WARNING, 1000));
      advance(40);
    }
    assertThat(reportCount).isEqualTo(6);
  }

  @Test
  void cooldownDoesNotHideAnotherNode() {
    advance(20, createSkew("a:1", Severity.WARNING, 1000));
    advance(20, createSkew("b:1", Severity.WARNING, 1000));
    assertThat(reportCount).isEqualTo(2);
  }

  @Test
  void briefAbsenceOrUnreadNodeDoesNotResolve() {
    advance(5, createSkew("a:1", Severity.WARNING, 1000));
    advance(3);
    for (int round = 0; round < 30; round++) {
      assertThat(tracker.addRound(now, List.of(), Set.of("a:1"))).isEmpty();
    }
    assertThat(events).containsExactly(Kind.DETECTED);
    advance(2);
    assertThat(events).containsExactly(Kind.DETECTED, Kind.RESOLVED);
  }

  private void advance(int seconds, NodeCondition... conditions) {
    for (int second = 0; second < seconds; second++) {
      now = now.plusSeconds(1);
      tracker
          .addRound(now, List.of(conditions), Set.of())
          .forEach(event -> events.add(event.event()));
      List<NodeCondition> dueConditions = tracker.listDueConditions(now);
      reportCount += dueConditions.isEmpty() ? 0 : 1;
      tracker.markReported(dueConditions, now);
    }
  }

  static NodeCondition createSkew(String node, Severity severity, double opsPerSecond) {
    return new NodeCondition(
        new NodeCondition.Id("traffic-skew", node),
        severity,
        NodeReading.Metric.COMMANDS,
        "",
        Map.of(MetricKey.OPS_PER_SECOND, opsPerSecond));
  }
}
