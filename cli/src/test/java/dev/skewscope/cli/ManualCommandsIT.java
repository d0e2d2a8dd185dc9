package dev.skewscope.cli;

import static dev.skewscope.collectors.testing.TestClient.command;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.pcap.TestCapture;
import dev.skewscope.collectors.pcap.TestConnection;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Runs the skewscope commands of the README and the runbook against a skewed cluster. Bash parses
 * each line and runs its pipeline, and the command itself runs in this JVM.
 */
class ManualCommandsIT {
  private static final Path ROOT = Path.of(System.getProperty("skewscope.root"));
  private static final String HOT_KEY = "pricing:config";
  private static final Pattern EXAMPLE_PATTERN =
      Pattern.compile("(?s)```sh\n(.*?)```(?:\n\n```text\n(.*?)```)?");
  private static final Pattern COMMAND_PATTERN = Pattern.compile("(^|\\| )(bin/)?skewscope ");
  private static final Pattern FINDING_PATTERN =
      Pattern.compile("(?<=CRITICAL |WARNING |detected warning )[a-z-]+:|\\{tenant42}|" + HOT_KEY);

  /** tcpdump needs root, so a generated capture replaces it. head reads fewer lines. */
  private static final String SHELL_FUNCTIONS =
      """
      skewscope() { printf '%%s\\n' "$@" >arguments; cat >stdin; }
      bin/skewscope() { skewscope "$@"; }
      tcpdump() { cat traffic.pcap; }
      redis-cli() { command redis-cli -p %d "$@"; }
      head() { command head -n 200; }
      """;

  @AutoClose private final TestEnvironment env = new TestEnvironment();
  private final Path directory = env.getDirectory();

  /** {@code expectedTexts} are the rules and subjects in the output that follows the command. */
  private record Example(String commandLine, List<String> expectedTexts) {}

  @Test
  void commandsGiveDocumentedFindings() throws Exception {
    TestDeployment cluster = startSkewedCluster();
    writeInputFiles(cluster);
    long initialKeyCount = cluster.findOwner(HOT_KEY).callForLong("DBSIZE");
    List<Example> examples = readExamples("README.md");
    assertThat(examples).hasSizeGreaterThan(14);
    List<Example> runbookExamples = readExamples("docs/runbook.md");
    assertThat(runbookExamples)
        .filteredOn(example -> !example.expectedTexts().isEmpty())
        .hasSizeGreaterThan(4);
    examples.addAll(runbookExamples);
    // Moving slots removes the skew that the other commands report.
    examples.sort(Comparator.comparing(example -> example.commandLine().contains("--yes")));

    for (Example example : examples) {
      CliResult result = runExample(example, cluster.findOwner(HOT_KEY));
      assertThat(result.exitCode())
          .as("%s%n%s%s", example.commandLine(), result.out(), result.err())
          .isLessThan(2);
      assertThat(example.expectedTexts())
          .as(example.commandLine())
          .allSatisfy(text -> assertThat(result.out()).contains(text));
    }
    assertThat(cluster.findOwner(HOT_KEY).callForLong("DBSIZE")).isLessThan(initialKeyCount);
  }

  private static List<Example> readExamples(String page) throws IOException {
    List<Example> examples = new ArrayList<>();
    for (MatchResult block :
        EXAMPLE_PATTERN.matcher(Files.readString(ROOT.resolve(page))).results().toList()) {
      List<String> expectedTexts =
          FINDING_PATTERN
              .matcher(block.group(2) == null ? "" : block.group(2))
              .results()
              .map(MatchResult::group)
              .toList();
      block
          .group(1)
          .lines()
          .filter(COMMAND_PATTERN.asPredicate())
          .forEach(line -> examples.add(new Example(line, expectedTexts)));
    }
    return examples;
  }

