package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.model.snapshot.CollectionGap;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** The state that every kind of scan of one node shares: its pacing, cursors and inspections. */
final class ScanSession {
  /** With fewer keys, one cursor finishes in about the time that it takes to set up several. */
  private static final int MIN_KEYS_TO_PARTITION = 4 * DatabaseScan.KEYS_PER_RANGE;

  final RequestPipeline pipeline;
  final ThrottledExecutor executor;
  final KeyInspectionPolicy policy;
  final KeyInspectionQueue inspectionQueue;

  /** The server's seeded hash makes a sample random; this only breaks ties. */
  final Random random = new Random(1);

  private final boolean readsFrequencies;
  private CursorOrder cursorOrder = CursorOrder.UNKNOWN;
  private long listedKeyCount;

  ScanSession(
      RequestPipeline pipeline,
      ScanTarget target,
      ScanSettings settings,
      CancellationToken cancellation) {
    this.pipeline = pipeline;
    executor = new ThrottledExecutor(pipeline, settings.maxLoad(), cancellation);
    if (target.primaryOffset() != null) {
      executor.setReplicationLag(new ReplicationLag(target.primaryOffset()));
    }
    policy = new KeyInspectionPolicy(pipeline.getCapabilities(), settings.keyLimits());
    inspectionQueue = new KeyInspectionQueue(policy);
    readsFrequencies = target.readFrequencies() && pipeline.getCapabilities().usesLfu();
  }

  /**
   * Probes the largest of {@code databases}, if a sample or several cursors depend on its order.
   */
  void detectCursorOrder(SortedMap<Integer, Long> databases, boolean maySample) {
    Map.Entry<Integer, Long> largestDatabase =
        Collections.max(databases.entrySet(), Map.Entry.comparingByValue());
    if (maySample || shouldPartition(largestDatabase.getValue())) {
      pipeline.selectDatabase(largestDatabase.getKey());
      cursorOrder = ScanPreflight.detectCursorOrder(pipeline, largestDatabase.getValue());
    }
  }

  CursorOrder getCursorOrder() {
    return cursorOrder;
  }

  /** The number of distinct keys that SCAN has returned, before any filter. */
  long getListedKeyCount() {
    return listedKeyCount;
  }

  /** Returns ranges that cover the selected database, which has {@code keyCount} keys. */
  Iterator<CursorRange> partitionDatabase(long keyCount) {
    if (cursorOrder == CursorOrder.UNKNOWN || !shouldPartition(keyCount)) {
      return CursorRangePartitioner.createFullRange();
    } else if (cursorOrder == CursorOrder.HASH) {
      return CursorRangePartitioner.splitByHash(keyCount);
    }
    return SlotKeyCountReader.read(executor)
        .map(CursorRangePartitioner::splitBySlot)
        .orElseGet(CursorRangePartitioner::createFullRange);
  }

  /**
   * Lists and sizes the keys in {@code ranges} of the selected database, and runs the inspections
   * that {@code onSized} queues.
   *
   * @param onListed may remove keys from the buffer before they are sized
   */
  void scanRanges(
      Iterator<CursorRange> ranges,
      KeyCountCheck keyCounts,
      Consumer<KeyBuffer> onListed,
      Consumer<MemoryUsageRequest> onSized) {
    DatabaseScan databaseScan =
        new DatabaseScan(
            ranges,
            executor.getMaxCursors(),
            random,
            keyBuffer -> {
              listedKeyCount += keyBuffer.size();
              onListed.accept(keyBuffer);
              boolean isRefused = inspectionQueue.isRefused(AllowedCommand.MEMORY_USAGE);
              return new MemoryUsageRequest(
                  keyBuffer, isRefused ? null : policy.getUsageCommand(), readsFrequencies);
            },
            onSized);
    executor.execute(maxSteps -> {
      keyCounts.recordSample(executor.getLatestSample());
      // Inspections have priority, so that their queue stays short.
      PipelinedRequest inspectionRequest = inspectionQueue.nextRequest(maxSteps);
      return inspectionRequest == null ? databaseScan.nextRequest(maxSteps) : inspectionRequest;
    });
  }

  /** Returns a gap if {@code foundKeys} is too far below the key count in INFO. */
  Optional<CollectionGap> findShortfall(
      KeyCountCheck keyCounts, long foundKeys, boolean isSampled) {
    Optional<CollectionGap> shortfall =
        keyCounts.findShortfall(foundKeys, Long.MAX_VALUE, isSampled);
    if (shortfall.isEmpty() || !pipeline.getCapabilities().hidesUnownedSlots()) {
      return shortfall;
    }
    // INFO includes the keys of slots that this node does not own. The slot counts exclude them.
    return SlotKeyCountReader.read(executor)
        .flatMap(
            counts -> keyCounts.findShortfall(foundKeys, LongStream.of(counts).sum(), isSampled));
  }

  private boolean shouldPartition(long keyCount) {
    return executor.getMaxCursors() > 1 && keyCount >= MIN_KEYS_TO_PARTITION;
  }
}
