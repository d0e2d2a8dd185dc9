package dev.skewscope.collectors.rdb;

import dev.skewscope.collectors.source.KeyRecord;
import dev.skewscope.collectors.source.KeySink;
import dev.skewscope.collectors.source.ParallelTasks;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Passes keys to a sink in batches on a second thread, while the parser fills the next batch. */
final class AsyncKeyDispatcher implements AutoCloseable {
  private static final int BATCH_KEYS = 8192;
  private static final int BATCH_NAME_BYTES = 512 << 10;

  private static final class KeyBatch {
    final KeyRecord[] keys = new KeyRecord[BATCH_KEYS];
    final byte[] names = new byte[BATCH_NAME_BYTES];
    int keyCount;
    long nameBytes;

    KeyBatch() {
      Arrays.setAll(keys, _ -> new KeyRecord());
    }

    void drainTo(KeySink sink) {
      for (int index = 0; index < keyCount; index++) {
        sink.accept(keys[index]);
      }
    }
  }

  private final KeySink sink;
  private final ExecutorService executor =
      Executors.newSingleThreadExecutor(
          Thread.ofPlatform().name("skewscope-keys").daemon().factory());
  private KeyBatch current = new KeyBatch();
  private KeyBatch dispatched = new KeyBatch();
  private CompletableFuture<Void> pending = CompletableFuture.completedFuture(null);
  private boolean hasFailed;

  AsyncKeyDispatcher(KeySink sink) {
    this.sink = sink;
  }

  /** Copies the name, and returns the record, which the caller completes before the next call. */
  KeyRecord addKey(int database, byte[] name, int nameLength, long bytes) {
    if (current.keyCount == BATCH_KEYS || current.nameBytes + nameLength > BATCH_NAME_BYTES) {
      dispatchBatch();
    }
    KeyRecord key = current.keys[current.keyCount++];
    int offset = (int) current.nameBytes;
    current.nameBytes += nameLength;
    if (nameLength > BATCH_NAME_BYTES) {
      return key.reset(database, Arrays.copyOf(name, nameLength), 0, nameLength, bytes);
    }
    System.arraycopy(name, 0, current.names, offset, nameLength);
    return key.reset(database, current.names, offset, nameLength, bytes);
  }

  /** Waits until the sink has received every key. Rethrows its failure. */
  @Override
  public void close() {
    try (executor) {
      // A failure that addKey has thrown must not be thrown again, or it would suppress itself.
      if (!hasFailed) {
        dispatchBatch();
        ParallelTasks.join(pending);
      }
    }
  }

  private void dispatchBatch() {
    KeyBatch fullBatch = current;
    CompletableFuture<Void> previous = pending;
    // The batch is queued before the wait, so that the sink's thread does not idle in between.
    pending = previous.thenRunAsync(() -> fullBatch.drainTo(sink), executor);
    hasFailed = true;
    ParallelTasks.join(previous);
    hasFailed = false;
    current = dispatched;
    current.keyCount = 0;
    current.nameBytes = 0;
    dispatched = fullBatch;
  }
}
