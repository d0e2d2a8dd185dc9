package dev.skewscope.collectors.testing;

import dev.skewscope.model.redis.HashSlots;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Starts real servers on loopback, for tests, the demo recorder and the benchmarks. Closing it, or
 * JVM shutdown, stops every process that it started.
 */
public final class TestEnvironment implements AutoCloseable {
  /** A value that background traffic stores. It must not appear in any output. */
  public static final String PRIVATE_VALUE = "private-value-51c0de";

  static final InetAddress LOOPBACK = new InetSocketAddress("127.0.0.1", 0).getAddress();

  private static final Duration WAIT_TIMEOUT = Duration.ofSeconds(60);

  /** With more, the slots take minutes to spread by gossip. */
  private static final int MAX_NODES_FOR_CLUSTER_MEET = 30;

  private final Deque<AutoCloseable> resources = new ConcurrentLinkedDeque<>();
  private final Thread shutdownHook = new Thread(this::closeResources);
  private final Path tempDirectory;

  public TestEnvironment() {
    tempDirectory = callUnchecked(() -> Files.createTempDirectory("skewscope"));
    resources.push(() -> deleteRecursively(tempDirectory));
    Runtime.getRuntime().addShutdownHook(shutdownHook);
  }

  /** The server under test: {@code REDIS_SERVER}, else {@code redis-server} on PATH. */
  public static Path findServerExecutable() {
    return findExecutable(
        Optional.ofNullable(System.getenv("REDIS_SERVER")).orElse("redis-server"));
  }

  /** Resolves {@code name} as a path, or searches PATH. */
  public static Path findExecutable(String name) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .map(directory -> name.contains("/") ? Path.of(name) : Path.of(directory, name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(name + " not found; bin/test provides it"))
        .toAbsolutePath();
  }

  /** Polls until {@code condition} is true. An I/O error or error reply counts as false. */
  public static void waitUntil(String description, BooleanSupplier condition) {
    long deadline = System.nanoTime() + WAIT_TIMEOUT.toNanos();
    RuntimeException lastFailure = null;
    while (System.nanoTime() - deadline < 0) {
      try {
        if (condition.getAsBoolean()) {
          return;
        }
      } catch (UncheckedIOException | TestClient.ServerError e) {
        lastFailure = e;
      }
      sleep(Duration.ofMillis(20));
    }
    throw new AssertionError(
        "Waited " + WAIT_TIMEOUT.toSeconds() + " s for " + description, lastFailure);
  }

  /** A temporary directory that is deleted on close. */
  public Path getDirectory() {
    return tempDirectory;
  }

  /** Reserves a free port and its cluster bus port against other test environments. */
  public int reservePort() {
    return register(ReservedPort.reserve()).number();
  }

  /** Starts any program; its output goes to {@code log}. */
  public Process startProcess(Path log, List<String> command) {
    Process process =
        callUnchecked(() ->
            new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start());
    resources.push(() -> process.destroyForcibly().waitFor());
    return process;
  }

  /**
   * Starts twemproxy with an explicit log file, since Debian's default log directory may not exist.
   */
  public void startTwemproxy(Path config) {
    String log = tempDirectory.resolve("nutcracker.log").toString();
    List<String> command = new ArrayList<>(List.of(findExecutable("nutcracker").toString()));
    command.addAll(List.of("-c", config.toString(), "-o", log));
    command.addAll(List.of("-a", "127.0.0.1", "-s", "" + reservePort()));
    startProcess(Path.of(log), command);
  }

  /** One server, with options as on its command line: {@code "--maxmemory", "8mb"}. */
  public TestServer startServer(String... options) {
    Path directory = callUnchecked(() -> Files.createTempDirectory(tempDirectory, "n"));
    TestServer node = register(new TestServer(this, reservePort(), directory, List.of(options)));
    node.start();
    return node;
  }

  /** Starts one server, wrapped as a deployment. */
  public TestDeployment startStandalone(String... options) {
    return TestDeployment.of(startServer(options));
  }

