package dev.skewscope.cli.watch;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.analyzer.gate.Verdict;
import dev.skewscope.analyzer.watch.ConditionDetector;
import dev.skewscope.analyzer.watch.ConditionTracker;
import dev.skewscope.analyzer.watch.NodeChangeDetector;
import dev.skewscope.analyzer.watch.ReadingHistory;
import dev.skewscope.analyzer.watch.WatchEvent;
import dev.skewscope.analyzer.watch.WatchState;
import dev.skewscope.cli.pipeline.ResolvedPolicy;
import dev.skewscope.collectors.live.DeploymentWatcher;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.CollectionContext;
import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.collectors.source.ProgressListener;
import dev.skewscope.collectors.source.SnapshotSource;
import dev.skewscope.model.snapshot.NodeReading;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Polls a deployment once a second, evaluates the rules on each round, and records incidents. */
public final class WatchSession implements AutoCloseable {
  private static final Duration ROUND_INTERVAL = Duration.ofSeconds(1);

  /** After a late round, the next waits this long, since a rate over a short interval is noisy. */
  private static final Duration MIN_PAUSE = Duration.ofMillis(250);

  private static final int MAX_RECENT_EVENTS = 20;

  private final WatchConfig config;
  private final CollectionContext context;
  private final DeploymentWatcher watcher;
  private final ConditionTracker tracker;
  private final IncidentRecorder recorder;
  private final ReadingHistory history = new ReadingHistory();
  private final NodeChangeDetector changeDetector = new NodeChangeDetector();
  private final Queue<WatchEvent> pendingEvents = new ConcurrentLinkedQueue<>();
  private final Deque<WatchEvent> recentEvents = new ArrayDeque<>();
  private final AtomicReference<@Nullable String> requestedNode = new AtomicReference<>();
  private @Nullable String sampledNode;
  private @Nullable CompletableFuture<DeploymentModel> nodeSample;

  /** Connects to the deployment, and throws as an audit does if that fails. */
  public WatchSession(WatchConfig config, CollectionContext context) {
    this.config = config;
    this.context = context;
    tracker = new ConditionTracker(config.cooldown());
    recorder = new IncidentRecorder(config, context, tracker, history, pendingEvents::add);
    watcher =
        new DeploymentWatcher(
            config.collection(),
            context,
            ConditionDetector.computeMinListedBufferBytes(config.resolvedPolicy().policy()));
  }

  /**
   * Runs until the duration elapses or the context is cancelled. A cancelled watch passes, since
   * that is how it normally ends.
   */
  public Verdict run(WatchListener listener) {
    long startNanos = System.nanoTime();
    Duration duration = config.duration();
    Snapshot snapshot;
    Duration pause;
    do {
      long roundStartNanos = System.nanoTime();
      snapshot = runRound(listener);
      pause =
          Collections.max(
              List.of(MIN_PAUSE, ROUND_INTERVAL.minusNanos(System.nanoTime() - roundStartNanos)));
    } while ((duration == null
            || Duration.ofNanos(System.nanoTime() - startNanos).compareTo(duration) < 0)
        && !context.cancellation().await(pause));
    Verdict verdict = recorder.finish();
    publishEvents(listener);
    if (context.cancellation().isCancelled()) {
      return Verdict.PASS;
    }
    return PolicyGate.getIncompleteReasons(snapshot).isEmpty() ? verdict : Verdict.INCOMPLETE;
  }

  /** Requests a traffic sample of one node, to start once no other sample runs. Thread-safe. */
  public void requestNodeSample(String address) {
    requestedNode.set(address);
  }

  private Snapshot runRound(WatchListener listener) {
    DeploymentWatcher.PollRound round = watcher.poll();
    Snapshot polledSnapshot = round.snapshot().withDeploymentName(config.defaultDeploymentName());
    if (context.cancellation().isCancelled()) {
      return polledSnapshot;
    }
    ResolvedPolicy policy = config.resolvedPolicy();
    Snapshot snapshot = policy.redactIfNeeded(polledSnapshot);
    Instant now = snapshot.provenance().endedAt();
    history.addRound(snapshot, round.readings());
    pendingEvents.addAll(changeDetector.detectChanges(snapshot));
    Set<String> unevaluatedNodes =
        snapshot.nodes().stream()
            .filter(node -> node.activity() == null)
            .map(NodeSnapshot::getAddress)
            .collect(Collectors.toSet());
    // Until the first window is full, a memory skew would be reported apart from a traffic skew.
    if (unevaluatedNodes.size() < snapshot.nodes().size()) {
      AnalysisResult result =
          PolicyGate.evaluate(
              snapshot, policy.policy(), null, LocalDate.now(ZoneOffset.UTC), policy.redactor());
      pendingEvents.addAll(
          tracker.addRound(now, ConditionDetector.detectConditions(result), unevaluatedNodes));
    }
    // One sample at a time: two MONITOR connections would double the cost that the guards allow.
    boolean isSamplingNode = nodeSample != null && !nodeSample.isDone();
    recorder.update(now, watcher::createIncidentSampler, !isSamplingNode);
    if (!isSamplingNode && !recorder.isSampling()) {
      startRequestedSample();
    }
    publishEvents(listener);
    listener.onState(createState(snapshot));
    return snapshot;
  }

  private void startRequestedSample() {
    String address = requestedNode.getAndSet(null);
    if (address == null) {
      return;
    }
    SnapshotSource sampler = watcher.createNodeSampler(address);
    CancellationToken cancellation = context.cancellation().createChild();
    ResolvedPolicy policy = config.resolvedPolicy();
    sampledNode = address;
    nodeSample =
        ParallelTasks.startTask(() -> {
          try {
            Snapshot sample =
                sampler.collect(
                    new CollectionContext(
                        context.toolVersion(), ProgressListener.NONE, cancellation));
            return DeploymentModel.of(policy.redactIfNeeded(sample), policy.policy().patterns());
          } finally {
            cancellation.cancel("the sample ended");
          }
        });
  }

  private void publishEvents(WatchListener listener) {
    for (WatchEvent event = pendingEvents.poll(); event != null; event = pendingEvents.poll()) {
      listener.onEvent(event);
      recentEvents.add(event);
      if (recentEvents.size() > MAX_RECENT_EVENTS) {
        recentEvents.remove();
      }
    }
  }

  private WatchState createState(Snapshot snapshot) {
    Map<String, List<NodeReading>> readings = new HashMap<>();
    snapshot
        .nodes()
        .forEach(node -> readings.put(node.getAddress(), history.getReadings(node.getAddress())));
    String requested = requestedNode.get();
    WatchState.NodeSample sample = null;
    if (requested != null) {
      sample = new WatchState.NodeSample(requested, null);
    } else if (sampledNode != null && nodeSample != null) {
      sample =
          new WatchState.NodeSample(sampledNode, nodeSample.isDone() ? nodeSample.join() : null);
    }
    return new WatchState(
        snapshot,
        readings,
        tracker.listActiveConditions(),
        List.copyOf(recentEvents),
        recorder.isSampling(),
        sample);
  }

  @Override
  public void close() {
    watcher.close();
  }
}
