package dev.skewscope.analyzer.watch;

import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.model.snapshot.Severity;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Follows conditions from round to round, and decides which of them need a report. A condition is
 * reported once while it lasts, and again only if it becomes critical or the node's load doubles.
 * One that recurs within the cool-down is reported when that has elapsed, if it still holds.
 */
public final class ConditionTracker {
  /** A condition near its threshold comes and goes, so it ends only after this many rounds. */
  private static final int ROUNDS_TO_RESOLVE = 5;

  private static final double WORSENING_FACTOR = 2;

  /** The weight of one round in the reference load, which follows slow changes such as a day's. */
  private static final double REFERENCE_SMOOTHING = 1.0 / 120;

  private final Duration cooldown;
  private final Map<NodeCondition.Id, TrackedCondition> trackedConditions = new LinkedHashMap<>();

  private static final class TrackedCondition {
    private final Map<MetricKey, Double> referenceLoad = new HashMap<>();
    private NodeCondition latestCondition;
    private Severity maxSeverity = Severity.INFO;
    private int absentRoundCount = ROUNDS_TO_RESOLVE;
    private @Nullable Instant reportedAt;
    private boolean isReported;
    private boolean isWorsened;

    TrackedCondition(NodeCondition condition) {
      latestCondition = condition;
    }

    boolean isActive() {
      return absentRoundCount < ROUNDS_TO_RESOLVE;
    }

    boolean exceedsReference() {
      return latestCondition.severity().compareTo(maxSeverity) > 0
          || latestCondition.load().entrySet().stream()
              .anyMatch(load ->
                  load.getValue()
                      > WORSENING_FACTOR
                          * referenceLoad.getOrDefault(load.getKey(), Double.MAX_VALUE));
    }

    void raiseReference() {
      maxSeverity =
          latestCondition.severity().isAtLeast(maxSeverity)
              ? latestCondition.severity()
              : maxSeverity;
      latestCondition.load().forEach((key, value) -> referenceLoad.merge(key, value, Math::max));
    }
  }

  public ConditionTracker(Duration cooldown) {
    this.cooldown = cooldown;
  }

  /**
   * Adds one round, and returns its changes of state.
   *
   * @param unevaluatedNodes nodes without a full window of polls, whose conditions are kept
   */
  public List<WatchEvent> addRound(
      Instant now, List<NodeCondition> conditions, Set<String> unevaluatedNodes) {
    List<WatchEvent> events = new ArrayList<>();
    conditions.forEach(condition -> updateCondition(condition, now).ifPresent(events::add));
    Set<NodeCondition.Id> presentIds =
        conditions.stream().map(NodeCondition::id).collect(Collectors.toSet());
    trackedConditions.forEach((id, state) -> {
      if (state.isActive() && !presentIds.contains(id) && !unevaluatedNodes.contains(id.node())) {
        state.absentRoundCount++;
        if (!state.isActive()) {
          events.add(
              new WatchEvent(
                  now,
                  WatchEvent.Kind.RESOLVED,
                  null,
                  id.rule(),
                  id.node(),
                  id.node() + " is within its limits again.",
                  null));
        }
      }
    });
    trackedConditions.values().removeIf(state -> !state.isActive() && !isInCooldown(state, now));
    return events;
  }

  private Optional<WatchEvent> updateCondition(NodeCondition condition, Instant now) {
    TrackedCondition state =
        trackedConditions.computeIfAbsent(condition.id(), _ -> new TrackedCondition(condition));
    boolean wasActive = state.isActive();
    state.latestCondition = condition;
    state.absentRoundCount = 0;
    state.isReported &= wasActive;
    state.isWorsened &= wasActive;
    boolean isWorsened = state.exceedsReference();
    if (isWorsened) {
      state.isWorsened = true;
      state.raiseReference();
    } else if (!isInCooldown(state, now)) {
      condition
          .load()
          .forEach((key, value) ->
              state.referenceLoad.merge(
                  key,
                  value,
                  (previousValue, _) ->
                      previousValue + REFERENCE_SMOOTHING * (value - previousValue)));
    }
    return wasActive && !isWorsened
        ? Optional.empty()
        : Optional.of(
            condition.createEvent(
                now, wasActive ? WatchEvent.Kind.WORSENED : WatchEvent.Kind.DETECTED));
  }

  /** The conditions that hold in the latest round and need a report. */
  public List<NodeCondition> listDueConditions(Instant now) {
    return trackedConditions.values().stream()
        .filter(state -> state.absentRoundCount == 0)
        .filter(state -> state.isWorsened || (!state.isReported && !isInCooldown(state, now)))
        .map(state -> state.latestCondition)
        .toList();
  }

  /** Records that a sample covers {@code conditions} as they are in the latest round. */
  public void markReported(List<NodeCondition> conditions, Instant now) {
    for (NodeCondition condition : conditions) {
      TrackedCondition state = trackedConditions.get(condition.id());
      if (state != null) {
        state.reportedAt = now;
        state.isReported = true;
        state.isWorsened = false;
        state.raiseReference();
      }
    }
  }

  /** The conditions that have been detected and not yet resolved. */
  public List<NodeCondition> listActiveConditions() {
    return trackedConditions.values().stream()
        .filter(TrackedCondition::isActive)
        .map(state -> state.latestCondition)
        .toList();
  }

  private boolean isInCooldown(TrackedCondition state, Instant now) {
    return state.reportedAt != null
        && Duration.between(state.reportedAt, now).compareTo(cooldown) < 0;
  }
}
