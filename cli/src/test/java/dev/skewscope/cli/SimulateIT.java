package dev.skewscope.cli;

import static dev.skewscope.collectors.testing.TestClient.command;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class SimulateIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();

  @Test
  void simulatedDistributionMatchesRealCluster() {
    TestDeployment server = env.startStandalone();
    TestDeployment cluster = env.startCluster();
    server.load(createSetCommands());
    cluster.load(createSetCommands());
    runExpectingSuccess("collect", server.getUri(), "--observe", "0s", "-o", env.getDirectory());

    CliResult result =
        runExpectingSuccess("simulate", env.getDirectory(), "-o", env.getDirectory());

    assertThat(result.out())
        .contains("would not spread evenly", "{tenant42}", "Traffic was not observed");
    JsonNode nodes = readScenario().path("nodes");
    for (int index = 0; index < 3; index++) {
      assertThat(nodes.at("/" + index + "/keys/value").asLong())
          .isEqualTo(cluster.getPrimary(index).callForLong("DBSIZE"));
    }
  }

  @Test
  void listsClusterIncompatibilities() {
    TestDeployment server = env.startStandalone();
    server.load(createSetCommands());
    server.load(
        Stream.of(command("SELECT", 3), command("SET", "other", "v"), command("SELECT", 0)));
    env.startTraffic(
        server,
        List.of(
            command("MGET", "user:1", "user:2"), command("MGET", "{tenant42}:1", "{tenant42}:2")),
        200);
    runExpectingSuccess("collect", server.getUri(), "--observe", "2s", "-o", env.getDirectory());

    assertThat(runExpectingSuccess("simulate", env.getDirectory(), "-o", env.getDirectory()).out())
        .contains("MGET on user:* (", "Database 3 has 1 key")
        .doesNotContain("MGET on {");
  }

  @Test
  void liveRangeSimulationWritesNoKeyNames() throws IOException {
    TestServer node = env.startServer();
    node.load(
        IntStream.range(0, 1000)
            .mapToObj(index ->
                command("SET", (index < 750 ? "auth:" : "session:") + "secret" + index, "v")));

    CliResult result =
        runExpectingSuccess(
            "simulate",
            "--live",
            node.getUri(),
            "--ranges",
            "m",
            "-o",
            env.getDirectory().resolve("out"));

    assertThat(result.out()).contains("ranges, 2 nodes", "1.50x").doesNotContain("secret");
    try (var files = Files.list(env.getDirectory().resolve("out"))) {
      assertThat(files)
          .hasSize(2)
          .allSatisfy(file -> assertThat(file).content().doesNotContain("secret"));
    }
  }

  @Test
  void suggestsLiveForServerUriWithoutEchoingPassword() {
    CliResult result =
        CliResult.run(
            "simulate",
            "redis://:" + TestEnvironment.PRIVATE_VALUE + "@127.0.0.1:" + env.reservePort());
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains("--live").doesNotContain(TestEnvironment.PRIVATE_VALUE);
  }

  private JsonNode readScenario() {
    return CliResult.readJson(env.getDirectory().resolve("simulation.json")).at("/scenarios/1");
  }

  private static Stream<List<Object>> createSetCommands() {
    return IntStream.range(0, 3000)
        .boxed()
        .flatMap(index ->
            Stream.of(
                command("SET", "user:" + index, "v"), command("SET", "{tenant42}:" + index, "v")));
  }

  private static CliResult runExpectingSuccess(Object... arguments) {
    CliResult result = CliResult.run(arguments);
    assertThat(result.exitCode()).as(result.err()).isZero();
    return result;
  }
}
