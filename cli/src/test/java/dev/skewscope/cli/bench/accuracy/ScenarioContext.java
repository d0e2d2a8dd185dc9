package dev.skewscope.cli.bench.accuracy;

import static dev.skewscope.collectors.testing.TestClient.command;

import dev.skewscope.collectors.testing.TestClient;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The servers and clients of one scenario. */
final class ScenarioContext {
  private static final int KEY_COUNT = 9_000;
  private static final int BACKGROUND_RATE = 450;
  private static final int MAX_TICKS_PER_SECOND = 50;

  final TestEnvironment env;
  private @Nullable TestDeployment deployment;
  private @Nullable TestServer expectedNode;

  ScenarioContext(TestEnvironment env) {
    this.env = env;
  }

  TestDeployment getDeployment() {
    return Objects.requireNonNull(deployment);
  }

  /** Declares the node that the first finding must be on, and returns it. */
  TestServer expectNode(TestServer node) {
    expectedNode = node;
    return node;
  }

  /** Declares the owner of {@code key} as the expected node, and returns it. */
  TestServer expectOwner(String key) {
    return expectNode(getDeployment().findOwner(key));
  }

  @Nullable String findExpectedAddress() {
    return expectedNode == null ? null : expectedNode.getAddress();
  }

  /** Starts three equal primaries with evenly distributed keys and reads. */
  TestDeployment startCluster(String... options) {
    return populate(env.startCluster(List.of(1, 1, 1), 0, options), KEY_COUNT);
  }

  /** Starts one server with keys and reads. */
  TestServer startStandalone(String... options) {
    return populate(env.startStandalone(options), KEY_COUNT / 3).getPrimary(0);
  }

  /** Makes {@code target} the audit's target, and adds {@code keyCount} keys and reads of them. */
  TestDeployment populate(TestDeployment target, int keyCount) {
    deployment = target;
    List<List<Object>> reads = new ArrayList<>(target.populate(1, keyCount));
    Collections.shuffle(reads, new Random(1));
    env.startTraffic(target, reads, BACKGROUND_RATE);
    return target;
  }

  void load(int commandCount, IntFunction<List<Object>> createCommand) {
    getDeployment().load(IntStream.range(0, commandCount).mapToObj(createCommand));
  }

  /** Sends commands at a constant rate, each to the owner of its first argument. */
  void startTraffic(int rate, int commandCount, IntFunction<List<Object>> createCommand) {
    env.startTraffic(
        getDeployment(), IntStream.range(0, commandCount).mapToObj(createCommand).toList(), rate);
  }

  /** Sends {@code rate} commands per second to {@code node}, and ignores error replies. */
  void startRequests(TestServer node, int rate, IntFunction<List<Object>> createCommand) {
    TestClient client = env.openClient(node);
    int tickRate = Math.min(rate, MAX_TICKS_PER_SECOND);
    var sentCount = new AtomicInteger();
    schedule(
        tickRate,
        () ->
            client.sendPipeline(
                IntStream.range(0, rate / tickRate)
                    .mapToObj(_ -> createCommand.apply(sentCount.getAndIncrement()))));
  }

  void startWrites(TestServer node) {
    startRequests(node, 50, index -> command("SET", "cart:" + index, "c".repeat(200)));
  }

  /** Runs {@code task} {@code rate} times per second. A rejected request does not stop it. */
  void schedule(int rate, Runnable task) {
    var executor =
        Executors.newSingleThreadScheduledExecutor(Thread.ofPlatform().daemon().factory());
    env.register(executor::shutdownNow);
    executor.scheduleAtFixedRate(
        () -> {
          try {
            task.run();
          } catch (TestClient.ServerError | UncheckedIOException _) {
            // Rejections are the symptom of an outage scenario.
          }
        },
        0,
        1_000_000 / rate,
        TimeUnit.MICROSECONDS);
  }

  /** Sets {@code maxmemory} so that used_memory is {@code fullness} times the limit. */
  static void setFullness(TestServer node, double fullness) {
    node.call("CONFIG", "SET", "maxmemory", (long) (node.readInfoField("used_memory") / fullness));
  }

  /** Puts {@code node} over {@code maxmemory}, with a client whose writes fail. */
  void exhaustMemory(TestServer node) {
    setFullness(node, 1.05);
    startWrites(node);
  }

  /** Starts a program of src/test/workloads, and waits until it prints "ready". */
  void startWorkload(String fileName, String mode) {
    Path directory =
        Path.of(Objects.requireNonNull(System.getenv("WORKLOADS"), "WORKLOADS; use bin/bench"));
    List<String> commandLine =
        new ArrayList<>(
            switch (fileName.substring(fileName.indexOf('.'))) {
              case ".js" -> List.of("node");
              case ".rb" -> List.of("ruby");
              case ".py" -> List.of(System.getenv("DEBIAN_PYTHON"));
              default ->
                  List.of(
                      System.getProperty("java.home") + "/bin/java",
                      "-XX:+UseSerialGC",
                      "-XX:TieredStopAtLevel=1",
                      "-cp",
                      directory + "/lib/*");
            });
    String port = String.valueOf(getDeployment().getPrimary(0).getPort());
    commandLine.addAll(List.of(directory.resolve(fileName).toString(), port, mode));
    Path log = env.getDirectory().resolve(fileName + ".log");
    Process process = env.startProcess(log, commandLine);
    TestEnvironment.waitUntil(
        fileName + " to print \"ready\"",
        () -> {
          boolean hasExited = !process.isAlive();
          String output = readLog(log);
          boolean isReady = output.lines().anyMatch("ready"::equals);
          if (hasExited && !isReady) {
            throw new IllegalStateException(fileName + " exited:\n" + output);
          }
          return isReady;
        });
  }

  private static String readLog(Path log) {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
