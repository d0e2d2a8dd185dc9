package dev.skewscope.cli.watch;

import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.Verdict;
import dev.skewscope.analyzer.watch.ConditionTracker;
import dev.skewscope.analyzer.watch.NodeCondition;
import dev.skewscope.analyzer.watch.ReadingHistory;
import dev.skewscope.analyzer.watch.WatchEvent;
import dev.skewscope.cli.pipeline.AnalysisPipeline;
import dev.skewscope.cli.pipeline.PipelineConfig;
import dev.skewscope.cli.pipeline.ReportDirectoryWriter;
import dev.skewscope.cli.pipeline.ReportWriter;
import dev.skewscope.collectors.live.poll.RollingNodePoller;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.CollectionContext;
import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.collectors.source.ProgressListener;
import dev.skewscope.collectors.source.SnapshotSource;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.error.RunFailedException;
import dev.skewscope.model.snapshot.Incident;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.ci.SecretMasker;
import dev.skewscope.reports.store.HistoryStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Samples incidents one at a time and writes their reports. A report is written once its sample
 * ends, and updated with the final peak and timeline when the incident ends. Only the session's
 * thread may call it; sampling and writing run in the background.
 */
final class IncidentRecorder {
  /** Bounds the quick scan, which slows down on a busy node, so that the report is not delayed. */
  private static final Duration MAX_SCAN_TIME = Duration.ofSeconds(60);

  /** The load rises for a few rounds after a detection, as the window of polls fills. */
  private static final Duration SETTLE_TIME =
      Duration.ofSeconds(RollingNodePoller.WINDOW_INTERVALS + 1);

  private static final int MAX_OPEN_INCIDENTS = 4;

  private final WatchConfig config;
  private final CollectionContext context;
  private final ConditionTracker tracker;
  private final ReadingHistory history;
  private final Consumer<WatchEvent> eventSink;
  private final List<OpenIncident> openIncidents = new ArrayList<>();
  private @Nullable OpenIncident current;
  private CompletableFuture<?> lastWrite = CompletableFuture.completedFuture(null);
  private volatile Verdict verdict = Verdict.PASS;

  private static final class OpenIncident {
    private final Map<NodeCondition.Id, Incident.Trigger> triggers = new LinkedHashMap<>();
    private final Instant detectedAt;
    private final CompletableFuture<Snapshot> sample;
    private volatile @Nullable Path directory;

    OpenIncident(Instant detectedAt, CompletableFuture<Snapshot> sample) {
      this.detectedAt = detectedAt;
      this.sample = sample;
    }
  }

  /** {@code eventSink} is called from background threads. */
  IncidentRecorder(
      WatchConfig config,
      CollectionContext context,
      ConditionTracker tracker,
      ReadingHistory history,
      Consumer<WatchEvent> eventSink) {
    this.config = config;
    this.context = context;
    this.tracker = tracker;
    this.history = history;
    this.eventSink = eventSink;
  }

  /** Advances the open incidents by one round, and starts a sample if one is due and allowed. */
  void update(
      Instant now, Function<Set<String>, SnapshotSource> samplerFactory, boolean maySample) {
    List<NodeCondition> dueConditions = tracker.listDueConditions(now);
    if (current == null && maySample && !dueConditions.isEmpty()) {
      Set<String> nodes =
          dueConditions.stream()
              .map(condition -> condition.id().node())
              .collect(Collectors.toSet());
      current = new OpenIncident(now, startSample(samplerFactory.apply(nodes)));
      addTriggers(current, dueConditions, now);
    } else if (current != null) {
      OpenIncident incident = current;
      boolean isSettling = now.isBefore(incident.detectedAt.plus(SETTLE_TIME));
      if (isSettling) {
        Set<String> nodes =
            incident.triggers.keySet().stream()
                .map(NodeCondition.Id::node)
                .collect(Collectors.toSet());
        addTriggers(
            incident,
            dueConditions.stream()
                .filter(condition -> nodes.contains(condition.id().node()))
                .toList(),
            now);
        tracker.markReported(
            tracker.listActiveConditions().stream()
                .filter(condition -> incident.triggers.containsKey(condition.id()))
                .toList(),
            now);
      } else if (incident.sample.isDone()) {
        submitReport(incident);
      }
    }
    while (openIncidents.size() > MAX_OPEN_INCIDENTS) {
      closeIncident(openIncidents.getFirst());
    }
    List.copyOf(openIncidents).stream()
        .filter(incident ->
            hasEnded(incident)
                || now.isAfter(incident.detectedAt.plus(ReadingHistory.MAX_FOLLOW_TIME)))
        .forEach(this::closeIncident);
  }

  boolean isSampling() {
    return current != null;
  }

