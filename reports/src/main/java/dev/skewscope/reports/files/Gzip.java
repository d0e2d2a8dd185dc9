package dev.skewscope.reports.files;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;

/** Reads input that may or may not be gzip-compressed. */
public final class Gzip {
  private static final byte[] MAGIC = {0x1f, (byte) 0x8b};

  private Gzip() {}

  public static InputStream decompressIfGzipped(InputStream in) throws IOException {
    PushbackInputStream pushback = new PushbackInputStream(in, MAGIC.length);
    byte[] header = pushback.readNBytes(MAGIC.length);
    pushback.unread(header);
    return Arrays.equals(header, MAGIC)
        ? new GZIPInputStream(new AlwaysAvailableInputStream(pushback), 1 << 16)
        : pushback;
  }

  /**
   * GZIPInputStream reads a further member only if {@code available()} is positive, which fails on
   * a slow pipe.
   */
  private static final class AlwaysAvailableInputStream extends FilterInputStream {
    AlwaysAvailableInputStream(InputStream in) {
      super(in);
    }

    @Override
    public int available() {
      return 1;
    }
  }
}
