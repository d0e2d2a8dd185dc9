package dev.skewscope.collectors.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestProxy;
import dev.skewscope.collectors.testing.TestServer;
import io.netty.util.internal.logging.InternalLoggerFactory;
import java.io.DataInputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectionIT {
  private static final String PASSWORD = "p@ss #wörd/'%\"密";

  @AutoClose private final TestEnvironment env = new TestEnvironment();
  private final CancellationToken cancellation = new CancellationToken();

  @AutoClose
  private final ConnectionFactory connectionFactory =
      new ConnectionFactory(ConnectionFactory.DEFAULT_TIMEOUT, cancellation);

  @Test
  void setsClientNameAndPipelinesBinaryKeys() {
    TestServer node = env.startServer();
    byte[] key = {(byte) 0xAC, '\r', '\n', 0};
    node.call("SET", key, "12345");
    Connection connection = createEndpoint(node.getPort()).connect();
    CommandBatch batch = new CommandBatch();
    CommandBatch.KeyCommand strlen = new CommandBatch.KeyCommand(AllowedCommand.STRLEN);
    for (int index = 0; index < 100_000; index++) {
      batch.add(strlen, key);
    }
    for (int round = 0; round < 5; round++) {
      connection.send(batch);
    }
    long total = 0;
    for (int index = 0; index < 5 * batch.size(); index++) {
      connection.getReplyReader().next();
      total += connection.getReplyReader().getNumber();
    }
    assertThat(total).isEqualTo(2_500_000);
    assertThat(node.listClients())
        .filteredOn(client -> client.get("name").equals("skewscope"))
        .extracting(client -> client.get("addr"))
        .containsExactly(connection.getLocalAddress());
  }

  @Test
  void streamsMonitorAndReauthenticatesAfterReset() {
    TestServer node = env.startServer("--requirepass", "secret");
    Connection connection =
        createEndpoint(node.getPort(), new Credentials(null, "secret")).connect();
    connection.call(AllowedCommand.MONITOR);
    node.call("GET", "seen");
    connection.send(new CommandBatch().add(AllowedCommand.RESET));
    StringBuilder output = new StringBuilder();
    byte[] chunk = new byte[7];
    while (!output.toString().endsWith("+RESET\r\n")) {
      int count = connection.readRaw(chunk, 0, chunk.length, ConnectionFactory.DEFAULT_TIMEOUT);
      assertThat(count).isPositive();
      output.append(new String(chunk, 0, count, UTF_8));
    }
    connection.reauthenticate();
    assertThat(output).contains("\"GET\" \"seen\"");
    assertThat(connection.call(AllowedCommand.DBSIZE).asLong()).isZero();
  }

  @Test
  void authenticatesWithSpecialCharacters() {
    TestServer node = env.startServer();
    node.call("ACL", "SETUSER", "prüfer", "on", ">" + PASSWORD, "~*", "+@all");
    createEndpoint(node.getPort(), new Credentials("prüfer", PASSWORD)).connect();
    assertThat(node.listClients()).anyMatch(client -> client.get("user").equals("prüfer"));
    ServerException authFailure =
        catchServerException(
            createEndpoint(node.getPort(), new Credentials("prüfer", PASSWORD + "x"))::connect);
    assertThat(authFailure.getKind()).isEqualTo(ErrorKind.AUTH);
    assertThat(authFailure).hasMessageContaining("password").hasMessageNotContaining("p@ss");
  }

  @Test
  void ignoresUnneededPasswordAndReportsMissingPassword() {
    Connection openConnection =
        createEndpoint(env.startServer().getPort(), new Credentials(null, PASSWORD)).connect();
    assertThat(openConnection.call(AllowedCommand.PING).asString()).isEqualTo("PONG");
    assertThat(
            catchServerException(
                createEndpoint(env.startServer("--requirepass", "secret").getPort())::connect))
        .hasMessage("it requires a password");
  }

  @Test
  void connectsToUnixSocket() {
    Address socket = Address.ofSocket(env.startServer().getUnixSocket().toString());
    assertThat(
            connectionFactory.createEndpoint(socket).connect().call(AllowedCommand.PING).asString())
        .isEqualTo("PONG");
    Address missingAddress = Address.ofSocket(env.getDirectory().resolve("none").toString());
    assertThat(catchServerException(connectionFactory.createEndpoint(missingAddress)::connect))
        .hasMessage("no such file or directory");
  }

  @Test
  void reportsConnectFailureReason() {
    assertThat(catchServerException(createEndpoint(env.reservePort())::connect))
        .hasMessage("connection refused");
    TestServer fullServer = env.startServer();
    fullServer.call("CONFIG", "SET", "maxclients", 1);
    // The server's error message races with our first command.
    for (int index = 0; index < 100; index++) {
      Credentials credentials = index % 2 == 0 ? Credentials.NONE : new Credentials(null, "x");
      assertThat(
              catchServerException(createEndpoint(fullServer.getPort(), credentials)::connect)
                  .getKind())
          .isEqualTo(ErrorKind.MAX_CLIENTS);
    }
  }

  @Test
  void nettyPrintsNoStackTraces() {
    assertThat(InternalLoggerFactory.getInstance(RawChannelHandler.class).isErrorEnabled())
        .isFalse();
  }

  @Test
  void doesNotReconnectOrRetryAfterDisconnect() {
    TestProxy proxy = env.startProxy(env.startServer());
    Connection connection = createEndpoint(proxy.getPort()).connect();
    proxy.disconnectAll();
    assertThat(catchServerException(() -> connection.call(AllowedCommand.PING)).getKind())
        .isEqualTo(ErrorKind.CLOSED);
    assertThat(catchServerException(() -> connection.call(AllowedCommand.PING)).getKind())
        .isEqualTo(ErrorKind.CLOSED);
    assertThat(proxy.getConnectionCount()).isOne();
  }

  @Test
  void stopsConnectingAfterTwoTimeouts() {
    TestServer node = env.startServer();
    TestProxy proxy = env.startProxy(node);
    node.suspend();
    Endpoint suspendedEndpoint =
        env.register(new ConnectionFactory(Duration.ofMillis(500), cancellation))
            .createEndpoint(new Address("127.0.0.1", proxy.getPort()));
    for (int attempt = 0; attempt < 5; attempt++) {
      assertThat(catchServerException(suspendedEndpoint::connect).getKind())
          .isEqualTo(ErrorKind.TIMEOUT);
    }
    assertThat(proxy.getConnectionCount()).isLessThanOrEqualTo(2);
  }

  @Test
  void replyResetsTimeoutCount() {
    TestServer node = env.startServer();
    Endpoint endpoint =
        env.register(new ConnectionFactory(Duration.ofSeconds(1), cancellation))
            .createEndpoint(new Address("127.0.0.1", node.getPort()));
    for (int attempt = 0; attempt < 2; attempt++) {
      Connection connection = endpoint.connect();
      node.suspend();
      assertThat(catchServerException(() -> connection.call(AllowedCommand.PING)).getKind())
          .isEqualTo(ErrorKind.TIMEOUT);
      node.resume();
    }
    assertThat(endpoint.connect().call(AllowedCommand.PING).asString()).isEqualTo("PONG");
  }

  @ParameterizedTest
  @CsvSource({"cache, true", "redis_cache.internal, true", "10.1.2.3, false"})
  void sendsAnyHostNameAsSni(String serverName, boolean expected) throws Exception {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      TlsConfig tls = TlsConfig.of(List.of(), null, null, serverName, true);
      Endpoint endpoint =
          connectionFactory.createEndpoint(
              new Address("127.0.0.1", listener.getLocalPort()), Credentials.NONE, tls);
      Thread.startVirtualThread(() -> catchServerException(endpoint::connect));
      try (Socket client = listener.accept()) {
        DataInputStream input = new DataInputStream(client.getInputStream());
        // A TLS record begins with its type and version, then its length.
        input.skipNBytes(3);
        String clientHello = new String(input.readNBytes(input.readUnsignedShort()), ISO_8859_1);
        assertThat(clientHello.contains(serverName)).isEqualTo(expected);
      }
    }
  }

  @Test
  void cancellationEndsBlockedRead() {
    TestServer node = env.startServer();
    Connection connection = createEndpoint(node.getPort()).connect();
    node.suspend();
    cancellation.cancel("interrupted by Ctrl-C");
    assertThat(catchServerException(() -> connection.call(AllowedCommand.PING)))
        .hasMessage("interrupted by Ctrl-C");
  }

  @Test
  void selfTrafficCountersMatchServerCounters() {
    TestServer node = env.startServer("--requirepass", "secret");
    Endpoint endpoint = createEndpoint(node.getPort(), new Credentials(null, "secret"));
    long before = node.readInfoField("total_commands_processed");
    endpoint.connect().call(AllowedCommand.INFO);
    assertThat(node.readInfoField("total_commands_processed") - before - 1)
        .isEqualTo(endpoint.getTrafficCounters().getCommandCount());
  }

  private Endpoint createEndpoint(int port) {
    return createEndpoint(port, Credentials.NONE);
  }

  private Endpoint createEndpoint(int port, Credentials credentials) {
    return connectionFactory.createEndpoint(new Address("127.0.0.1", port), credentials, null);
  }

  private static ServerException catchServerException(ThrowingCallable call) {
    return catchThrowableOfType(ServerException.class, call);
  }
}
