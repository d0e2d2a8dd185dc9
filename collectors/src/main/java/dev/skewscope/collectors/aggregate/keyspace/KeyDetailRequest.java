package dev.skewscope.collectors.aggregate.keyspace;

import dev.skewscope.collectors.source.KeyRecord;
import dev.skewscope.model.snapshot.KeyDetail;
import org.jspecify.annotations.Nullable;

/** A key whose type, length and TTL the aggregator asks the scanner to fetch. */
public final class KeyDetailRequest {
  private final int database;
  private final byte[] key;
  private final long bytes;
  private @Nullable KeyDetail detail;

  KeyDetailRequest(int database, byte[] key, long bytes, @Nullable KeyDetail detail) {
    this.database = database;
    this.key = key;
    this.bytes = bytes;
    this.detail = detail;
  }

  KeyDetailRequest(KeyRecord key) {
    this(key.getDatabase(), key.copyName(), key.getBytes(), key.toDetail());
  }

  public int getDatabase() {
    return database;
  }

  public byte[] getKey() {
    return key;
  }

  /** The aggregated size of the key; 0 for an example key of a shape. */
  public long getBytes() {
    return bytes;
  }

  /** Null until {@link #setDetail} is called. */
  public @Nullable KeyDetail getDetail() {
    return detail;
  }

  /** For an example key of a shape, only the type and the TTL are used. */
  public void setDetail(KeyDetail keyDetail) {
    detail = keyDetail;
  }
}
