package dev.skewscope.collectors.live.poll;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.live.topology.TargetUri;
import dev.skewscope.collectors.resp.ClientListEntry;
import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.ConnectionFactory;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.testing.TestEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SocketPathIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();

  @AutoClose
  private final ConnectionFactory connector =
      new ConnectionFactory(ConnectionFactory.DEFAULT_TIMEOUT, new CancellationToken());

  @Test
  void keepsSpacesInSocketPath() {
    String path = env.getDirectory().resolve("my redis.sock").toString();
    env.startServer("--unixsocket", path);
    Connection connection =
        connector.createEndpoint(TargetUri.parse(path).getFirst().address()).connect();

    assertThat(ClientListEntry.read(connection))
        .filteredOn(client -> client.name().equals(Connection.CLIENT_NAME))
        .extracting(ClientListEntry::address)
        .singleElement()
        .asString()
        .contains(path + ":0");
  }
}
