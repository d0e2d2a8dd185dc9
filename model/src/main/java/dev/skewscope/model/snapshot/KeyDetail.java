package dev.skewscope.model.snapshot;

import org.jspecify.annotations.Nullable;

/**
 * The result of inspecting one key.
 *
 * @param bytes its MEMORY USAGE
 * @param length elements of a collection or bytes of a string; null if it was not read
 * @param ttlMillis null if it never expires
 * @param extrapolated true if {@code bytes} may be extrapolated from a sample of the elements; else
 *     null
 * @param idleSeconds the time since its last access; null where it was not read
 * @param consumerGroups of a large stream; null where they were not read
 */
public record KeyDetail(
    String type,
    long bytes,
    @Nullable Long length,
    @Nullable Long ttlMillis,
    @Nullable Boolean extrapolated,
    @Nullable ConsumerGroups consumerGroups,
    @Nullable Long idleSeconds) {
  /** The result of inspecting a key that does not exist. It is never stored. */
  public static final KeyDetail MISSING = new KeyDetail("none", 0, null, null);

  /** A key whose idle time was not read. */
  public KeyDetail(
      String type,
      long bytes,
      @Nullable Long length,
      @Nullable Long ttlMillis,
      @Nullable Boolean extrapolated,
      @Nullable ConsumerGroups consumerGroups) {
    this(type, bytes, length, ttlMillis, extrapolated, consumerGroups, null);
  }

  /** A key without consumer groups. */
  public KeyDetail(
      String type,
      long bytes,
      @Nullable Long length,
      @Nullable Long ttlMillis,
      @Nullable Boolean extrapolated) {
    this(type, bytes, length, ttlMillis, extrapolated, null);
  }

  /** The totals of XINFO GROUPS. */
  public record ConsumerGroups(int groups, long consumers, long pendingEntries) {}

  /** A key whose size is not extrapolated. */
  public KeyDetail(String type, long bytes, @Nullable Long length, @Nullable Long ttlMillis) {
    this(type, bytes, length, ttlMillis, null);
  }

  /** A key of which only the size is known. */
  public static KeyDetail ofSize(long bytes) {
    return new KeyDetail("unknown", bytes, null, null);
  }

  /** The approximate reply size of a read of the full value. */
  public long estimateReplyBytes() {
    return estimateReplyBytes(type, bytes, length == null ? -1 : length);
  }

  /** For a caller that has no instance. A negative {@code length} is unknown. */
  public static long estimateReplyBytes(String type, long bytes, long length) {
    return length >= 0 && type.equals("string") ? length : bytes;
  }

  /** The reply bytes of {@code wholeReads} reads of the full value; 0 without {@code detail}. */
  public static double estimateReadBytes(@Nullable KeyDetail detail, long wholeReads) {
    return detail == null ? 0 : (double) wholeReads * detail.estimateReplyBytes();
  }

  /** Returns 0 for a string, and where the length is not known. */
  public long countElements() {
    return countElements(type, length == null ? -1 : length);
  }

  /** For a caller that has no instance. A negative {@code length} is unknown. */
  public static long countElements(String type, long length) {
    return length < 0 || type.equals("string") ? 0 : length;
  }

  /** Lowers an extrapolated size to {@code maxBytes}. */
  public KeyDetail limitExtrapolatedSize(long maxBytes) {
    return hasExtrapolatedSize() && bytes > maxBytes
        ? new KeyDetail(
            type, maxBytes, length, ttlMillis, extrapolated, consumerGroups, idleSeconds)
        : this;
  }

  public boolean hasExtrapolatedSize() {
    return Boolean.TRUE.equals(extrapolated);
  }
}
