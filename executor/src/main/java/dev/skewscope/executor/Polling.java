package dev.skewscope.executor;

import dev.skewscope.model.error.RunFailedException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for a server's state, with exponential backoff. */
final class Polling {
  static final Duration GOSSIP_TIMEOUT = Duration.ofSeconds(60);
  private static final long MIN_INTERVAL_NANOS = 1_000_000;
  private static final long MAX_INTERVAL_NANOS = 100_000_000;

  private Polling() {}

  /** Returns whether {@code condition} became true within {@code timeout}. */
  static boolean waitUntil(Duration timeout, BooleanSupplier condition) {
    long startNanos = System.nanoTime();
    long intervalNanos = MIN_INTERVAL_NANOS;
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - startNanos > timeout.toNanos()) {
        return false;
      }
      LockSupport.parkNanos(intervalNanos);
      intervalNanos = Math.min(MAX_INTERVAL_NANOS, intervalNanos * 3 / 2);
    }
    return true;
  }

  /** Throws unless {@code condition} becomes true within {@link #GOSSIP_TIMEOUT}. */
  static void waitForGossip(String description, BooleanSupplier condition) {
    if (!waitUntil(GOSSIP_TIMEOUT, condition)) {
      throw new RunFailedException(
          "Waited " + GOSSIP_TIMEOUT.toSeconds() + " s for " + description + ".");
    }
  }
}
