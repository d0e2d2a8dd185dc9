package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.aggregate.keyspace.KeyDetailRequest;
import dev.skewscope.collectors.aggregate.keyspace.KeyspaceAggregator;
import dev.skewscope.collectors.aggregate.sampling.StratifiedSampleDesign;
import dev.skewscope.collectors.aggregate.sampling.Stratum;
import dev.skewscope.collectors.live.scan.KeyOwnershipClassifier.OwnershipState;
import dev.skewscope.collectors.live.scan.KeyOwnershipClassifier.UsageReplyKind;
import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.collectors.source.KeyRecord;
import dev.skewscope.collectors.source.ProgressListener;
import dev.skewscope.model.sharding.PlacementHashes;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.KeyspaceStats.Coverage;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.text.UnitFormat;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Adds sized keys to the aggregator, after inspecting those that need more than MEMORY USAGE. */
final class ScanResultCollector {
  /** Above this fraction of unsized keys, a node's byte total is unreliable. */
  private static final double MAX_UNSIZED_FRACTION = 0.01;

  private final KeyspaceAggregator aggregator;
  private final KeyRecord keyRecord = new KeyRecord();
  private final KeyOwnershipClassifier ownershipClassifier;
  private final KeyInspectionPolicy policy;
  private final KeyInspectionQueue inspectionQueue;
  private final ProgressListener progress;
  private final LfuTopKeys lfuTopKeys = new LfuTopKeys();
  private @Nullable StratifiedSampleDesign sampleDesign;
  private KeyspaceAggregator.@Nullable PendingResult closedAggregator;
  private @Nullable ServerException sizingFailure;
  private @Nullable RemainderEstimator remainderEstimator;
  private long sizedKeys;
  private long unsizedKeys;
  private long pendingProgress;

  private long maxUninspectedBytes;
  private long maxUnmeasuredElements;
  private boolean slotMigrationDetected;
  private boolean hasExtrapolatedSizes;

  ScanResultCollector(
      ScanTarget target,
      ScanSettings settings,
      KeyInspectionPolicy policy,
      KeyInspectionQueue inspectionQueue,
      ProgressListener progress) {
    long primaryCount =
        target.members().stream()
            .filter(identity -> identity.role() == NodeIdentity.Role.PRIMARY)
            .count();
    PlacementHashes hashes =
        settings.sampleKeepsNames()
            ? PlacementHashes.FULL_KEY_NAMES
            : PlacementHashes.of(target.layout());
    aggregator =
        new KeyspaceAggregator(
            target.layout().kind(),
            (int) primaryCount,
            settings.customPatterns(),
            hashes,
            settings.keyLimits());
    ownershipClassifier = new KeyOwnershipClassifier(target);
    this.policy = policy;
    this.inspectionQueue = inspectionQueue;
    this.progress = progress;
  }

  void setSampleDesign(StratifiedSampleDesign design) {
    sampleDesign = design;
  }

  void setPreliminarySample(PreliminarySample sample) {
    remainderEstimator = new RemainderEstimator(sample);
  }

  /** Adds an estimate of the keys that were not scanned. Returns false if there is no sample. */
  boolean estimateRemainder() {
    if (remainderEstimator == null || slotMigrationDetected) {
      return false;
    }
    sampleDesign =
        remainderEstimator.emitRemainder(key -> {
          OwnershipState ownership =
              ownershipClassifier.classify(
                  key.getDatabase(),
                  key.getNameBuffer(),
                  key.getNameOffset(),
                  key.getNameLength(),
                  UsageReplyKind.SIZED);
          aggregator.addRepresentativeKey(key.setMisplaced(ownership == OwnershipState.MISPLACED));
          sizedKeys += key.getWeight();
        });
    return true;
  }

  void addResult(int database, MemoryUsageRequest request) {
    KeyBuffer keyBuffer = request.keyBuffer;
    boolean isRefused = inspectionQueue.isRefused(AllowedCommand.MEMORY_USAGE);
    for (int index = 0; index < keyBuffer.size(); index++) {
      long bytes = request.bytes[index];
      Stratum stratum = keyBuffer.strata[index];
      if (policy.needsInspection(keyBuffer, index, bytes)
          || (bytes == MemoryUsageRequest.UNSIZED && !isRefused)) {
        inspectionQueue.add(
            new KeyInspection(
                keyBuffer.getName(index),
                bytes,
                KeyInspection.InspectionPurpose.COUNT,
                policy,
                inspection -> addResult(database, inspection, stratum)));
      } else if (bytes != MemoryUsageRequest.KEY_MISSING) {
        maxUninspectedBytes = Math.max(maxUninspectedBytes, bytes);
        UsageReplyKind replyKind = bytes < 0 ? UsageReplyKind.UNSIZED : UsageReplyKind.SIZED;
        addKey(
            database,
            keyBuffer.names,
            keyBuffer.offsets[index],
            keyBuffer.lengths[index],
            Math.max(0, bytes),
            replyKind,
            stratum,
            null);
      }
    }
    for (int index = 0; index < request.frequencies.length; index++) {
      lfuTopKeys.add(database, keyBuffer, index, request.frequencies[index]);
    }
    progress.advance(pendingProgress);
    pendingProgress = 0;
  }

  /** Whether the sum of the keys must be reconciled with the node's memory. */
  boolean hasExtrapolatedSizes() {
    return hasExtrapolatedSizes;
  }

  void setDatasetBytes(long bytes) {
    aggregator.setDatasetBytes(bytes);
  }

  void addUnownedSlotKeys(long keyCount) {
    aggregator.addUnlistedMisplacedKeys(keyCount);
  }

