package dev.skewscope.collectors.rdb.format;

/** The input is not an RDB file that can be read. The message has no key name and no value. */
public final class RdbFormatException extends RuntimeException {
  private final long offset;

  RdbFormatException(long offset, String cause) {
    super(cause);
    this.offset = offset;
  }

  /** The offset in the decompressed content at which the error was detected. */
  public long getOffset() {
    return offset;
  }
}
