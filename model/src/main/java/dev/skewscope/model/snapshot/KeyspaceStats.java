package dev.skewscope.model.snapshot;

import dev.skewscope.model.text.Labelled;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The result of a scan of one shard. Under {@link Coverage#SAMPLED}, values are scaled to the whole
 * node. An error is a bound, or the half-width of a 95% interval if the value comes from a sample.
 *
 * @param sized false if MEMORY USAGE was refused, and every byte value is 0
 * @param keysRead the number of keys that were actually read
 * @param slots those that hold keys; empty on one of several standalone shards
 * @param shapes together they cover every key
 * @param sizes keys by their MEMORY USAGE
 * @param strays keys that belong on another node; null if the placement is unknown
 * @param frequentKeys keys with an outlying OBJECT FREQ, under an LFU policy
 * @param expiredKeys null if the scan found none, or was not a full scan of a live server
 */
public record KeyspaceStats(
    Coverage coverage,
    boolean sized,
    long keysRead,
    long keys,
    long bytes,
    long bytesError,
    List<Database> databases,
    List<Slot> slots,
    LargestKeys largestKeys,
    Tags tags,
    List<Shape> shapes,
    List<HistogramBucket> sizes,
    KeySample sample,
    @Nullable MisplacedKeys strays,
    List<FrequentKey> frequentKeys,
    @Nullable ExpiredKeys expiredKeys) {
  /** A scan that found no expired keys. */
  public KeyspaceStats(
      Coverage coverage,
      boolean sized,
      long keysRead,
      long keys,
      long bytes,
      long bytesError,
      List<Database> databases,
      List<Slot> slots,
      LargestKeys largestKeys,
      Tags tags,
      List<Shape> shapes,
      List<HistogramBucket> sizes,
      KeySample sample,
      @Nullable MisplacedKeys strays,
      List<FrequentKey> frequentKeys) {
    this(
        coverage,
        sized,
        keysRead,
        keys,
        bytes,
        bytesError,
        databases,
        slots,
        largestKeys,
        tags,
        shapes,
        sizes,
        sample,
        strays,
        frequentKeys,
        null);
  }

  public enum Coverage implements Labelled {
    FULL,
    SAMPLED,
    /** Stopped early: values cover only the keys read, and are not representative of the node. */
    PARTIAL
  }

  /**
   * Keys whose TTL had passed, and that the server still held when the scan began. They are in
   * INFO's counts and in none of the scan's.
   *
   * @param freedBytes the drop in {@code used_memory} as SCAN deleted them; null on a replica,
   *     where SCAN only skips them
   */
  public record ExpiredKeys(long keys, @Nullable Long freedBytes) {}

  public record Database(int index, long keys, long bytes) {}

  public record Slot(int slot, long keys, long bytes, long largestKeyBytes) {}

  /**
   * The largest keys. No scanned key that is unlisted exceeds {@code bytesFloor} or {@code
   * elementsFloor}.
   *
   * @param limitCounts one entry for each limit that the scan applied; null in older snapshots
   * @param datasetBytes the memory that the keys must account for; null if it is unknown, or no
   *     size is extrapolated
   */
  public record LargestKeys(
      List<LargeKey> keys,
      long bytesFloor,
      long elementsFloor,
      @Nullable List<KeyLimitCounts> limitCounts,
      @Nullable Long datasetBytes) {}

  public record LargeKey(NamedKey key, KeyDetail detail) {}

  /** The largest hash tags. No unlisted tag exceeds {@code keysFloor} or {@code bytesFloor}. */
  public record Tags(List<Tag> tags, long keysFloor, long bytesFloor) {}

  /** A hash tag, without its braces. */
  public record Tag(String tag, int slot, long keys, long bytes, long keysError, long bytesError) {}

  /**
   * Keys whose names have the same structure. A pattern consists of one or more shapes.
   *
   * @param taggedKeys how many of them have a hash tag
   * @param inspectedTypes the count of each type among the few inspected keys
   * @param inspectedWithoutTtl how many of the inspected keys never expire
   * @param medianIdleSeconds of those; null if their idle times were not read
   * @param usage null unless the source has the TTL of every key
   */
  public record Shape(
      String shape,
      long keys,
      long bytes,
      long keysError,
      long bytesError,
      long largestKeyBytes,
      long taggedKeys,
      long taggedBytes,
      Map<String, Integer> inspectedTypes,
      int inspectedWithoutTtl,
      @Nullable Long medianIdleSeconds,
      @Nullable KeyUsageTotals usage) {}

  /** Keys that the placement sends to another node, outside a migration, with their main shapes. */
  public record MisplacedKeys(long keys, long bytes, List<String> shapes) {}

  /** {@code frequency} is the server's logarithmic counter, from 0 to 255. */
  public record FrequentKey(NamedKey key, int frequency) {}

  public KeyspaceStats withExpiredKeys(ExpiredKeys value) {
    return new KeyspaceStats(
        coverage,
        sized,
        keysRead,
        keys,
        bytes,
        bytesError,
        databases,
        slots,
        largestKeys,
        tags,
        shapes,
        sizes,
        sample,
        strays,
        frequentKeys,
        value);
  }
}
