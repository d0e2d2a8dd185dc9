package dev.skewscope.collectors.rdb.format;

import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.ParallelTasks;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Reads, decompresses and checksums the next chunk on another thread while one is being parsed. */
final class ChunkReader {
  private static final Duration CANCELLATION_POLL_INTERVAL = Duration.ofMillis(100);

  /** Threads are reused, since each new one allocates its own direct buffer for file reads. */
  private static final Executor EXECUTOR =
      Executors.newCachedThreadPool(Thread.ofPlatform().name("skewscope-read").daemon().factory());

  /**
   * A part of the input. It is the last one if {@code length} is less than the buffer's.
   *
   * @param startChecksum the CRC of all earlier chunks
   * @param failure the read error that follows these bytes, if any
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Chunk(byte[] buffer, int length, long startChecksum, @Nullable IOException failure) {
    boolean isLast() {
      return length < buffer.length;
    }
  }

  private final InputStream in;
  private final CancellationToken cancellation;
  private final byte[][] buffers;
  private @Nullable CompletableFuture<Chunk> prefetch;
  private int bufferIndex;
  private long checksum;

  ChunkReader(InputStream in, int chunkBytes, CancellationToken cancellation) {
    this.in = in;
    this.cancellation = cancellation;
    buffers = new byte[2][chunkBytes];
  }

  /**
   * Returns the next chunk, and invalidates the previous one. Do not call it after the last chunk.
   *
   * @throws CancellationException if the token is cancelled
   */
  Chunk takeChunk() {
    while (prefetch != null && !prefetch.isDone() && !cancellation.isCancelled()) {
      ParallelTasks.await(prefetch, CANCELLATION_POLL_INTERVAL);
    }
    if (prefetch != null && cancellation.isCancelled()) {
      throw new CancellationException();
    }
    Chunk chunk = prefetch == null ? readChunk() : prefetch.join();
    prefetch = chunk.isLast() ? null : CompletableFuture.supplyAsync(this::readChunk, EXECUTOR);
    return chunk;
  }

  private Chunk readChunk() {
    bufferIndex ^= 1;
    byte[] buffer = buffers[bufferIndex];
    int length = 0;
    IOException failure = null;
    try {
      int count;
      while (length < buffer.length
          && (count = in.read(buffer, length, buffer.length - length)) >= 0) {
        length += count;
      }
    } catch (IOException e) {
      failure = e;
    }
    long startChecksum = checksum;
    checksum = Crc64.update(checksum, buffer, length);
    return new Chunk(buffer, length, startChecksum, failure);
  }
}
