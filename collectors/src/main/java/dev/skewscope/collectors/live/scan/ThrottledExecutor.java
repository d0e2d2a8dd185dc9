package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.model.redis.ServerVersion;
import dev.skewscope.model.snapshot.CollectionGap;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends requests to a pipeline as fast as the rate controller and MONITOR backpressure allow. */
final class ThrottledExecutor {
  private static final long INITIAL_SAMPLE_INTERVAL_NANOS = 8_000_000;
  private static final long MAX_SAMPLE_INTERVAL_NANOS = 100_000_000;
  private static final Duration BACKPRESSURE_POLL_INTERVAL = Duration.ofMillis(50);

  private static final long MIN_BYTES_PER_STEP = 64;
  private static final long FULL_NODE_FREE_BYTES = 64 << 10;

  /** Valkey 9 parses a whole pipeline ahead, and holds each command's arguments as objects. */
  private static final long PARSED_COMMAND_BYTES = 192;

  /** A monitor whose buffer does not shrink for this long is stalled. */
  private static final long STALL_TIMEOUT_NANOS = 1_500_000_000;

  /** Supplies requests. It is exhausted when it returns null while no request is in flight. */
  interface RequestSource {
    @Nullable PipelinedRequest nextRequest(int maxSteps);
  }

  /** The scan was aborted on the client side. The message becomes the gap's reason. */
  static final class ScanAbortedException extends RuntimeException {
    ScanAbortedException(String reason) {
      super(reason);
    }

    CollectionGap toGap() {
      return new CollectionGap(
          CollectionGap.Source.SCAN, CollectionGap.Kind.CUT_SHORT, String.valueOf(getMessage()));
    }
  }

  private final RequestPipeline pipeline;
  private final CancellationToken cancellation;
  private final ScanRateController rateController;
  private final MonitorBackpressure backpressure;
  private final long parsedCommandBytes;
  private ServerLoadSample latestSample;
  private @Nullable ReplicationLag replicationLag;
  private boolean hasNewSample;
  private int samplesInFlight;
  private long sampleIntervalNanos = INITIAL_SAMPLE_INTERVAL_NANOS;
  private long sampleSentNanos = System.nanoTime() - MAX_SAMPLE_INTERVAL_NANOS;
  private long monitorBytesAtSample;
  private long freeBytes;
  private long bytesPerStep = MIN_BYTES_PER_STEP;

  ThrottledExecutor(RequestPipeline pipeline, double maxLoad, CancellationToken cancellation) {
    this.pipeline = pipeline;
    this.cancellation = cancellation;
    rateController = new ScanRateController(maxLoad, pipeline.getCapabilities().roundTripNanos());
    backpressure = new MonitorBackpressure(pipeline);
    ServerVersion version = pipeline.getCapabilities().info().getVersion();
    parsedCommandBytes = version.isValkey() && version.isAtLeast(9, 0) ? PARSED_COMMAND_BYTES : 0;
    latestSample = new ServerLoadSample(0, pipeline.getCapabilities().info(), 0, 0);
    freeBytes = latestSample.getFreeBytes();
  }

  /** While {@code lag} is low, the replication stream does not count as serving clients. */
  void setReplicationLag(ReplicationLag lag) {
    replicationLag = lag;
  }

  RequestPipeline getPipeline() {
    return pipeline;
  }

  int getMaxCursors() {
    return rateController.getMaxCursors();
  }

  ServerLoadSample getLatestSample() {
    return latestSample;
  }

  /** Waits for all requests in flight, and returns a new load sample. */
  ServerLoadSample sampleLoad() {
    requestLoadSample();
    pipeline.drain();
    return latestSample;
  }

  void execute(RequestSource source) {
    while (true) {
      if (cancellation.isCancelled()) {
        throw new ScanAbortedException(cancellation.getReason());
      }
      long startNanos = System.nanoTime();
      long stepsBefore = pipeline.getCompletedSteps();
      fillPipeline(source);
      if (pipeline.isEmpty()) {
        return;
      }
      if (rateController.isThrottling()) {
        pipeline.drain();
        long steps = pipeline.getCompletedSteps() - stepsBefore;
        cancellation.await(
            Duration.ofNanos(
                rateController.computePauseNanos(steps, System.nanoTime() - startNanos)));
      } else {
        pipeline.receive();
      }
    }
  }

