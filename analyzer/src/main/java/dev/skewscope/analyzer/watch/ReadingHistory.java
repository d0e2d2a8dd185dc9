package dev.skewscope.analyzer.watch;

import dev.skewscope.model.snapshot.Incident;
import dev.skewscope.model.snapshot.NodeReading;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The last few minutes of each node's readings, from which an incident's course is computed. */
public final class ReadingHistory {
  /** How long after its detection an incident is followed. The history must span it. */
  public static final Duration MAX_FOLLOW_TIME = Duration.ofMinutes(2);

  private static final Duration LEAD_TIME = Duration.ofMinutes(1);
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);
  private static final int MAX_READINGS = 240;
  private static final double MIN_RISE_RATIO = 1.1;
  private static final int MAX_TIMELINES = 6;

  /** The readings before a detection that may already be part of the incident. */
  private static final int DETECTION_READINGS = 5;

  /** A reading is part of a rise once it has covered this fraction of it. */
  private static final double ONSET_FRACTION = 0.2;

  private final Map<String, Deque<NodeReading>> readingsByNode = new LinkedHashMap<>();

  /** Adds one round's {@code readings}, and drops the nodes that {@code snapshot} no longer has. */
  public void addRound(Snapshot snapshot, Map<String, NodeReading> readings) {
    readingsByNode
        .keySet()
        .retainAll(
            snapshot.nodes().stream().map(NodeSnapshot::getAddress).collect(Collectors.toSet()));
    readings.forEach((address, reading) -> {
      Deque<NodeReading> nodeReadings =
          readingsByNode.computeIfAbsent(address, _ -> new ArrayDeque<>());
      nodeReadings.add(reading);
      if (nodeReadings.size() > MAX_READINGS) {
        nodeReadings.remove();
      }
    });
  }

  /** Oldest first. */
  public List<NodeReading> getReadings(String address) {
    Deque<NodeReading> readings = readingsByNode.get(address);
    return readings == null ? List.of() : List.copyOf(readings);
  }

  /** Finds the start of {@code condition}, which was just detected, and the value before it. */
  public Incident.Trigger createTrigger(NodeCondition condition, Instant now) {
    NodeReading.Metric metric = condition.metric();
    List<NodeReading> readings = getMeasuredReadings(condition.id().node(), metric);
    double[] values = readings.stream().mapToDouble(reading -> getValue(metric, reading)).toArray();
    int earlierCount = Math.max(0, values.length - DETECTION_READINGS);
    double peak = Arrays.stream(values).skip(earlierCount).max().orElse(0);
    Double before = null;
    int startIndex = 0;
    if (earlierCount > 0) {
      int from = (int) Math.max(0, earlierCount - LEAD_TIME.toSeconds());
      before =
          Arrays.stream(values, from, earlierCount)
              .sorted()
              .toArray()[(earlierCount - from - 1) / 2];
      // A node is also skewed when its peers' load falls, and then has no rise of its own.
      startIndex =
          peak > MIN_RISE_RATIO * before
              ? findOnsetIndex(values, earlierCount, before + ONSET_FRACTION * (peak - before))
              : earlierCount;
    }
    Instant startedAt =
        readings.isEmpty() ? now : readings.get(startIndex).at().minus(POLL_INTERVAL);
    return updatePeak(
        new Incident.Trigger(
            condition.id().rule(), condition.id().node(), metric, startedAt, before, 0, startedAt));
  }

  /** Describes the course of {@code triggers} until now; {@code peers} are shown beside them. */
  public Incident createIncident(
      List<Incident.Trigger> triggers, List<String> peers, boolean hasEnded) {
    Instant startedAt =
        Collections.min(triggers.stream().map(Incident.Trigger::startedAt).toList());
    Instant from = startedAt.minus(LEAD_TIME);
    List<Incident.Timeline> timelines =
        Stream.concat(triggers.stream().map(Incident.Trigger::node), peers.stream())
            .distinct()
            .limit(MAX_TIMELINES)
            .map(node ->
                new Incident.Timeline(
                    node,
                    getReadings(node).stream()
                        .filter(reading -> reading.at().isAfter(from))
                        .toList()))
            .toList();
    List<Incident.Trigger> updatedTriggers = triggers.stream().map(this::updatePeak).toList();
    Instant endedAt =
        hasEnded ? Collections.max(updatedTriggers.stream().map(this::findEnd).toList()) : null;
    return new Incident(startedAt, endedAt, updatedTriggers, timelines);
  }

  /** The start of the run of values above {@code threshold} that reaches past {@code fromIndex}. */
  private static int findOnsetIndex(double[] values, int fromIndex, double threshold) {
    int index = fromIndex;
    while (index < values.length - 1 && values[index] <= threshold) {
      index++;
    }
    while (index > 0 && values[index - 1] > threshold) {
      index--;
    }
    return index;
  }

  private Incident.Trigger updatePeak(Incident.Trigger trigger) {
    return getMeasuredReadings(trigger.node(), trigger.metric()).stream()
        .filter(reading -> reading.at().isAfter(trigger.startedAt()))
        .max(Comparator.comparingDouble(reading -> getValue(trigger.metric(), reading)))
        .map(peak ->
            new Incident.Trigger(
                trigger.rule(),
                trigger.node(),
                trigger.metric(),
                trigger.startedAt(),
                trigger.before(),
                getValue(trigger.metric(), peak),
                peak.at()))
        .orElse(trigger);
  }

  /** The time of the last reading that is clearly above the latest one. */
  private Instant findEnd(Incident.Trigger trigger) {
    List<NodeReading> readings = getMeasuredReadings(trigger.node(), trigger.metric());
    double latestValue = readings.isEmpty() ? 0 : getValue(trigger.metric(), readings.getLast());
    double threshold = latestValue + ONSET_FRACTION * (trigger.peak() - latestValue);
    return readings.reversed().stream()
        .filter(reading -> getValue(trigger.metric(), reading) >= threshold)
        .map(NodeReading::at)
        .findFirst()
        .orElse(trigger.peakAt());
  }

  private List<NodeReading> getMeasuredReadings(String address, NodeReading.Metric metric) {
    return getReadings(address).stream()
        .filter(reading -> metric.findValue(reading) != null)
        .toList();
  }

  private static double getValue(NodeReading.Metric metric, NodeReading reading) {
    return Objects.requireNonNull(metric.findValue(reading));
  }
}