  /**
   * Waits for the running sample and for every report. Returns FAIL if a report failed the gate,
   * and INCOMPLETE if one could not be written.
   */
  Verdict finish() {
    List.copyOf(openIncidents).forEach(this::closeIncident);
    if (current != null) {
      submitReport(current);
    }
    ParallelTasks.join(lastWrite);
    return verdict;
  }

  private void addTriggers(OpenIncident incident, List<NodeCondition> conditions, Instant now) {
    conditions.forEach(condition ->
        incident.triggers.computeIfAbsent(
            condition.id(), _ -> history.createTrigger(condition, now)));
    tracker.markReported(conditions, now);
  }

  private CompletableFuture<Snapshot> startSample(SnapshotSource sampler) {
    CancellationToken cancellation = context.cancellation().createChild();
    Duration timeLimit = config.collection().observeDuration().plus(MAX_SCAN_TIME);
    CompletableFuture.delayedExecutor(timeLimit.toMillis(), TimeUnit.MILLISECONDS)
        .execute(() ->
            cancellation.cancel(
                "an incident's sample is limited to "
                    + UnitFormat.formatSeconds((double) timeLimit.toSeconds())));
    return ParallelTasks.startTask(() -> {
      try {
        return sampler
            .collect(
                new CollectionContext(context.toolVersion(), ProgressListener.NONE, cancellation))
            .withDeploymentName(config.defaultDeploymentName());
      } finally {
        cancellation.cancel("the sample ended");
      }
    });
  }

  private void submitReport(OpenIncident incident) {
    current = null;
    try {
      ParallelTasks.join(incident.sample);
    } catch (RuntimeException e) {
      reportFailure(e);
      return;
    }
    openIncidents.add(incident);
    Snapshot snapshot = attachIncident(incident);
    var pipelineConfig =
        new PipelineConfig(
            config.resolvedPolicy(), null, null, config.history(), true, config.exports());
    submitWrite(() -> {
      AnalysisPipeline.WrittenReport report =
          new AnalysisPipeline(pipelineConfig).run(_ -> snapshot, context);
      incident.directory = report.directory();
      if (verdict == Verdict.PASS
          && report.result().findings().stream().anyMatch(AnalysisResult.GatedFinding::failsGate)) {
        verdict = Verdict.FAIL;
      }
      eventSink.accept(
          createReportEvent(
              report, Objects.requireNonNull(snapshot.incident()).triggers().getFirst()));
    });
  }

  private void closeIncident(OpenIncident incident) {
    openIncidents.remove(incident);
    Snapshot snapshot = attachIncident(incident);
    submitWrite(() -> {
      Path directory = incident.directory;
      // The retention may have deleted the run by now.
      if (directory != null && Files.isDirectory(directory)) {
        List<ReportWriter> writers = List.of(new ReportDirectoryWriter(directory));
        new AnalysisPipeline(
                new PipelineConfig(config.resolvedPolicy(), directory, null, null, true, writers))
            .run(_ -> snapshot, context);
      }
    });
  }

  private Snapshot attachIncident(OpenIncident incident) {
    Snapshot sample = incident.sample.join();
    List<String> primaries = sample.getPrimaries().stream().map(NodeSnapshot::getAddress).toList();
    return sample.withIncident(
        history.createIncident(
            List.copyOf(incident.triggers.values()), primaries, hasEnded(incident)));
  }

  private boolean hasEnded(OpenIncident incident) {
    return tracker.listActiveConditions().stream()
        .noneMatch(condition -> incident.triggers.containsKey(condition.id()));
  }

  /** Writes run in order. A failed one, as on a full disk, does not end the watch. */
  private void submitWrite(Runnable write) {
    CompletableFuture<?> previousWrite = lastWrite;
    lastWrite =
        ParallelTasks.startTask(() -> {
          ParallelTasks.join(previousWrite);
          try {
            write.run();
          } catch (RuntimeException e) {
            reportFailure(e);
          }
          return true;
        });
  }

  private void reportFailure(RuntimeException failure) {
    verdict = Verdict.INCOMPLETE;
    String cause =
        failure instanceof RunFailedException || failure instanceof BadInputException
            ? String.valueOf(failure.getMessage())
            : SecretMasker.maskText(failure.toString());
    eventSink.accept(
        WatchEvent.of(
            Instant.now(),
            WatchEvent.Kind.ERROR,
            null,
            "Cannot write an incident's report: " + cause));
  }

  /** The event goes to logs, so it names no key. */
  private static WatchEvent createReportEvent(
      AnalysisPipeline.WrittenReport report, Incident.Trigger trigger) {
    return new WatchEvent(
        Instant.now().truncatedTo(ChronoUnit.MILLIS),
        WatchEvent.Kind.REPORT,
        null,
        null,
        trigger.node(),
        trigger.formatSummary(),
        report.directory().resolve(HistoryStore.HTML_FILE_NAME).toString());
  }
}