  /** Starts a replica of a standalone server, and waits until it is in sync. */
  public TestServer startReplica(TestServer primary, String... options) {
    TestServer replica = startServer(options);
    replica.call("REPLICAOF", "127.0.0.1", primary.getPort());
    replica.waitForSync(primary);
    return replica;
  }

  /** Starts three primaries with equal slot counts. */
  public TestDeployment startCluster() {
    return startCluster(List.of(1, 1, 1), 0);
  }

  /**
   * Starts one primary per entry of {@code slotWeights}, which may be 0, each with {@code
   * replicasPerPrimary} replicas.
   */
  public TestDeployment startCluster(
      List<Integer> slotWeights, int replicasPerPrimary, String... options) {
    String[] clusterOptions =
        Stream.concat(Stream.of("--cluster-enabled", "yes"), Stream.of(options))
            .toArray(String[]::new);
    List<TestServer> nodes =
        Stream.generate(() -> startServer(clusterOptions))
            .limit(slotWeights.size() * (1L + replicasPerPrimary))
            .toList();
    List<TestServer> primaries = nodes.subList(0, slotWeights.size());
    List<TestServer> replicas = nodes.subList(slotWeights.size(), nodes.size());
    TestServer[] owners = assignSlots(primaries, slotWeights);
    if (nodes.size() > MAX_NODES_FOR_CLUSTER_MEET) {
      restartWithNodesConf(nodes);
    } else {
      sendClusterMeet(nodes);
    }
    waitUntil(
        "the cluster to form",
        () -> nodes.stream().allMatch(server -> isClusterFormed(server, nodes.size())));
    for (int index = 0; index < replicas.size(); index++) {
      replicas
          .get(index)
          .call("CLUSTER", "REPLICATE", primaries.get(index / replicasPerPrimary).getNodeId());
    }
    for (int index = 0; index < replicas.size(); index++) {
      replicas.get(index).waitForSync(primaries.get(index / replicasPerPrimary));
    }
    waitUntil(
        "every node to know the replicas",
        () ->
            nodes.stream()
                .allMatch(node ->
                    countKnownReplicas(node) == replicas.size()
                        && isClusterFormed(node, nodes.size())));
    return new TestDeployment(primaries, replicas, Arrays.asList(owners));
  }

  public TestClient openClient(TestServer node) {
    return register(new TestClient(node.getPort()));
  }

  /** Replays {@code commands} in a loop until closed, each on the owner of its first argument. */
  public TrafficGenerator startTraffic(
      TestDeployment deployment, List<List<Object>> commands, int commandsPerSecond) {
    return register(new TrafficGenerator(deployment, commands, commandsPerSecond, null));
  }

  /**
   * As {@link #startTraffic}, on connections that {@code CLIENT LIST} shows as {@code clientName}.
   */
  public TrafficGenerator startNamedTraffic(
      String clientName,
      TestDeployment deployment,
      List<List<Object>> commands,
      int commandsPerSecond) {
    return register(new TrafficGenerator(deployment, commands, commandsPerSecond, clientName));
  }

  /** Sends the commands and never reads a reply. Returns the client's address on the server. */
  public String openStalledClient(TestServer node, List<List<Object>> commands) {
    return callUnchecked(() -> {
      Socket socket = register(new Socket());
      socket.setReceiveBufferSize(4096);
      socket.connect(new InetSocketAddress(LOOPBACK, node.getPort()));
      for (List<Object> command : commands) {
        socket.getOutputStream().write(TestClient.encode(command));
      }
      return "127.0.0.1:" + socket.getLocalPort();
    });
  }

  /** Attaches a MONITOR client that never reads. Returns its address. */
  public String openStalledMonitor(TestServer node) {
    String address = openStalledClient(node, List.of(TestClient.command("MONITOR")));
    waitUntil(
        "the monitor to attach",
        () -> node.listMonitors().stream().anyMatch(client -> address.equals(client.get("addr"))));
    return address;
  }

