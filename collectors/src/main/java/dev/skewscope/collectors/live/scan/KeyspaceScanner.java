package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.aggregate.sampling.StratifiedSampleDesign;
import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.ProgressListener;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyspaceStats;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Scans the keyspace of one node and builds its statistics. */
public final class KeyspaceScanner {
  static final CollectionGap MIGRATION_GAP =
      new CollectionGap(
          CollectionGap.Source.SCAN,
          CollectionGap.Kind.FAILED,
          "keys migrated during the scan, so some may be missed or counted on two nodes");

  /** The keyspace is null if not one key was read before the scan failed. */
  public record ScanResult(@Nullable KeyspaceStats keyspace, List<CollectionGap> gaps) {}

  private final ScanTarget target;
  private final ScanSettings settings;
  private final RequestPipeline pipeline;
  private final ThrottledExecutor executor;
  private final ScanSession session;
  private final ScanResultCollector resultCollector;
  private @Nullable StratifiedSampleDesign sampleDesign;

  private KeyspaceScanner(
      ScanTarget target,
      ScanSettings settings,
      RequestPipeline pipeline,
      CancellationToken cancellation,
      ProgressListener progress) {
    this.target = target;
    this.settings = settings;
    this.pipeline = pipeline;
    session = new ScanSession(pipeline, target, settings, cancellation);
    executor = session.executor;
    resultCollector =
        new ScanResultCollector(
            target, settings, session.policy, session.inspectionQueue, progress);
  }

  /**
   * Blocks until done. A server error or cancellation produces a gap, with the partial result.
   * Progress advances to about the node's key count, also in a quick scan.
   *
   * @param sample if present, a scan that is cut short estimates the keys that it did not reach
   */
  public static ScanResult scan(
      ScanTarget target,
      ScanSettings settings,
      @Nullable PreliminarySample sample,
      CancellationToken cancellation,
      ProgressListener progress) {
    try (RequestPipeline pipeline = RequestPipeline.open(target.endpoint(), cancellation)) {
      var scanner = new KeyspaceScanner(target, settings, pipeline, cancellation, progress);
      if (sample != null) {
        scanner.resultCollector.setPreliminarySample(sample);
      }
      return scanner.scan();
    } catch (ServerException e) {
      return new ScanResult(null, List.of(e.toGap(CollectionGap.Source.SCAN)));
    }
  }

  /** Estimates the whole keyspace from {@code sample} alone. Sends no command. */
  public static KeyspaceStats estimateKeyspace(
      ScanTarget target, ScanSettings settings, PreliminarySample sample) {
    var policy = new KeyInspectionPolicy(sample.getCapabilities(), settings.keyLimits());
    var resultCollector =
        new ScanResultCollector(
            target, settings, policy, new KeyInspectionQueue(policy), ProgressListener.NONE);
    resultCollector.setPreliminarySample(sample);
    return resultCollector.buildKeyspaceStats(resultCollector.estimateRemainder());
  }

