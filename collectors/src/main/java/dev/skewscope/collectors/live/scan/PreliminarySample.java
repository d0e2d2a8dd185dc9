package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.aggregate.sampling.StratifiedSampleDesign;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.ProgressListener;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.stats.CapacityBudget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A small stratified sample that is read before a long scan. It gives an early estimate, and
 * represents the keys that the scan does not reach if it is cut short.
 */
public final class PreliminarySample {
  private static final CapacityBudget SAMPLE_SIZE = new CapacityBudget(320_000, 2_000, 40_000);

  /** The sample adds at most one part in this many to the scan's work. */
  private static final int KEY_COUNT_DIVISOR = 20;

  private static final int MIN_SAMPLED_KEYS = 1_000;
  private static final int MAX_MEAN_NAME_BYTES = 256;
  private static final double MAX_UNREPRESENTED_FRACTION = 0.01;

  /** {@code sample} is null if the node gave none. {@code abortGap} forbids scanning further. */
  public record SampleResult(
      @Nullable PreliminarySample sample, @Nullable CollectionGap abortGap) {}

  @SuppressWarnings("ArrayRecordComponent") // Names are bytes, and keys are never compared.
  record SampledKey(byte[] name, long bytes) {}

  /** A slot where the server scans slot by slot, and otherwise a whole database. */
  record SampledStratum(int database, int slot, long keyCount, List<SampledKey> keys) {}

  /** Ends the sampling of a node whose keys cannot be sized, or have very long names. */
  private static final class UnusableSampleException extends RuntimeException {}

  private final ServerCapabilities capabilities;

  /** The strata of each database by slot, or under slot 0 if the database is one stratum. */
  private final Map<Integer, Map<Integer, SampledStratum>> strataByDatabase = new TreeMap<>();

  private boolean bySlot;
  private long sampledKeyCount;
  private long unsizedKeyCount;
  private long remainingNameBytes;

  private PreliminarySample(ServerCapabilities capabilities) {
    this.capabilities = capabilities;
  }

  /** The approximate number of keys that are sampled on a node with {@code keyCount} keys. */
  public static long computeSize(long keyCount, List<NodeIdentity> members) {
    int primaryCount =
        (int) members.stream().filter(node -> node.role() == NodeIdentity.Role.PRIMARY).count();
    return Math.clamp(
        keyCount / KEY_COUNT_DIVISOR,
        2 * MIN_SAMPLED_KEYS,
        SAMPLE_SIZE.computePerNode(primaryCount));
  }

  /** Blocks until done. Server errors are left for the scan to report. */
  public static SampleResult read(
      ScanTarget target,
      ScanSettings settings,
      CancellationToken cancellation,
      ProgressListener progress) {
    PreliminarySample sample = null;
    CollectionGap abortGap = null;
    try (RequestPipeline pipeline = RequestPipeline.open(target.endpoint(), cancellation)) {
      sample = new PreliminarySample(pipeline.getCapabilities());
      sample.readStrata(
          new ScanSession(pipeline, target, settings, cancellation), target.members(), progress);
    } catch (ThrottledExecutor.ScanAbortedException e) {
      abortGap = e.toGap();
    } catch (ServerException e) {
      CollectionGap gap = e.toGap(CollectionGap.Source.SCAN);
      abortGap = gap.kind() == CollectionGap.Kind.CUT_SHORT ? gap : null;
    } catch (UnusableSampleException _) {
      sample = null;
    }
    return new SampleResult(sample != null && sample.isRepresentative() ? sample : null, abortGap);
  }

  ServerCapabilities getCapabilities() {
    return capabilities;
  }

  Stream<SampledStratum> streamStrata() {
    return strataByDatabase.values().stream().flatMap(strata -> strata.values().stream());
  }

  /** Returns null if the key's stratum had no keys when the sample was read. */
  @Nullable SampledStratum findStratum(int database, byte[] key, int offset, int length) {
    return strataByDatabase
        .getOrDefault(database, Map.of())
        .get(bySlot ? HashSlots.of(key, offset, length) : 0);
  }

  private void readStrata(
      ScanSession session, List<NodeIdentity> members, ProgressListener progress) {
    ServerLoadSample before = session.executor.sampleLoad();
    SortedMap<Integer, Long> databases =
        ScanPreflight.readDatabaseSizes(session.pipeline, before.info());
    session.detectCursorOrder(databases, true);
    if (session.getCursorOrder() == CursorOrder.UNKNOWN) {
      return;
    }
    bySlot = session.getCursorOrder() == CursorOrder.SLOT;
    databases.values().removeIf(count -> count == 0);
    long keyCount = databases.values().stream().mapToLong(Long::longValue).sum();
    long sampleSize = computeSize(keyCount, members);
    remainingNameBytes = MAX_MEAN_NAME_BYTES * (sampleSize + 2L * HashSlots.COUNT);
    // A database that is not reached stays one stratum without sampled keys.
    databases.forEach((database, count) -> setStrata(database, new long[] {count}));
    var design = new StratifiedSampleDesign(keyCount, sampleSize, 0, session.random);
    var keyCounts = new KeyCountCheck(before.info(), databases);
    databases.forEach((database, count) -> {
      session.pipeline.selectDatabase(database);
      session.scanRanges(
          planRanges(session, design, database, count),
          keyCounts,
          _ -> {},
          request -> {
            addKeys(database, request);
            progress.advance(request.keyBuffer.size());
          });
    });
  }

  private Iterator<CursorRange> planRanges(
      ScanSession session, StratifiedSampleDesign design, int database, long keyCount) {
    if (!bySlot) {
      return CursorRangePartitioner.sampleByHash(design, keyCount);
    }
    Optional<long[]> slotKeyCounts = SlotKeyCountReader.read(session.executor);
    setStrata(database, slotKeyCounts.orElseThrow(UnusableSampleException::new));
    return CursorRangePartitioner.sampleBySlot(design, slotKeyCounts.get());
  }

  private void setStrata(int database, long[] keyCounts) {
    Map<Integer, SampledStratum> strata = new HashMap<>();
    for (int slot = 0; slot < keyCounts.length; slot++) {
      if (keyCounts[slot] > 0) {
        strata.put(slot, new SampledStratum(database, slot, keyCounts[slot], new ArrayList<>()));
      }
    }
    strataByDatabase.put(database, strata);
  }

  private void addKeys(int database, MemoryUsageRequest request) {
    for (int index = 0; index < request.bytes.length; index++) {
      byte[] name = request.keyBuffer.getName(index);
      SampledStratum stratum = findStratum(database, name, 0, name.length);
      if (request.bytes[index] == MemoryUsageRequest.UNSIZED) {
        unsizedKeyCount++;
      } else if (request.bytes[index] >= 0 && stratum != null) {
        stratum.keys().add(new SampledKey(name, request.bytes[index]));
        sampledKeyCount++;
        remainingNameBytes -= name.length;
      }
    }
    if (remainingNameBytes < 0
        || unsizedKeyCount > MAX_UNREPRESENTED_FRACTION * (sampledKeyCount + MIN_SAMPLED_KEYS)) {
      throw new UnusableSampleException();
    }
  }

  private boolean isRepresentative() {
    long keyCount = streamStrata().mapToLong(SampledStratum::keyCount).sum();
    long unrepresentedKeyCount =
        streamStrata()
            .filter(stratum -> stratum.keys().isEmpty())
            .mapToLong(SampledStratum::keyCount)
            .sum();
    return sampledKeyCount >= MIN_SAMPLED_KEYS
        && unrepresentedKeyCount <= MAX_UNREPRESENTED_FRACTION * keyCount;
  }
}
