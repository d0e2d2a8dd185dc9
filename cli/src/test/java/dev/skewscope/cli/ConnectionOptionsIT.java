package dev.skewscope.cli;

import static dev.skewscope.collectors.testing.TestClient.command;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.testing.TestClient;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.reports.store.SnapshotFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionOptionsIT {
  private static final String SECRET = "hunter2";
  private static final String PASSWORD = " p@ss:/#?%'\"wörd 密 " + SECRET;

  @AutoClose private final TestEnvironment env = new TestEnvironment();

  @Test
  void acceptsPasswordFromEverySourceWithoutPrintingIt() throws IOException {
    TestServer node = env.startServer();
    node.call("SET", "k", "v");
    node.call("ACL", "SETUSER", "app", "on", ">" + PASSWORD, "~*", "+@all");
    node.call("ACL", "SETUSER", "default", "resetpass", ">other");
    Path file =
        Files.writeString(env.getDirectory().resolve("password"), "\uFEFF" + PASSWORD + "\r\n");
    String encoded = URLEncoder.encode(PASSWORD, UTF_8).replace("+", "%20");
    assertThat(
            List.of(
                runAuditWith(Map.of("REDISCLI_AUTH", PASSWORD), "", node.getUri(), "--user", "app"),
                runAuditWith(
                    Map.of("REDISCLI_AUTH", "stale"),
                    "",
                    node.getUri(),
                    "--user",
                    "app",
                    "--pass-file",
                    file),
                runAuditWith(
                    Map.of(), PASSWORD + "\n", node.getUri(), "--user", "app", "--askpass"),
                runAudit("-h", "localhost", "-p", node.getPort(), "--user", "app", "-a", PASSWORD),
                runAudit("redis://app:" + PASSWORD + "@" + node.getAddress()),
                runAudit("-u", "redis://app:" + encoded + "@" + node.getAddress() + "/0"),
                runAudit("-s", node.getUnixSocket(), "--user", "app", "--pass-file", file)))
        .allSatisfy(result -> assertThat(result.exitCode()).as(result.err()).isZero())
        .allSatisfy(result -> assertThat(result.toString()).doesNotContain(SECRET));
    assertThat(readSnapshot().toString()).doesNotContain(SECRET);
    assertThat(readSnapshot().nodes().get(0).keyspace().keys()).isOne();
  }

  @Test
  void reportsWrongAddressOrPasswordInOneLine() {
    TestServer node = env.startServer("--requirepass", "right");
    assertFails(runAudit("127.0.0.1:" + env.reservePort()), 3, "connection refused");
    assertFails(runAudit(node.getUri()), 3, "requires a password. Set REDISCLI_AUTH");
    assertFails(
        runAudit("redis://:" + PASSWORD + "@" + node.getAddress()),
        3,
        "wrong user name or password");
    assertFails(runAudit(node.getUri(), "--user", "app"), 3, "No password was given");
    assertFails(runAudit("redis://app:" + SECRET), 2, "port must be a number");
    assertFails(
        runAudit(node.getUri(), "--pass-file", env.getDirectory().resolve("none")),
        2,
        "password file");
    assertFails(runAudit(node.getUri(), "--shard", "0/2"), 2, "from 1 to n");
    assertFails(runAudit(node.getUri(), "--max-duration", "soon"), 2, "--max-duration: 'soon'");
    assertFails(runAudit(), 2, "Name a server");
  }

  @Test
  void suggestsTwemproxyOptionForProxyTarget() throws IOException {
    int port = env.reservePort();
    Path config =
        Files.writeString(
            env.getDirectory().resolve("proxy.yml"),
            "pool:\n  listen: 127.0.0.1:%d\n  redis: true\n  servers:\n   - %s:1\n"
                .formatted(port, env.startServer().getAddress()));
    env.startTwemproxy(config);
    TestEnvironment.waitUntil(
        "the proxy", () -> env.register(new TestClient(port)).callForString("PING").equals("PONG"));
    assertFails(runAudit("127.0.0.1:" + port), 3, "--twemproxy");
  }

  @Test
  void connectsToClusterOverIpv6() {
    TestDeployment cluster = env.startCluster(List.of(1, 1), 0, "--bind", "127.0.0.1", "::1");
    cluster.populate(1, 100);
    cluster.getNodes().forEach(node -> node.call("CONFIG", "SET", "cluster-announce-ip", "::1"));
    TestEnvironment.waitUntil(
        "the new address to spread",
        () -> !cluster.getPrimary(0).callForString("CLUSTER", "NODES").contains("127.0.0.1"));
    CliResult result = runAudit("-h", "::1", "-p", cluster.getPrimary(0).getPort());
    assertThat(result.exitCode()).as(result.toString()).isZero();
    assertThat(readSnapshot().nodes())
        .extracting(NodeSnapshot::getAddress)
        .containsExactly(
            "[::1]:" + cluster.getPrimary(0).getPort(), "[::1]:" + cluster.getPrimary(1).getPort());
  }

  @Test
  void verifiesTlsByDefaultAndExplainsFailures() {
    TlsFixture tls = new TlsFixture(env, "DNS:localhost", "rsa:2048");
    Path caFile = tls.getCertificateFile();
    int port = env.reservePort();
    TestServer node = env.startServer(tls.getServerOptions(port, "no"));
    String uri = "rediss://localhost:" + port;
    assertFails(runAudit(uri), 3, "--cacert");
    assertFails(runAudit("127.0.0.1:" + port, "--cacert", caFile), 3, "--sni");
    assertFails(runAudit("localhost:" + port), 3, "--tls");
    assertFails(runAudit(node.getAddress(), "--tls", "--timeout", "1s"), 3, "TLS");
    assertFails(runAudit(uri, "--cacert", tls.getKeyFile()), 2, "no PEM certificate");
    assertThat(
            List.of(
                runAudit(uri, "--cacert", caFile),
                runAudit("127.0.0.1:" + port, "--tls", "--cacert", caFile, "--sni", "localhost"),
                runAudit("rediss://127.0.0.1:" + port, "--insecure")))
        .allSatisfy(result -> assertThat(result.exitCode()).as(result.toString()).isZero());
  }

  @ParameterizedTest
  @ValueSource(strings = {"rsa:2048", "ec"})
  void supportsMutualTlsWithPkcs8AndTraditionalKeys(String algorithm) {
    TlsFixture tls = new TlsFixture(env, "DNS:localhost", algorithm);
    Path certificate = tls.getCertificateFile();
    Path key = tls.getKeyFile();
    Path traditional = env.getDirectory().resolve("traditional.key");
    tls.runOpenssl("pkey", "-traditional", "-in", key, "-out", traditional);
    int port = env.reservePort();
    env.startServer(tls.getServerOptions(port, "yes")).call("CONFIG", "SET", "requirepass", SECRET);
    String uri = "rediss://" + SECRET + "@localhost:" + port;
    assertFails(runAudit(uri, "--cacert", certificate), 3, "--cert and --key");
    for (Path keyFile : List.of(key, traditional)) {
      CliResult result =
          runAudit(uri, "--cacert", certificate, "--cert", certificate, "--key", keyFile);
      assertThat(result.exitCode()).as(result.toString()).isZero();
    }
  }

  @Test
  void discoversTlsClusterWithSeedOnlyCertificate() {
    TlsFixture tls = new TlsFixture(env, "DNS:localhost", "ec");
    List<Integer> ports = List.of(env.reservePort(), env.reservePort());
    TestDeployment busyDeployment = TestDeployment.of(tls.startCluster(ports, "no").getPrimary(1));
    env.startTraffic(busyDeployment, List.of(command("GET", "user:1")), 50);
    CliResult result =
        CliResult.run(
            "collect",
            "rediss://localhost:" + ports.get(0),
            "--cacert",
            tls.getCertificateFile(),
            "--observe",
            "1s",
            "-o",
            getOutputDirectory());
    assertThat(result.exitCode()).as(result.toString()).isZero();
    assertThat(readSnapshot().nodes())
        .hasSize(2)
        .allMatch(node -> node.keyspace() != null && node.traffic() != null);
  }

  @Test
  void reportsUnreachableReplicaAsNotice() {
    TestServer primary = env.startServer();
    int announced = env.reservePort();
    env.startReplica(primary, "--replica-announce-port", "" + announced);
    CliResult result = runAudit(primary.getUri());
    assertThat(result.exitCode()).as(result.toString()).isZero();
    assertThat(result.out()).contains("127.0.0.1:" + announced, "--map");
  }

  @Test
  void maxDurationEndsRunAsIncomplete() {
    CliResult result =
        CliResult.run(
            "audit",
            env.startServer().getUri(),
            "--observe",
            "1h",
            "--max-duration",
            "6s",
            "-o",
            getOutputDirectory());
    assertThat(result.exitCode()).isEqualTo(3);
    assertThat(result.out() + result.err()).contains("--max-duration 6 s");
    assertThat(readSnapshot().nodes().get(0).server()).isNotNull();
  }

  private CliResult runAudit(Object... arguments) {
    return runAuditWith(Map.of(), "", arguments);
  }

  private CliResult runAuditWith(
      Map<String, String> environment, String input, Object... arguments) {
    Object[] commandLine =
        Stream.concat(
                Stream.of("audit", "--observe", "0s", "-o", getOutputDirectory()),
                Stream.of(arguments))
            .toArray();
    return CliResult.runWith(
        environment,
        new ByteArrayInputStream(input.getBytes(UTF_8)),
        new CancellationToken(),
        commandLine);
  }

  private Path getOutputDirectory() {
    return env.getDirectory().resolve("out");
  }

  private Snapshot readSnapshot() {
    return SnapshotFile.read(getOutputDirectory().resolve(SnapshotFile.FILE_NAME));
  }

  private static void assertFails(CliResult result, int expectedExitCode, String expectedMessage) {
    assertThat(result.err()).contains(expectedMessage).doesNotContain(SECRET).hasLineCount(1);
    assertThat(result.exitCode()).isEqualTo(expectedExitCode);
  }
}
