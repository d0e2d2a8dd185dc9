package dev.skewscope.collectors.testing;

import static dev.skewscope.collectors.testing.TestClient.command;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** One running server, and a connection to it as its default user. */
public final class TestServer implements AutoCloseable {
  private final TestEnvironment env;
  private final int port;
  private final Path directory;
  private final List<String> options;
  private Process process;
  private TestClient client;

  TestServer(TestEnvironment env, int port, Path directory, List<String> options) {
    this.env = env;
    this.port = port;
    this.directory = directory;
    this.options = options;
  }

  public int getPort() {
    return port;
  }

  public String getAddress() {
    return "127.0.0.1:" + port;
  }

  public String getUri() {
    return "redis://" + getAddress();
  }

  public Path getDirectory() {
    return directory;
  }

  public Path getUnixSocket() {
    return directory.resolve("s");
  }

  public long getPid() {
    return process.pid();
  }

  /** The cluster node id. */
  public String getNodeId() {
    return callForString("CLUSTER", "MYID");
  }

  /** Already authenticated if the options contain {@code --requirepass}. */
  public TestClient getClient() {
    return client;
  }

  public Object call(Object... arguments) {
    return client.call(arguments);
  }

  public String callForString(Object... arguments) {
    return client.callForString(arguments);
  }

  public long callForLong(Object... arguments) {
    return client.callForLong(arguments);
  }

  /** Runs the commands and drops their replies. */
  public void load(Stream<List<Object>> commands) {
    client.sendPipeline(commands, _ -> {});
  }

  /** INFO everything. */
  public Map<String, String> readInfo() {
    return parseFields(callForString("INFO", "everything").lines(), ":");
  }

  public long readInfoField(String name) {
    return Long.parseLong(readInfo().get(name));
  }

  /** The call count of {@code command}, including its subcommands: {@code countCalls("memory")}. */
  public long countCalls(String command) {
    return readInfo().entrySet().stream()
        .filter(row -> (row.getKey() + "|").startsWith("cmdstat_" + command + "|"))
        .mapToLong(row -> Long.parseLong(row.getValue().split("[=,]")[1]))
        .sum();
  }

  /** CLIENT LIST. */
  public List<Map<String, String>> listClients() {
    return callForString("CLIENT", "LIST")
        .lines()
        .map(line -> parseFields(Stream.of(line.split(" ")), "="))
        .toList();
  }

  public List<Map<String, String>> listMonitors() {
    return listClients().stream().filter(row -> row.get("flags").contains("O")).toList();
  }

  /** The keys of the selected database. */
  public List<byte[]> scanKeys() {
    Set<String> keyNames = new LinkedHashSet<>();
    String cursor = "0";
    do {
      List<?> page = (List<?>) call("SCAN", cursor, "COUNT", 1000);
      cursor = new String((byte[]) page.get(0), ISO_8859_1);
      ((List<?>) page.get(1)).forEach(key -> keyNames.add(new String((byte[]) key, ISO_8859_1)));
    } while (!cursor.equals("0"));
    return keyNames.stream().map(key -> key.getBytes(ISO_8859_1)).toList();
  }

  /** The exact MEMORY USAGE of {@code key}. */
  public long getMemoryUsage(Object key) {
    return callForLong("MEMORY", "USAGE", key, "SAMPLES", 0);
  }

  /** The exact MEMORY USAGE of all keys of the selected database. */
  public long getTotalKeyBytes() {
    return client
        .sendPipeline(scanKeys().stream().map(key -> command("MEMORY", "USAGE", key, "SAMPLES", 0)))
        .stream()
        .mapToLong(size -> size == null ? 0 : (Long) size)
        .sum();
  }

  /** Waits until this replica reaches the current replication offset of {@code primary}. */
  public void waitForSync(TestServer primary) {
    TestEnvironment.waitUntil(
        "the link to the primary", () -> "up".equals(readInfo().get("master_link_status")));
    long offset = primary.readInfoField("master_repl_offset");
    TestEnvironment.waitUntil(
        "the replica to catch up", () -> readInfoField("slave_repl_offset") >= offset);
  }

  /** Sends SIGSTOP: the sockets stay open, and the server does not reply. */
  public void suspend() {
    sendSignal("STOP");
  }

  public void resume() {
    sendSignal("CONT");
  }

  public void kill() {
    close();
    TestEnvironment.callUnchecked(() -> process.destroyForcibly().waitFor());
  }

  /** Kills the server if it is running, and starts it with the same port, directory and options. */
  public void restart() {
    kill();
    start();
  }

  void start() {
    List<String> commandLine =
        new ArrayList<>(List.of(TestEnvironment.findServerExecutable().toString()));
    commandLine.addAll(
        List.of("--port", "" + port, "--bind", "127.0.0.1", "--dir", directory.toString()));
    commandLine.addAll(List.of("--save", "", "--unixsocket", getUnixSocket().toString()));
    commandLine.addAll(List.of("--repl-diskless-sync-delay", "0"));
    commandLine.addAll(options);
    Path log = directory.resolve("log");
    process = env.startProcess(log, commandLine);
    TestEnvironment.waitUntil(
        "a server to start",
        () -> {
          if (!process.isAlive()) {
            throw new AssertionError(
                "The server ended:\n" + TestEnvironment.callUnchecked(() -> Files.readString(log)));
          }
          close();
          client = new TestClient(port);
          int passwordIndex = options.indexOf("--requirepass");
          if (passwordIndex >= 0) {
            call("AUTH", options.get(passwordIndex + 1));
          }
          return callForString("INFO", "server").contains("process_id:" + process.pid() + "\r");
        });
  }

  private void sendSignal(String name) {
    String kill = "kill -" + name + " " + getPid();
    if (TestEnvironment.callUnchecked(() -> new ProcessBuilder("sh", "-c", kill).start().waitFor())
        != 0) {
      throw new IllegalStateException(kill + " failed");
    }
  }

  private static Map<String, String> parseFields(Stream<String> pairs, String separator) {
    Map<String, String> fields = new HashMap<>();
    pairs
        .map(pair -> pair.split(separator, 2))
        .filter(pair -> pair.length == 2)
        .forEach(pair -> fields.put(pair[0], pair[1]));
    return fields;
  }

  /** Closes the connection. The test environment stops the process. */
  @Override
  public void close() {
    if (client != null) {
      client.close();
    }
  }

  @Override
  public String toString() {
    return getAddress();
  }
}