  long getKeyCount() {
    return sizedKeys + unsizedKeys;
  }

  boolean hasDetectedSlotMigration() {
    return slotMigrationDetected;
  }

  /** Closes the aggregator, and schedules inspections of its largest keys and example keys. */
  void scheduleFinalInspections(KeyInspector inspector) {
    for (KeyDetailRequest key : closeAggregator().getLargestKeys()) {
      if (key.getDetail() == null) {
        inspector.schedule(
            toDatabaseKey(key),
            key.getBytes(),
            KeyInspection.InspectionPurpose.DESCRIBE,
            key::setDetail);
      }
    }
    closeAggregator()
        .getExampleKeys()
        .forEach(key ->
            inspector.schedule(
                toDatabaseKey(key),
                0,
                KeyInspection.InspectionPurpose.TYPE_AND_TTL,
                key::setDetail));
  }

  /** {@code isComplete} is whether every database was scanned to its end. */
  KeyspaceStats buildKeyspaceStats(boolean isComplete) {
    progress.advance(pendingProgress);
    boolean isSized = sizedKeys > 0 || unsizedKeys == 0;
    Coverage coverage = sampleDesign == null ? Coverage.FULL : Coverage.SAMPLED;
    return closeAggregator()
        .build(
            !isComplete || (isSized && hasTooManyUnsizedKeys()) ? Coverage.PARTIAL : coverage,
            isSized,
            sampleDesign == null ? 0 : sampleDesign.computeBytesError(),
            Math.max(
                maxUnmeasuredElements, policy.estimateMaxElements("", "", maxUninspectedBytes)),
            ownershipClassifier.hasPlacement(),
            lfuTopKeys.getHotKeys().stream().map(this::toFrequentKey).toList());
  }

  /** The reason why some keys have no size, if any. */
  Optional<CollectionGap> getMemoryUsageGap() {
    if (sizingFailure == null) {
      return Optional.empty();
    }
    CollectionGap gap = sizingFailure.toGap(CollectionGap.Source.MEMORY_USAGE);
    if (sizedKeys == 0) {
      return Optional.of(gap);
    }
    return Optional.of(
        new CollectionGap(
            gap.source(),
            hasTooManyUnsizedKeys() ? CollectionGap.Kind.FAILED : gap.kind(),
            UnitFormat.formatCount((double) unsizedKeys, "key")
                + " could not be sized: "
                + gap.reason()));
  }

  private boolean hasTooManyUnsizedKeys() {
    return sizingFailure != null && unsizedKeys > MAX_UNSIZED_FRACTION * sizedKeys;
  }

  private void addResult(int database, KeyInspection inspection, @Nullable Stratum stratum) {
    if (inspection.isKeyMissing()) {
      return;
    }
    ServerException failure = inspection.getFailure();
    UsageReplyKind replyKind = UsageReplyKind.SIZED;
    if (failure != null && failure.getKind() == ErrorKind.MOVED) {
      replyKind = UsageReplyKind.MOVED;
    } else if (failure != null) {
      replyKind = UsageReplyKind.UNSIZED;
      sizingFailure = failure;
    }
    maxUnmeasuredElements = Math.max(maxUnmeasuredElements, inspection.getMaxUnmeasuredElements());
    aggregator.addUnknownLength(
        inspection.key, inspection.getType(), inspection.getMaxUnmeasuredElements());
    KeyDetail detail = inspection.getDetail();
    hasExtrapolatedSizes |= detail != null && detail.hasExtrapolatedSize();
    addKey(
        database,
        inspection.key,
        0,
        inspection.key.length,
        inspection.getBytes(),
        replyKind,
        stratum,
        detail);
  }

  private void addKey(
      int database,
      byte[] key,
      int offset,
      int length,
      long bytes,
      UsageReplyKind replyKind,
      @Nullable Stratum stratum,
      @Nullable KeyDetail detail) {
    OwnershipState ownership =
        ownershipClassifier.classify(database, key, offset, length, replyKind);
    slotMigrationDetected |=
        ownership == OwnershipState.MIGRATED_IN || ownership == OwnershipState.MIGRATED_OUT;
    if (ownership == OwnershipState.MIGRATED_OUT) {
      return;
    }
    long weight =
        stratum == null || sampleDesign == null ? 1 : sampleDesign.assignWeight(stratum, bytes);
    aggregator.accept(
        keyRecord
            .reset(database, key, offset, length, bytes)
            .setWeight(weight)
            .setMisplaced(ownership == OwnershipState.MISPLACED)
            .setDetail(detail));
    if (remainderEstimator != null) {
      remainderEstimator.countScannedKey(database, key, offset, length);
    }
    pendingProgress += weight;
    if (replyKind == UsageReplyKind.UNSIZED) {
      unsizedKeys += weight;
    } else {
      sizedKeys += weight;
    }
  }

  private KeyspaceAggregator.PendingResult closeAggregator() {
    if (closedAggregator == null) {
      closedAggregator =
          aggregator.close(
              lfuTopKeys.getHotKeys().stream().map(entry -> entry.key().name()).toList());
    }
    return closedAggregator;
  }

  private KeyspaceStats.FrequentKey toFrequentKey(LfuTopKeys.KeyFrequency entry) {
    return new KeyspaceStats.FrequentKey(
        closeAggregator().createNamedKey(entry.key().database(), entry.key().name()),
        entry.frequency());
  }

  private static KeyInspector.DatabaseKey toDatabaseKey(KeyDetailRequest candidate) {
    return new KeyInspector.DatabaseKey(candidate.getDatabase(), candidate.getKey());
  }
}
