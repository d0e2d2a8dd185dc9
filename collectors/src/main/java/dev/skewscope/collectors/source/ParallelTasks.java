package dev.skewscope.collectors.source;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs tasks concurrently, one thread per task, since most of them block on network I/O. */
public final class ParallelTasks {
  private ParallelTasks() {}

  /**
   * Returns the results in the order of {@code items}. Waits for all tasks, then throws the first
   * failure.
   */
  public static <T, R> List<R> map(List<T> items, Function<T, R> action) {
    List<CompletableFuture<R>> futures =
        items.stream().map(item -> startTask(() -> action.apply(item))).toList();
    join(CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new)));
    return futures.stream().map(CompletableFuture::join).toList();
  }

  /**
   * Returns the result of {@code action}. {@code backgroundTask} runs concurrently, and to
   * completion even if {@code action} fails.
   */
  public static <R> R runConcurrently(Runnable backgroundTask, Supplier<R> action) {
    CompletableFuture<Void> future =
        CompletableFuture.runAsync(backgroundTask, ParallelTasks::startThread);
    try {
      return action.get();
    } finally {
      join(future);
    }
  }

  public static <R> CompletableFuture<R> startTask(Supplier<R> action) {
    return CompletableFuture.supplyAsync(action, ParallelTasks::startThread);
  }

  /** Returns whether {@code future} completed within {@code timeout}. Rethrows its failure. */
  public static boolean await(CompletableFuture<?> future, Duration timeout) {
    CompletableFuture<Boolean> completed = future.thenApply(_ -> true);
    join(completed.completeOnTimeout(false, timeout.toNanos(), TimeUnit.NANOSECONDS));
    return completed.join();
  }

  public static void join(CompletableFuture<?> future) {
    try {
      future.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof RuntimeException failure) {
        throw failure;
      } else if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e;
    }
  }

  // A platform thread: virtual threads are not preempted, so a scan could starve the MONITOR buffer
  // check.
  private static void startThread(Runnable task) {
    Thread.ofPlatform().name("skewscope-work").daemon().start(task);
  }
}