  private ScanResult scan() {
    List<CollectionGap> gaps = new ArrayList<>();
    boolean isComplete = false;
    Optional<KeyspaceStats.ExpiredKeys> expiredKeys = Optional.empty();
    try {
      ServerLoadSample before = executor.sampleLoad();
      SortedMap<Integer, Long> databases = ScanPreflight.readDatabaseSizes(pipeline, before.info());
      runPreflight(databases, before.info().getLong("used_memory"));
      KeyCountCheck keyCounts = new KeyCountCheck(before.info(), databases);
      databases.forEach((database, keyCount) -> scanDatabase(database, keyCount, keyCounts));
      ServerLoadSample after = executor.sampleLoad();
      if (resultCollector.hasExtrapolatedSizes()) {
        InfoReply modules =
            ServerCapabilities.parseInfo(pipeline.call(AllowedCommand.INFO, "modules"));
        DatasetSize.computeBytes(before.info(), after.info(), modules)
            .ifPresent(resultCollector::setDatasetBytes);
      }
      keyCounts.recordSample(after);
      boolean isSampled = sampleDesign != null;
      Optional<CollectionGap> shortfall =
          session.findShortfall(
              keyCounts,
              isSampled ? resultCollector.getKeyCount() : session.getListedKeyCount(),
              isSampled);
      isComplete = shortfall.isEmpty();
      if (isComplete && sampleDesign == null) {
        expiredKeys = keyCounts.findExpiredKeys(resultCollector.getKeyCount());
      }
      if (resultCollector.hasDetectedSlotMigration()
          || after.getMigrationCount() > before.getMigrationCount()) {
        gaps.add(MIGRATION_GAP);
      }
      shortfall.ifPresent(gaps::add);
      if (mayHaveUnownedSlotKeys(after)) {
        resultCollector.addUnownedSlotKeys(UnownedSlotKeyCounter.countKeys(executor));
      }
      KeyInspector inspector = new KeyInspector(executor, session.policy, session.inspectionQueue);
      resultCollector.scheduleFinalInspections(inspector);
      inspector.runScheduled();
    } catch (ServerException e) {
      gaps.add(e.toGap(CollectionGap.Source.SCAN));
    } catch (ThrottledExecutor.ScanAbortedException e) {
      gaps.add(e.toGap());
    }
    if (!isComplete && gaps.stream().allMatch(gap -> gap.kind() == CollectionGap.Kind.CUT_SHORT)) {
      isComplete = resultCollector.estimateRemainder();
    }
    if (!isComplete && resultCollector.getKeyCount() == 0) {
      return new ScanResult(null, gaps);
    }
    resultCollector.getMemoryUsageGap().ifPresent(gaps::add);
    KeyspaceStats keyspace = resultCollector.buildKeyspaceStats(isComplete);
    return new ScanResult(expiredKeys.map(keyspace::withExpiredKeys).orElse(keyspace), gaps);
  }

  /**
   * Detects the cursor order, and for a quick scan computes the sample size, if they are needed.
   */
  private void runPreflight(SortedMap<Integer, Long> databases, long usedMemory) {
    long keyCount = databases.values().stream().mapToLong(Long::longValue).sum();

    boolean maySample =
        settings.quick()
            && StratifiedSampleDesign.isSamplingCheaper(keyCount, StratifiedSampleDesign.MIN_KEYS);
    session.detectCursorOrder(databases, maySample);
    CursorOrder cursorOrder = session.getCursorOrder();
    if (!maySample || cursorOrder == CursorOrder.UNKNOWN) {
      return;
    }
    long sampleSize =
        StratifiedSampleDesign.computeSampleSize(
            ScanPreflight.readPilotSample(executor, session.policy, session.random));
    boolean stratifiable =
        cursorOrder == CursorOrder.HASH
            || !pipeline.call(AllowedCommand.CLUSTER_COUNTKEYSINSLOT, "0").isError();
    if (stratifiable && StratifiedSampleDesign.isSamplingCheaper(keyCount, sampleSize)) {
      sampleDesign = new StratifiedSampleDesign(keyCount, sampleSize, usedMemory, session.random);
      resultCollector.setSampleDesign(sampleDesign);
    }
  }

  private void scanDatabase(int database, long keyCount, KeyCountCheck keyCounts) {
    pipeline.selectDatabase(database);
    session.scanRanges(
        partitionDatabase(keyCount),
        keyCounts,
        _ -> {},
        request -> resultCollector.addResult(database, request));
  }

  private Iterator<CursorRange> partitionDatabase(long keyCount) {
    StratifiedSampleDesign design = sampleDesign;
    if (design == null || keyCount == 0) {
      return session.partitionDatabase(keyCount);
    } else if (session.getCursorOrder() == CursorOrder.HASH) {
      return CursorRangePartitioner.sampleByHash(design, keyCount);
    }
    return SlotKeyCountReader.read(executor)
        .map(counts -> CursorRangePartitioner.sampleBySlot(design, counts))
        .orElseGet(CursorRangePartitioner::createFullRange);
  }

  /** A replica also hides the keys that its primary is importing, which are not misplaced. */
  private boolean mayHaveUnownedSlotKeys(ServerLoadSample loadSample) {
    return pipeline.getCapabilities().hidesUnownedSlots()
        && resultCollector.getKeyCount() < UnownedSlotKeyCounter.getKeyCount(loadSample.info())
        && (!loadSample.info().isReplica() || target.openSlots().isEmpty());
  }
}
