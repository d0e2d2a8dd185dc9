package dev.skewscope.collectors.source;

import dev.skewscope.model.redis.CommandEvent;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/**
 * Calls sinks on another thread, in order, so that parsing and aggregation use a core each. An
 * input of less than one batch starts no thread. Not thread-safe.
 */
public final class AsyncCommandDispatcher {
  private static final int MAX_PENDING_BATCHES = 6;

  private final CommandEvent replayedEvent = new CommandEvent();

  /** Oldest first. Each completes with its emptied batch, for reuse. */
  private final Deque<CompletableFuture<CommandEventBatch>> pending = new ArrayDeque<>();

  private CompletableFuture<?> latest = CompletableFuture.completedFuture(true);
  private CommandEventBatch current = new CommandEventBatch();

  /** Copies {@code event}. {@code sink} must not be used otherwise until {@link #drain}. */
  public void dispatch(CommandEvent event, CommandSink sink) {
    current.addEvent(event, sink);
    if (current.isFull()) {
      submitBatch(current);
      current =
          pending.size() > MAX_PENDING_BATCHES
              ? pending.removeFirst().join()
              : new CommandEventBatch();
    }
  }

  /** Returns once every dispatched event has reached its sink. */
  public void drain() {
    latest.join();
    current.replayEvents(replayedEvent);
  }

  private void submitBatch(CommandEventBatch batch) {
    CompletableFuture<CommandEventBatch> replayed =
        latest.thenApplyAsync(_ -> {
          batch.replayEvents(replayedEvent);
          return batch;
        });
    pending.addLast(replayed);
    latest = replayed;
  }
}
