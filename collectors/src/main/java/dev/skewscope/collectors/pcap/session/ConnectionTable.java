package dev.skewscope.collectors.pcap.session;

import dev.skewscope.collectors.pcap.packet.TcpEndpoint;
import dev.skewscope.collectors.pcap.packet.TcpSegment;
import dev.skewscope.model.redis.CommandCatalog;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Assigns segments to connections, and decides which endpoint of each is the server. */
public final class ConnectionTable {
  /** An evicted connection that continues is treated as one that began before the capture. */
  private static final int MAX_CONNECTIONS = 50_000;

  private static final int MAX_CLOSED_CONNECTIONS = 1 << 15;
  private static final int MAX_TLS_PORTS = 8;
  private static final int DEFAULT_PORT = 6379;

  /** The endpoints in ascending order, so that both directions have the same key. */
  private record ConnectionKey(TcpEndpoint lower, TcpEndpoint higher) {
    static ConnectionKey of(TcpSegment segment) {
      return segment.source().compareTo(segment.destination()) < 0
          ? new ConnectionKey(segment.source(), segment.destination())
          : new ConnectionKey(segment.destination(), segment.source());
    }
  }

  private final SessionContext context;
  private final Set<Integer> serverPorts;

  /** In access order. */
  private final SequencedMap<ConnectionKey, TcpConnection> connections =
      new LinkedHashMap<>(1024, 0.75f, true);

  /**
   * The initial sequence numbers of recently closed connections, so that a duplicate from a host
   * whose clock is ahead does not count as a new connection.
   */
  private final SequencedMap<ConnectionKey, Integer> closedConnections = new LinkedHashMap<>();

  private final NatDeduplicator natDeduplicator = new NatDeduplicator();
  private final Set<Integer> tlsPorts = new TreeSet<>();

  /** With empty {@code serverPorts}, a server on any port is recognized by its traffic. */
  public ConnectionTable(SessionContext context, Set<Integer> serverPorts) {
    this.context = context;
    this.serverPorts = serverPorts;
  }

  public void addSegment(TcpSegment segment) {
    if (!serverPorts.isEmpty()
        && !serverPorts.contains(segment.source().port())
        && !serverPorts.contains(segment.destination().port())) {
      return;
    }
    ConnectionKey key = ConnectionKey.of(segment);
    TcpConnection connection = findOrOpenConnection(key, segment);
    if ((connection == null || !connection.session.hasCommands())
        && PayloadClassifier.isTlsRecord(segment)) {
      ignoreTlsConnection(key, connection);
    }
    if (connection == null) {
      return;
    }
    if (segment.length() > 0
        && segment.source().equals(connection.client)
        && !connection.session.isIgnored()) {
      natDeduplicator.addRequest(segment, connection.session);
    }
    connection.addSegment(segment);
    if (connection.isClosed() || segment.hasFlag(TcpSegment.RST)) {
      connection.flush();
      connections.remove(key);
      closedConnections.putLast(key, connection.getInitialSequence());
      if (closedConnections.size() > MAX_CLOSED_CONNECTIONS) {
        closedConnections.pollFirstEntry();
      }
    }
    if (context.retainedBytes > SessionContext.MAX_RETAINED_BYTES) {
      flushConnections(SessionContext.MAX_RETAINED_BYTES / 2);
    }
  }

  /** Emits every command that is still retained. */
  public void flush() {
    flushConnections(-1);
  }

  /** The first few server ports that had TLS traffic. */
  public Set<Integer> getTlsPorts() {
    return tlsPorts;
  }

  /** Flushes the least recently used connections until at most {@code maxBytes} are retained. */
  private void flushConnections(long maxBytes) {
    for (TcpConnection connection : connections.values()) {
      if (context.retainedBytes <= maxBytes) {
        return;
      }
      connection.flush();
    }
  }

  private @Nullable TcpConnection findOrOpenConnection(ConnectionKey key, TcpSegment segment) {
    TcpConnection connection = connections.get(key);
    if (connection != null) {
      if (connection.isSupersededBy(segment)) {
        connection.flush();
      } else if (isReversed(connection, segment)) {
        connection.session.ignoreConnection();
        connection.flush();
        return openConnection(key, segment.source(), segment.destination());
      } else {
        return connection;
      }
      connections.remove(key);
    }
    if (segment.hasFlag(TcpSegment.SYN)) {
      int initialSequence = segment.getClientInitialSequence();
      if (Objects.equals(closedConnections.get(key), initialSequence)) {
        return null;
      }
      closedConnections.remove(key);
      TcpConnection openedConnection =
          openConnection(key, segment, !segment.hasFlag(TcpSegment.ACK));
      openedConnection.startFromHandshake(initialSequence);
      return openedConnection;
    } else if (segment.length() == 0 || closedConnections.containsKey(key)) {
      return null;
    } else if (isServer(segment.source()) != isServer(segment.destination())) {
      return openConnection(key, segment, isServer(segment.destination()));
    }
    return isKnownCommand(PayloadClassifier.findCommandName(segment))
        ? openConnection(key, segment, true)
        : null;
  }

  /**
   * A replication stream, or an array reply, can look like requests. The real client then sends a
   * request too, and is recognized by REPLCONF or by its ephemeral port.
   */
  private boolean isReversed(TcpConnection connection, TcpSegment segment) {
    if (connection.hasHandshake()
        || connection.session.hasCommands()
        || connection.session.isIgnored()
        || segment.source().equals(connection.client)
        || isServer(segment.source())) {
      return false;
    }
    String name = PayloadClassifier.findCommandName(segment);
    return "REPLCONF".equalsIgnoreCase(name)
        || (isKnownCommand(name)
            && (isServer(segment.destination())
                || segment.source().port() > segment.destination().port()));
  }

  private boolean isServer(TcpEndpoint endpoint) {
    return serverPorts.isEmpty()
        ? endpoint.port() == DEFAULT_PORT || context.findServer(endpoint) != null
        : serverPorts.contains(endpoint.port());
  }

  private static boolean isKnownCommand(@Nullable String name) {
    return name != null && CommandCatalog.findSpec(name.toUpperCase(Locale.ROOT)) != null;
  }

  private TcpConnection openConnection(ConnectionKey key, TcpSegment segment, boolean isRequest) {
    return isRequest
        ? openConnection(key, segment.source(), segment.destination())
        : openConnection(key, segment.destination(), segment.source());
  }

  private TcpConnection openConnection(ConnectionKey key, TcpEndpoint client, TcpEndpoint server) {
    if (connections.size() >= MAX_CONNECTIONS) {
      connections.pollFirstEntry().getValue().flush();
    }
    var connection = new TcpConnection(context, client, server);
    connections.put(key, connection);
    return connection;
  }

  private void ignoreTlsConnection(ConnectionKey key, @Nullable TcpConnection connection) {
    // A value can start like a TLS record, so a server that speaks plain RESP is exempt.
    if (connection != null && connection.session.isServerKnown()) {
      return;
    }
    boolean isLowerClient = connection != null && connection.client.equals(key.lower());
    if (tlsPorts.size() < MAX_TLS_PORTS) {
      tlsPorts.add((isLowerClient ? key.higher() : key.lower()).port());
    }
    if (connection != null && connection.hasHandshake()) {
      connection.session.ignoreConnection();
    }
  }
}
