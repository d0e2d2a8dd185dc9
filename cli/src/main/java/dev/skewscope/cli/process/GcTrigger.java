package dev.skewscope.cli.process;

import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * Triggers full collections to keep the heap proportional to live data. Otherwise the serial
 * collector grows the old generation to the maximum heap size before it first collects it, and no
 * JVM option changes that.
 */
public final class GcTrigger {
  private static final long MIN_GROWTH_BYTES = 48 << 20;
  private static final int PERIOD_MILLIS = 100;

  private long liveBytes;

  /** Starts a task that runs for as long as the process does. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public static void start() {
    Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("skewscope-heap").daemon().factory())
        .scheduleWithFixedDelay(
            new GcTrigger()::collectIfGrown, PERIOD_MILLIS, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** Collects once the heap has grown by 50%, so that a growing live set causes few pauses. */
  void collectIfGrown() {
    if (getUsedBytes() > liveBytes + Math.max(MIN_GROWTH_BYTES, liveBytes / 2)) {
      System.gc();
      liveBytes = getUsedBytes();
    }
  }

  static long getUsedBytes() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
