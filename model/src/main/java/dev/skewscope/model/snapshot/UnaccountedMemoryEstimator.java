package dev.skewscope.model.snapshot;

import java.util.Objects;

/** Estimates the server memory that a key sample does not explain, usually due to rare big keys. */
public final class UnaccountedMemoryEstimator {
  /** MEMORY USAGE omits the allocator's rounding of list and stream nodes, which is up to 25%. */
  private static final double MAX_ROUNDING_FRACTION = 0.25;

  /** What the per-key overhead may differ by between server versions. */
  private static final long MAX_ENTRY_ERROR_BYTES = 32;

  /** The scanned bytes that are assumed to be deleted or replaced before the scan ends. */
  private static final double MAX_CHURN_FRACTION = 0.25;

  private UnaccountedMemoryEstimator() {}

  /**
   * Returns the dataset bytes that no key of a full scan accounts for, or 0 if they are too few for
   * a big key or within the measurement error.
   */
  public static long estimateAfterFullScan(ServerInfo server, KeyspaceStats scan) {
    Long datasetBytes = scan.largestKeys().datasetBytes();
    if (datasetBytes == null || !scan.sized() || scan.coverage() != KeyspaceStats.Coverage.FULL) {
      return 0;
    }
    long unaccountedBytes = datasetBytes + scan.keys() * getPerKeyOverhead(server) - scan.bytes();
    double tolerance = MAX_ROUNDING_FRACTION * scan.bytes() + MAX_ENTRY_ERROR_BYTES * scan.keys();
    return unaccountedBytes - tolerance >= BigKeyThresholds.DEFAULT.collectionBytes()
        ? unaccountedBytes
        : 0;
  }

  /**
   * Returns an upper bound on any extrapolated key of a full scan: the dataset less the other keys.
   * It is {@code Long.MAX_VALUE} where INFO gives none.
   */
  public static long estimateMaxExtrapolatedBytes(ServerInfo server, KeyspaceStats scan) {
    Long minDatasetBytes = scan.largestKeys().datasetBytes();
    if (minDatasetBytes == null || scan.coverage() != KeyspaceStats.Coverage.FULL) {
      return Long.MAX_VALUE;
    }
    long datasetBytes =
        Math.max(minDatasetBytes, server.getInfoField("used_memory_dataset"))
            + scan.keys() * (getPerKeyOverhead(server) + MAX_ENTRY_ERROR_BYTES);
    long extrapolatedBytes =
        scan.largestKeys().keys().stream()
            .map(KeyspaceStats.LargeKey::detail)
            .filter(KeyDetail::hasExtrapolatedSize)
            .mapToLong(KeyDetail::bytes)
            .sum();
    long maxBytes =
        datasetBytes - (long) ((1 - MAX_CHURN_FRACTION) * (scan.bytes() - extrapolatedBytes));
    // If the other keys alone exceed the dataset, more of them were replaced during the scan.
    return maxBytes > 0 ? maxBytes : Long.MAX_VALUE;
  }

  /**
   * Returns the larger of two lower bounds: from used memory, and from the string size histograms.
   */
  public static long estimateBytes(ServerInfo server, KeyspaceStats sample) {
    long keyCount = Objects.requireNonNullElse(server.getKeyCount(), sample.keys());
    long expected =
        server.getInfoField("used_memory_dataset") + keyCount * getPerKeyOverhead(server);
    long byMemory = server.figures().containsKey("used_memory_dataset") ? expected : 0;
    return Math.max(byMemory - sample.bytes(), computeUnsampledStringBytes(server, sample));
  }

  /**
   * The bytes per key that MEMORY USAGE includes and {@code used_memory_dataset} excludes as
   * overhead. These are at the low end of measured values, so that an accurate estimate leaves no
   * remainder.
   */
  private static long getPerKeyOverhead(ServerInfo server) {
    if (server.getServerVersion().isValkey()) {
      return 8;
    } else if (server.getServerVersion().isBefore(7, 0)
        && server.getInfoField("cluster_enabled") == 1) {
      // These versions count the per-slot copy of every key name as dataset memory.
      return -32;
    }
    return server.getServerVersion().isBefore(8, 0) ? 32 : 24;
  }

  /** A lower bound on the bytes of the strings that are larger than every sampled key. */
  private static long computeUnsampledStringBytes(ServerInfo server, KeyspaceStats sample) {
    long largestSampled =
        sample.shapes().stream().mapToLong(KeyspaceStats.Shape::largestKeyBytes).max().orElse(0);
    return server.keySizes().stream()
        .filter(sizes -> sizes.type().equals("string"))
        .flatMap(sizes -> sizes.buckets().stream())
        .filter(bucket -> bucket.from() > largestSampled)
        .mapToLong(UnaccountedMemoryEstimator::computeMinBytes)
        .sum();
  }

  private static long computeMinBytes(HistogramBucket bucket) {
    return bucket.from() * bucket.count();
  }
}