  private TestDeployment startSkewedCluster() {
    TestDeployment cluster = env.startCluster();
    List<List<Object>> reads = cluster.populate(1, 900);
    String value = "x".repeat(20_000);
    cluster.load(
        IntStream.range(0, 600)
            .mapToObj(index -> command("SET", "export:{tenant42}:" + index, value)));
    cluster.call("SET", HOT_KEY, "x");
    env.startTraffic(cluster, reads, 300);
    env.startTraffic(cluster, List.of(command("GET", HOT_KEY)), 1500);
    return cluster;
  }

  private void writeInputFiles(TestDeployment cluster) throws IOException {
    Path backups = Files.createDirectory(directory.resolve("backups"));
    for (TestServer node : cluster.primaries()) {
      node.call("SAVE");
      Files.copy(node.getDirectory().resolve("dump.rdb"), backups.resolve(node.getPort() + ".rdb"));
    }
    Files.writeString(
        directory.resolve("nodes.conf"), cluster.getPrimary(0).callForString("CLUSTER", "NODES"));
    Files.writeString(
        directory.resolve("nutcracker.yml"),
        "cache:\n  redis: true\n  servers: ['%s:1']\n".formatted(env.startServer().getAddress()));
    var capture = new TestCapture();
    TestConnection connection = capture.addConnection(TestCapture.SERVER);
    IntStream.range(0, 1000).forEach(_ -> connection.sendExchange("GET " + HOT_KEY, "$1\r\nx\r\n"));
    Files.write(directory.resolve("traffic.pcap"), capture.encodeFile());
  }

  private CliResult runExample(Example example, TestServer node) throws Exception {
    String commandLine =
        example.commandLine().replaceAll("10.0.0.1:6379|127.0.2.1:7000", node.getAddress());
    Process shell =
        new ProcessBuilder("bash", "-c", SHELL_FUNCTIONS.formatted(node.getPort()) + commandLine)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .start();
    shell.getOutputStream().close();
    String shellOutput = shell.inputReader().readAllAsString();
    assertThat(shell.waitFor()).as("%s%n%s", commandLine, shellOutput).isZero();

    List<String> arguments = Files.readAllLines(directory.resolve("arguments"));
    var cancellation = new CancellationToken();
    boolean expectsIncident =
        arguments.getFirst().equals("watch") && !example.expectedTexts().isEmpty();
    if (expectsIncident) {
      Path incident = directory.resolve("skewscope-incidents/latest");
      var _ =
          CompletableFuture.runAsync(
                  () -> TestEnvironment.waitUntil("an incident", () -> Files.exists(incident)),
                  Thread::startVirtualThread)
              .whenComplete((_, _) -> cancellation.cancel("Ctrl-C"));
    }
    try (InputStream in = Files.newInputStream(directory.resolve("stdin"))) {
      CliResult result =
          CliResult.runWith(
              Map.of(), in, cancellation, adaptArguments(arguments, expectsIncident).toArray());
      String[] redirection = commandLine.split(" > ");
      if (redirection.length > 1) {
        Files.writeString(directory.resolve(redirection[1].split(" ")[0]), result.out());
      }
      return result;
    }
  }

  /** Resolves paths in {@code directory}, and shortens observations. */
  private List<String> adaptArguments(List<String> arguments, boolean expectsIncident) {
    String addedOptions =
        switch (arguments.getFirst()) {
          case "audit", "collect" -> "--observe 1s";
          case "watch" -> expectsIncident ? "--observe 1s" : "--duration 1s";
          default -> "";
        };
    List<String> adapted = new ArrayList<>(arguments);
    Stream.of(addedOptions.split(" ")).filter(word -> !word.isEmpty()).forEach(adapted::add);
    if (!adapted.contains("-o") && !arguments.getFirst().matches("keys|apply|rules|policy")) {
      adapted.add("-o");
      adapted.add(
          switch (arguments.getFirst()) {
            case "demo" -> "skewscope-demo";
            case "watch" -> "skewscope-incidents";
            default -> "skewscope-report";
          });
    }
    for (int index = 1; index < adapted.size(); index++) {
      Path path = directory.resolve(adapted.get(index));
      if (Files.exists(path) || adapted.get(index - 1).equals("-o")) {
        adapted.set(index, path.toString());
      }
    }
    return adapted;
  }
}