  private void fillPipeline(RequestSource source) {
    rateController.limitMemory(freeBytes, bytesPerStep + parsedCommandBytes);
    int batchSteps = rateController.getBatchSteps();
    for (int availableSteps = rateController.getMaxStepsInFlight() - pipeline.getStepsInFlight();
        availableSteps > batchSteps / 2; ) {
      PipelinedRequest request = source.nextRequest(batchSteps);
      if (request == null) {
        return;
      }
      checkServerLoad();
      long bytesBefore = pipeline.getMonitorBytes();
      pipeline.send(request);
      if (request instanceof MemoryUsageRequest && request.getStepCount() > 0) {
        // MEMORY USAGE carries the key names that SCAN returns, so its size estimates both.
        long sentBytes = pipeline.getMonitorBytes() - bytesBefore;
        bytesPerStep = Math.max(MIN_BYTES_PER_STEP, sentBytes / request.getStepCount());
      }
      availableSteps -= request.getStepCount();
    }
  }

  /**
   * Load samples are pipelined with the scan. Blocks for one only after getSampleIntervalBytes of
   * MONITOR output.
   */
  private void checkServerLoad() {
    if (pipeline.getMonitorBytes() - monitorBytesAtSample > backpressure.getSampleIntervalBytes()) {
      requestLoadSample();
      while (samplesInFlight > (backpressure.hasMonitors() ? 0 : 1)) {
        pipeline.receive();
      }
    } else if (samplesInFlight == 0 && System.nanoTime() - sampleSentNanos > sampleIntervalNanos) {
      requestLoadSample();
    }
    if (hasNewSample) {
      waitForMonitorBuffers();
    }
  }

  private void waitForMonitorBuffers() {
    long minQueuedBytes = Long.MAX_VALUE;
    long lastShrinkNanos = System.nanoTime();
    while (true) {
      hasNewSample = false;
      MonitorBackpressure.Decision decision = backpressure.evaluate(latestSample);
      if (decision == MonitorBackpressure.Decision.PROCEED) {
        return;
      } else if (decision == MonitorBackpressure.Decision.WAIT_FOR_INFO
          || backpressure.getQueuedBytes() < minQueuedBytes) {
        minQueuedBytes = backpressure.getQueuedBytes();
        lastShrinkNanos = System.nanoTime();
      } else if (System.nanoTime() - lastShrinkNanos > STALL_TIMEOUT_NANOS) {
        throw new ScanAbortedException(backpressure.formatAbortReason());
      }
      if (cancellation.await(BACKPRESSURE_POLL_INTERVAL)) {
        throw new ScanAbortedException(cancellation.getReason());
      }
      sampleLoad();
    }
  }

  private void requestLoadSample() {
    // The server evicts before each command, so none may follow INFO's long reply on a full node.
    boolean isNodeFull = freeBytes < FULL_NODE_FREE_BYTES;
    if (isNodeFull) {
      pipeline.drain();
    }
    List<SingleCommandRequest> sections =
        List.of(
            new SingleCommandRequest(AllowedCommand.INFO, "commandstats"),
            new SingleCommandRequest(AllowedCommand.INFO));
    pipeline.send(new CommandGroupRequest(sections, () -> recordLoadSample(sections)));
    samplesInFlight++;
    sampleSentNanos = System.nanoTime();
    monitorBytesAtSample = pipeline.getMonitorBytes();
    sampleIntervalNanos = Math.min(MAX_SAMPLE_INTERVAL_NANOS, 2 * sampleIntervalNanos);
    if (isNodeFull) {
      pipeline.drain();
    }
  }

  private void recordLoadSample(List<SingleCommandRequest> sections) {
    Map<String, String> fields = new HashMap<>();
    sections.forEach(
        section -> fields.putAll(ServerCapabilities.parseInfo(section.getReply()).fields()));
    latestSample =
        new ServerLoadSample(
            System.nanoTime(),
            new InfoReply(fields),
            pipeline.getCompletedCommands(),
            pipeline.getCompletedSteps());
    rateController.setIgnoresReplication(
        replicationLag != null && replicationLag.update(latestSample));
    rateController.update(latestSample);
    freeBytes = latestSample.getFreeBytes();
    samplesInFlight--;
    hasNewSample = true;
  }
}
