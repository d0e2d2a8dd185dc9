package dev.skewscope.collectors.rdb;

import dev.skewscope.collectors.rdb.format.RdbFormatException;
import dev.skewscope.collectors.rdb.format.RdbHeader;
import dev.skewscope.collectors.rdb.format.RdbParser;
import dev.skewscope.collectors.rdb.memory.Allocator;
import dev.skewscope.collectors.rdb.memory.KeySizeEstimator;
import dev.skewscope.collectors.rdb.memory.ServerLayout;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.CollectionContext;
import dev.skewscope.collectors.source.InputFile;
import dev.skewscope.collectors.source.KeyRecord;
import dev.skewscope.collectors.source.KeySink;
import dev.skewscope.collectors.source.ProgressListener;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.redis.HashSlots;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.BitSet;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** One RDB file. Its start is read in advance, to identify its shard before its keys are read. */
public final class RdbDump {
  private static final int CHUNK_BYTES = 1 << 20;
  private static final int PROBE_BYTES = 1 << 20;
  private static final Pattern AOF_BASE_PATTERN = Pattern.compile("(.*\\.)\\d+\\.base\\.rdb");

  /** {@code isComplete} is false after a cancellation. Expired keys are not passed to the sink. */
  public record ReadResult(
      boolean isComplete, long expiredKeys, long expiredBytes, long unappliedBytes) {}

  private final InputFile file;
  private final RdbHeader header;
  private final Allocator allocator;
  private final BitSet sampledSlots = new BitSet();
  private final Instant createdAt;

  /** A pipe cannot be opened twice, so it stays open after the probe. */
  private @Nullable InputStream openPipe;

  /** If {@code allocator} is null, it is inferred from the server's version. */
  public RdbDump(InputFile file, @Nullable Allocator allocator) {
    this.file = file;
    try {
      byte[] prefix = readPrefix();
      RdbParser parser =
          new RdbParser(
              new ByteArrayInputStream(prefix), prefix.length + 1, new CancellationToken());
      header = parser.getHeader();
      this.allocator = Objects.requireNonNullElse(allocator, ServerLayout.guessAllocator(header));
      sampleSlots(parser, new KeySizeEstimator(ServerLayout.of(header, this.allocator, false)));
    } catch (IOException e) {
      throw file.createReadException("RDB file", e);
    } catch (RdbFormatException e) {
      throw createFormatError(e);
    }
    Long seconds = header.findNumber("ctime");
    createdAt =
        Instant.ofEpochSecond(
            seconds == null || seconds > 1L << 36 ? Instant.now().getEpochSecond() : seconds);
  }

  public Path getPath() {
    return file.path();
  }

  RdbHeader getHeader() {
    return header;
  }

  /** The time that TTLs are relative to. A dump of Redis before 3.2 has none, so it is now. */
  Instant getCreatedAt() {
    return createdAt;
  }

  /** The hash slots of the first keys. */
  BitSet getSampledSlots() {
    return sampledSlots;
  }

  long getSize() {
    return file.getSize();
  }

