package dev.skewscope.collectors.source;

import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.stats.KeyBytes;
import org.jspecify.annotations.Nullable;

/**
 * One key, as a source passes it to a {@link KeySink}. A source reuses one instance: it calls
 * {@link #reset} for each key, then sets what else it knows.
 */
public final class KeyRecord {
  /** The value of a length, TTL, idle time or LFU counter that the source did not read. */
  public static final int UNKNOWN = -2;

  /** The TTL of a key that never expires, as PTTL reports it. */
  public static final int NO_TTL = -1;

  private int database;
  private byte[] nameBuffer = new byte[0];
  private int nameOffset;
  private int nameLength;
  private long bytes;
  private long weight;
  private boolean isMisplaced;
  private @Nullable String type;
  private long length;
  private long ttlMillis;
  private long idleSeconds;
  private int lfuCounter;
  private boolean isExtrapolated;
  private KeyDetail.@Nullable ConsumerGroups consumerGroups;

  /**
   * Starts a key of weight 1, whose other properties are unknown.
   *
   * @param bytes its memory usage, or 0 if the source cannot size keys
   */
  public KeyRecord reset(
      int database, byte[] nameBuffer, int nameOffset, int nameLength, long bytes) {
    this.database = database;
    this.nameBuffer = nameBuffer;
    this.nameOffset = nameOffset;
    this.nameLength = nameLength;
    this.bytes = bytes;
    weight = 1;
    isMisplaced = false;
    type = null;
    length = UNKNOWN;
    ttlMillis = UNKNOWN;
    idleSeconds = UNKNOWN;
    lfuCounter = UNKNOWN;
    isExtrapolated = false;
    consumerGroups = null;
    return this;
  }

  /** Sets the number of keys that this one represents in a sample. */
  public KeyRecord setWeight(long weight) {
    this.weight = weight;
    return this;
  }

  /** Sets whether the placement assigns the key to another node. */
  public KeyRecord setMisplaced(boolean isMisplaced) {
    this.isMisplaced = isMisplaced;
    return this;
  }

  /** Sets the type, by the name that TYPE replies with. */
  public KeyRecord setType(String type) {
    this.type = type;
    return this;
  }

  /** Sets a collection's element count, or a string's byte count. */
  public KeyRecord setLength(long length) {
    this.length = length;
    return this;
  }

  public KeyRecord setTtlMillis(long ttlMillis) {
    this.ttlMillis = ttlMillis;
    return this;
  }

  public KeyRecord setIdleSeconds(long idleSeconds) {
    this.idleSeconds = idleSeconds;
    return this;
  }

  public KeyRecord setLfuCounter(int lfuCounter) {
    this.lfuCounter = lfuCounter;
    return this;
  }

  /** Sets the type, length and TTL from {@code detail}, unless it is null. */
  public KeyRecord setDetail(@Nullable KeyDetail detail) {
    if (detail != null) {
      type = detail.type();
      length = detail.length() == null ? UNKNOWN : detail.length();
      ttlMillis = detail.ttlMillis() == null ? NO_TTL : detail.ttlMillis();
      isExtrapolated = detail.hasExtrapolatedSize();
      consumerGroups = detail.consumerGroups();
    }
    return this;
  }

  /** Allocates the key's detail. Returns null if its type is unknown. */
  public @Nullable KeyDetail toDetail() {
    return type == null
        ? null
        : new KeyDetail(
            type,
            bytes,
            length < 0 ? null : length,
            ttlMillis < 0 ? null : ttlMillis,
            isExtrapolated ? true : null,
            consumerGroups,
            idleSeconds < 0 ? null : idleSeconds);
  }

  /** As {@link KeyDetail#estimateReplyBytes()}, without an allocation. */
  public long estimateReplyBytes() {
    return type == null ? bytes : KeyDetail.estimateReplyBytes(type, bytes, length);
  }

  /** As {@link KeyDetail#countElements()}, without an allocation. */
  public long countElements() {
    return type == null ? 0 : KeyDetail.countElements(type, length);
  }

  public boolean hasExtrapolatedSize() {
    return isExtrapolated;
  }

  /** Returns a copy of at most {@link KeyBytes#MAX_BYTES}. */
  public byte[] copyName() {
    return KeyBytes.copy(nameBuffer, nameOffset, nameLength);
  }

  public int getDatabase() {
    return database;
  }

  public byte[] getNameBuffer() {
    return nameBuffer;
  }

  public int getNameOffset() {
    return nameOffset;
  }

  public int getNameLength() {
    return nameLength;
  }

  public long getBytes() {
    return bytes;
  }

  public long getWeight() {
    return weight;
  }

  public boolean isMisplaced() {
    return isMisplaced;
  }

  public @Nullable String getType() {
    return type;
  }

  public long getLength() {
    return length;
  }

  public long getTtlMillis() {
    return ttlMillis;
  }

  public long getIdleSeconds() {
    return idleSeconds;
  }

  public int getLfuCounter() {
    return lfuCounter;
  }
}