  /** Starts a proxy for {@code node}, which initially forwards everything unchanged. */
  public TestProxy startProxy(TestServer node) {
    return register(new TestProxy(node::getPort));
  }

  /** Closes {@code resource} when this environment is closed. */
  public <T extends AutoCloseable> T register(T resource) {
    resources.push(resource);
    return resource;
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(shutdownHook);
    closeResources();
  }

  private void closeResources() {
    IllegalStateException failure =
        new IllegalStateException("Failed to close the test environment");
    for (AutoCloseable resource = resources.poll(); resource != null; resource = resources.poll()) {
      try {
        resource.close();
      } catch (Exception e) {
        failure.addSuppressed(e);
      }
    }
    if (failure.getSuppressed().length > 0) {
      throw failure;
    }
  }

  private static TestServer[] assignSlots(List<TestServer> primaries, List<Integer> slotWeights) {
    TestServer[] owners = new TestServer[HashSlots.COUNT];
    double totalWeight = slotWeights.stream().mapToInt(Integer::intValue).sum();
    int cumulativeWeight = 0;
    int firstSlot = 0;
    for (int index = 0; index < primaries.size(); index++) {
      cumulativeWeight += slotWeights.get(index);
      int endSlot = (int) Math.round(HashSlots.COUNT * (cumulativeWeight / totalWeight));
      TestServer node = primaries.get(index);
      node.call("CLUSTER", "SET-CONFIG-EPOCH", index + 1);
      if (endSlot > firstSlot) {
        List<Object> command = new ArrayList<>(List.of("CLUSTER", "ADDSLOTS"));
        IntStream.range(firstSlot, endSlot).forEach(command::add);
        node.call(command.toArray());
      }
      Arrays.fill(owners, firstSlot, endSlot, node);
      firstSlot = endSlot;
    }
    return owners;
  }

  private static void sendClusterMeet(List<TestServer> nodes) {
    for (int index = 0; index < nodes.size(); index++) {
      for (TestServer other : nodes.subList(0, index)) {
        nodes.get(index).call("CLUSTER", "MEET", "127.0.0.1", other.getPort());
      }
    }
  }

  /** Restarts each node with a nodes.conf that already holds all the others. */
  private static void restartWithNodesConf(List<TestServer> nodes) {
    List<String> lines =
        nodes.stream()
            .map(node ->
                node.callForString("CLUSTER", "NODES").strip().replaceFirst(" :", " 127.0.0.1:"))
            .toList();
    nodes.forEach(TestServer::kill);
    for (int index = 0; index < nodes.size(); index++) {
      List<String> view = new ArrayList<>(lines);
      view.replaceAll(line -> line.replace("myself,", ""));
      view.set(index, lines.get(index));
      TestServer node = nodes.get(index);
      callUnchecked(() -> Files.write(node.getDirectory().resolve("nodes.conf"), view));
      node.start();
    }
  }

  private static boolean isClusterFormed(TestServer node, int size) {
    String nodes = node.callForString("CLUSTER", "NODES");
    return node.callForString("CLUSTER", "INFO").contains("cluster_state:ok")
        && !nodes.contains("handshake")
        && nodes.lines().count() == size;
  }

  private static long countKnownReplicas(TestServer node) {
    return node.callForString("CLUSTER", "NODES")
        .lines()
        .filter(line -> line.contains("slave"))
        .count();
  }

  private static void deleteRecursively(Path tempDirectory) throws IOException {
    try (Stream<Path> paths = Files.walk(tempDirectory)) {
      paths.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
    }
  }

  static void sleep(Duration duration) {
    callUnchecked(() -> {
      Thread.sleep(duration.toMillis(), duration.toNanosPart() % 1_000_000);
      return duration;
    });
  }

  interface IoSupplier<T> {
    T get() throws IOException, InterruptedException;
  }

  static <T> T callUnchecked(IoSupplier<T> action) {
    try {
      return action.get();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