  /** Passes each key that had not expired when the dump was made to {@code sink}. Call it once. */
  public ReadResult readKeys(CollectionContext context, boolean isCluster, KeySink sink) {
    KeySizeEstimator sizes = new KeySizeEstimator(ServerLayout.of(header, allocator, isCluster));
    long nowMillis = createdAt.toEpochMilli();
    long expiredKeys = 0;
    long expiredBytes = 0;
    try (InputStream in = openPipe != null ? openPipe : file.open(context.progress());
        var dispatcher = new AsyncKeyDispatcher(sink)) {
      RdbParser parser = new RdbParser(in, CHUNK_BYTES, context.cancellation());
      while (parser.readKey(sizes)) {
        long expiry = parser.getExpiryMillis();
        long bytes = sizes.finishKey(parser.getNameLength(), expiry != RdbParser.NO_EXPIRY);
        if (expiry < nowMillis) {
          expiredKeys++;
          expiredBytes += bytes;
        } else {
          dispatcher
              .addKey(parser.getDatabase(), parser.getNameBuffer(), parser.getNameLength(), bytes)
              .setType(parser.getTypeName())
              .setLength(parser.getLength())
              .setTtlMillis(expiry == RdbParser.NO_EXPIRY ? KeyRecord.NO_TTL : expiry - nowMillis)
              .setIdleSeconds(parser.getIdleSeconds())
              .setLfuCounter(parser.getLfuCounter());
        }
      }
      return new ReadResult(
          true, expiredKeys, expiredBytes, parser.getUnappliedBytes() + sumAofIncrementBytes());
    } catch (CancellationException _) {
      return new ReadResult(false, expiredKeys, expiredBytes, 0);
    } catch (IOException e) {
      throw file.createReadException("RDB file", e);
    } catch (RdbFormatException e) {
      throw createFormatError(e);
    }
  }

  /** Returns the size of the increments beside the base file of a multi-part AOF, or else 0. */
  private long sumAofIncrementBytes() {
    File base = file.path().toAbsolutePath().toFile();
    Matcher name = AOF_BASE_PATTERN.matcher(base.getName());
    File directory = base.getParentFile();
    File[] increments =
        directory != null && name.matches()
            ? directory.listFiles(
                (_, sibling) -> sibling.startsWith(name.group(1)) && sibling.endsWith(".incr.aof"))
            : null;
    return increments == null ? 0 : Stream.of(increments).mapToLong(File::length).sum();
  }

  private byte[] readPrefix() throws IOException {
    if (!file.isStandardInput() && Files.isRegularFile(file.path())) {
      try (InputStream in = file.open(ProgressListener.NONE)) {
        return readPrefix(in);
      }
    }
    InputStream pipe = new BufferedInputStream(file.open(ProgressListener.NONE));
    pipe.mark(Integer.MAX_VALUE);
    byte[] prefix = readPrefix(pipe);
    pipe.reset();
    // Moves the mark, so that the buffer does not grow with the input.
    pipe.mark(0);
    openPipe = pipe;
    return prefix;
  }

  /** Extends the prefix if functions or module data precede the first key. */
  private static byte[] readPrefix(InputStream in) throws IOException {
    ByteArrayOutputStream prefix = new ByteArrayOutputStream();
    for (int size = PROBE_BYTES; ; size *= 2) {
      try {
        IOUtils.copyLarge(in, prefix, 0, size - prefix.size());
      } catch (EOFException e) {
        throw new IOException("at offset " + prefix.size() + ", the file is truncated.", e);
      }
      byte[] bytes = prefix.toByteArray();
      if (bytes.length < size || size >= 32 * PROBE_BYTES || hasCompleteHeader(bytes)) {
        return bytes;
      }
    }
  }

  private static boolean hasCompleteHeader(byte[] prefix) throws IOException {
    try {
      var _ = new RdbParser(new ByteArrayInputStream(prefix), PROBE_BYTES, new CancellationToken());
      return true;
    } catch (RdbFormatException e) {
      return e.getOffset() < prefix.length;
    }
  }

  private void sampleSlots(RdbParser parser, KeySizeEstimator sizes) {
    try {
      while (parser.readKey(sizes)) {
        sampledSlots.set(HashSlots.of(parser.getNameBuffer(), 0, parser.getNameLength()));
      }
    } catch (RdbFormatException _) {
      // The prefix ends within a key, whose name is already read. readKeys reports real errors.
      if (sampledSlots.isEmpty()) {
        sampledSlots.set(HashSlots.of(parser.getNameBuffer(), 0, parser.getNameLength()));
      }
    }
  }

  private BadInputException createFormatError(RdbFormatException e) {
    return file.createReadException(
        "RDB file", new IOException("at offset " + e.getOffset() + ", " + e.getMessage() + ".", e));
  }
}
