package dev.skewscope.cli;

import static dev.skewscope.collectors.testing.TestClient.command;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.redis.HashSlots;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A self-signed certificate, which is its own CA, and servers that use it. */
final class TlsFixture {
  private final TestEnvironment env;

  TlsFixture(TestEnvironment env, String subjectAltNames, String algorithm) {
    this.env = env;
    String option = algorithm.equals("ec") ? "ec_paramgen_curve:P-256" : "rsa_keygen_bits:2048";
    runOpenssl(
        "req",
        "-x509",
        "-nodes",
        "-newkey",
        algorithm,
        "-pkeyopt",
        option,
        "-subj",
        "/CN=server",
        "-addext",
        "subjectAltName=" + subjectAltNames,
        "-keyout",
        getKeyFile(),
        "-out",
        getCertificateFile());
  }

  Path getCertificateFile() {
    return env.getDirectory().resolve("server.crt");
  }

  Path getKeyFile() {
    return env.getDirectory().resolve("server.key");
  }

  String[] getServerOptions(int port, String clientCertificates) {
    return new String[] {
      "--tls-port", "" + port,
      "--tls-cert-file", getCertificateFile().toString(),
      "--tls-key-file", getKeyFile().toString(),
      "--tls-ca-cert-file", getCertificateFile().toString(),
      "--tls-auth-clients", clientCertificates
    };
  }

  /**
   * Starts one primary per TLS port, with equal slot counts. The fixture's own connections do not
   * use TLS.
   */
  TestDeployment startCluster(List<Integer> ports, String clientCertificates) {
    List<TestServer> nodes = new ArrayList<>();
    for (int port : ports) {
      List<String> options = new ArrayList<>(List.of(getServerOptions(port, clientCertificates)));
      options.addAll(List.of("--cluster-enabled", "yes", "--tls-cluster", "yes"));
      nodes.add(env.startServer(options.toArray(String[]::new)));
    }
    List<TestServer> owners =
        IntStream.range(0, HashSlots.COUNT)
            .mapToObj(slot -> nodes.get(slot * nodes.size() / HashSlots.COUNT))
            .toList();
    for (TestServer node : nodes) {
      node.load(
          IntStream.range(0, HashSlots.COUNT)
              .filter(slot -> owners.get(slot) == node)
              .mapToObj(slot -> command("CLUSTER", "ADDSLOTS", slot)));
    }
    ports.stream().skip(1).forEach(port -> nodes.get(0).call("CLUSTER", "MEET", "127.0.0.1", port));
    TestEnvironment.waitUntil(
        "the cluster",
        () ->
            nodes.stream()
                .allMatch(node -> node.callForString("CLUSTER", "INFO").contains("state:ok")));
    return new TestDeployment(nodes, List.of(), owners);
  }

  void runOpenssl(Object... arguments) {
    List<String> commandLine =
        Stream.concat(Stream.of(TestEnvironment.findExecutable("openssl")), Stream.of(arguments))
            .map(String::valueOf)
            .toList();
    assertThat(
            env.startProcess(env.getDirectory().resolve("openssl.log"), commandLine)
                .onExit()
                .join()
                .exitValue())
        .isZero();
  }
}
