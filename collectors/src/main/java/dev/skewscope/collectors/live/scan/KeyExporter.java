package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.KeyRecord;
import dev.skewscope.collectors.source.KeySink;
import dev.skewscope.collectors.source.ProgressListener;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Passes each matching key of one node to a sink, with its details, at the pace of a scan. */
public final class KeyExporter {
  /**
   * What to export from one shard.
   *
   * @param nameFilter tests a key that has only its database and name, before it is sized
   * @param minBytes smaller keys are dropped before their details are read
   * @param sink called on the shard's own thread. A key's length is unknown where reading it would
   *     update its LRU or LFU clock, and under an LFU policy it has a counter and no idle time.
   */
  public record ExportRequest(Predicate<KeyRecord> nameFilter, long minBytes, KeySink sink) {}

  private final ScanSession session;
  private final ExportRequest request;
  private final ProgressListener progress;
  private final KeyRecord keyRecord = new KeyRecord();
  private @Nullable ServerException firstFailure;
  private long failedKeyCount;

  private KeyExporter(ScanSession session, ExportRequest request, ProgressListener progress) {
    this.session = session;
    this.request = request;
    this.progress = progress;
  }

  /** Blocks until done. Returns the reasons why keys may be missing; none if it is complete. */
  public static List<CollectionGap> export(
      ScanTarget target,
      ScanSettings settings,
      ExportRequest request,
      CancellationToken cancellation,
      ProgressListener progress) {
    try (RequestPipeline pipeline = RequestPipeline.open(target.endpoint(), cancellation)) {
      var session = new ScanSession(pipeline, target, settings, cancellation);
      return new KeyExporter(session, request, progress).exportDatabases();
    } catch (ServerException e) {
      return List.of(e.toGap(CollectionGap.Source.SCAN));
    } catch (ThrottledExecutor.ScanAbortedException e) {
      return List.of(e.toGap());
    }
  }

  private List<CollectionGap> exportDatabases() {
    ServerLoadSample before = session.executor.sampleLoad();
    SortedMap<Integer, Long> databases =
        ScanPreflight.readDatabaseSizes(session.pipeline, before.info());
    session.detectCursorOrder(databases, false);
    KeyCountCheck keyCounts = new KeyCountCheck(before.info(), databases);
    databases.forEach((database, keyCount) -> {
      session.pipeline.selectDatabase(database);
      session.scanRanges(
          session.partitionDatabase(keyCount),
          keyCounts,
          keyBuffer -> filterByName(database, keyBuffer),
          sizes -> queueInspections(database, sizes));
    });
    ServerLoadSample after = session.executor.sampleLoad();
    keyCounts.recordSample(after);
    List<CollectionGap> gaps = new ArrayList<>();
    session.findShortfall(keyCounts, session.getListedKeyCount(), false).ifPresent(gaps::add);
    if (after.getMigrationCount() > before.getMigrationCount()) {
      gaps.add(KeyspaceScanner.MIGRATION_GAP);
    }
    if (firstFailure != null) {
      gaps.add(
          new CollectionGap(
              CollectionGap.Source.SCAN,
              CollectionGap.Kind.FAILED,
              UnitFormat.formatCount((double) failedKeyCount, "key")
                  + " could not be read: "
                  + firstFailure.getMessage()));
    }
    return gaps;
  }

  private void filterByName(int database, KeyBuffer keyBuffer) {
    progress.advance(keyBuffer.size());
    int keptCount = 0;
    for (int index = 0; index < keyBuffer.size(); index++) {
      keyRecord.reset(
          database, keyBuffer.names, keyBuffer.offsets[index], keyBuffer.lengths[index], 0);
      if (request.nameFilter().test(keyRecord)) {
        keyBuffer.moveKey(index, keptCount++, null);
      }
    }
    keyBuffer.truncate(keptCount);
  }

  private void queueInspections(int database, MemoryUsageRequest sizes) {
    // From the inspection threshold, a collection's size can grow when it is sampled more deeply.
    long minBytes = Math.min(request.minBytes(), session.policy.getInspectionThreshold());
    for (int index = 0; index < sizes.bytes.length; index++) {
      long bytes = sizes.bytes[index];
      if (bytes >= minBytes || bytes == MemoryUsageRequest.UNSIZED) {
        session.inspectionQueue.add(
            new KeyInspection(
                sizes.keyBuffer.getName(index),
                bytes,
                KeyInspection.InspectionPurpose.EXPORT,
                session.policy,
                inspection -> emitKey(database, inspection)));
      }
    }
  }

  private void emitKey(int database, KeyInspection inspection) {
    ServerException failure = inspection.getFailure();
    if (failure != null) {
      firstFailure = firstFailure == null ? failure : firstFailure;
      failedKeyCount++;
    } else if (!inspection.isKeyMissing() && inspection.getBytes() >= request.minBytes()) {
      request.sink().accept(inspection.copyTo(keyRecord, database));
    }
  }
}
