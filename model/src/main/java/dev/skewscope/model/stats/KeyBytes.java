package dev.skewscope.model.stats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.Arrays;

/** Hashes and copies key names that are slices of a caller's buffer. */
public final class KeyBytes {
  /** A longer name is stored as its prefix, an ellipsis and its hash. */
  public static final int MAX_BYTES = 64 * 1024;

  private static final Hasher64 HASHER = Hashing.wyhashFinal4();

  private KeyBytes() {}

  /**
   * Identifies a name within {@code group}, such as a database. Names are never compared: a table
   * of 65,536 entries that receives a billion names has a collision in one run out of 280,000.
   */
  public static long hash(byte[] bytes, int offset, int length, int group) {
    long hash = HASHER.hashBytesToLong(bytes, offset, length);
    return group == 0 ? hash : HASHER.hashLongIntToLong(hash, group);
  }

  /** A copy of at most {@link #MAX_BYTES}. */
  public static byte[] copy(byte[] bytes, int offset, int length) {
    byte[] copy = Arrays.copyOfRange(bytes, offset, offset + Math.min(length, MAX_BYTES));
    if (length > MAX_BYTES) {
      byte[] suffix = ("…" + Long.toHexString(hash(bytes, offset, length, 0))).getBytes(UTF_8);
      System.arraycopy(suffix, 0, copy, MAX_BYTES - suffix.length, suffix.length);
    }
    return copy;
  }
}
