package dev.skewscope.reports.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.io.TempDir;

class RedactionSecretTest {
  private static final int THREAD_COUNT = 8;

  @RepeatedTest(5)
  void concurrentFirstRunsGetSameSecret(@TempDir Path home) throws InterruptedException {
    CyclicBarrier barrier = new CyclicBarrier(THREAD_COUNT);
    Callable<String> readSecret =
        () -> {
          barrier.await();
          return RedactionSecret.loadOrCreate(Map.of("HOME", home.toString()));
        };
    try (ExecutorService executor = Executors.newFixedThreadPool(THREAD_COUNT)) {
      var results = executor.invokeAll(Collections.nCopies(THREAD_COUNT, readSecret));
      assertThat(results.stream().map(Future::resultNow).distinct()).hasSize(1);
    }
    assertThat(home.resolve(".config/skewscope").toFile().list()).containsExactly("redact.key");
  }
}
