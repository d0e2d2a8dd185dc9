package dev.skewscope.collectors.source;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Signals a collection to end early with partial results, on Ctrl-C or at a time limit. */
public final class CancellationToken {
  private final CompletableFuture<String> reasonFuture = new CompletableFuture<>();
  private final CountDownLatch cancelled = new CountDownLatch(1);
  private final Set<CancellationToken> children = ConcurrentHashMap.newKeySet();

  /**
   * Only the first {@code reason} is kept. It becomes a gap's reason, such as "interrupted by
   * Ctrl-C".
   */
  public void cancel(String reason) {
    reasonFuture.complete(reason);
    cancelled.countDown();
    children.forEach(child -> child.cancel(reason));
  }

  /**
   * Creates a token that is cancelled with this one. Cancel the child when its work ends: that
   * releases it and its callbacks, which a long-lived token would otherwise retain.
   */
  public CancellationToken createChild() {
    CancellationToken child = new CancellationToken();
    children.add(child);
    child.onCancel(() -> children.remove(child));
    if (isCancelled()) {
      child.cancel(getReason());
    }
    return child;
  }

  public boolean isCancelled() {
    return reasonFuture.isDone();
  }

  public String getReason() {
    return reasonFuture.getNow("not stopped");
  }

  /** Runs {@code action} on the cancelling thread, or immediately if already cancelled. */
  @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for the action.
  public void onCancel(Runnable action) {
    reasonFuture.thenRun(action);
  }

  /** Waits until cancellation, for at most {@code timeout}. Returns whether it is cancelled. */
  public boolean await(Duration timeout) {
    try {
      return cancelled.await(timeout.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return true;
    }
  }
}
