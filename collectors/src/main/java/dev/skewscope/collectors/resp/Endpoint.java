package dev.skewscope.collectors.resp;

import dev.skewscope.model.text.UnitFormat;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One server. Opens connections to it from any thread, and counts the traffic that they cause. */
public final class Endpoint {
  static final Duration WAIT_POLL_INTERVAL = Duration.ofMillis(100);

  /** After this many consecutive timeouts we stop dialling, which bounds a frozen node's cost. */
  private static final int MAX_TIMEOUTS = 2;

  private final ConnectionFactory connectionFactory;
  private final Address address;
  private final SelfTrafficCounters trafficCounters = new SelfTrafficCounters();
  private final Set<String> localAddresses = ConcurrentHashMap.newKeySet();
  private final AtomicInteger timeoutCount = new AtomicInteger();
  private final AtomicReference<@Nullable Connection> idleConnection = new AtomicReference<>();
  private volatile @Nullable IdentityCheck identityCheck;
  private @Nullable Supplier<Optional<Endpoint>> directRoute;
  private volatile @Nullable TlsConfig tls;
  private volatile @Nullable SocketAddress resolvedAddress;
  private volatile Credentials credentials;
  private volatile boolean setNameSupported = true;
  private volatile boolean sessionCommandsPermitted;

  Endpoint(
      ConnectionFactory connectionFactory,
      Address address,
      Credentials credentials,
      @Nullable TlsConfig tls) {
    this.connectionFactory = connectionFactory;
    this.address = address;
    this.credentials = credentials;
    this.tls = tls;
  }

  /** The address to connect to, which an address map may have changed from the announced one. */
  public Address getAddress() {
    return address;
  }

  /** Requires a previous successful connection. */
  public ResolvedEndpoint getResolved() {
    return ResolvedEndpoint.of(Objects.requireNonNull(resolvedAddress), credentials, tls);
  }

  public SelfTrafficCounters getTrafficCounters() {
    return trafficCounters;
  }

  /**
   * Whether {@code clientAddress}, from CLIENT LIST or a MONITOR line, belongs to one of our
   * connections.
   */
  public boolean isOwnClientAddress(String clientAddress) {
    return localAddresses.contains(clientAddress);
  }

  /** A new connection, in database 0. Throws ServerException. */
  public Connection connect() {
    return connect(false);
  }

  /**
   * Like {@link #connect}. On Linux over TCP, {@link Connection#supportsCork} is true for the
   * result.
   */
  public Connection connectCorkable() {
    return connect(true);
  }

  /**
   * The {@linkplain #release released} connection if it still answers, or else a new one. An open
   * connection stays authenticated after its credentials, such as an IAM token, have expired.
   */
  public Connection acquire() {
    Connection idle = idleConnection.getAndSet(null);
    return idle != null && isResponsive(idle) ? idle : connect();
  }

  /** Keeps {@code connection} for {@link #acquire}. It must be in database 0, with no reply due. */
  public void release(Connection connection) {
    if (!connection.isOpen() || !idleConnection.compareAndSet(null, connection)) {
      connection.close();
    }
  }

  /** Every later connection must reach {@code expected}, as {@code reader} identifies it. */
  public void requireIdentity(
      ServerIdentity expected, Function<Connection, ServerIdentity> reader) {
    identityCheck = new IdentityCheck(expected, reader);
  }

  /** {@code route} is called once, if a connection reaches another server, for a better address. */
  public synchronized void setDirectRoute(Supplier<Optional<Endpoint>> route) {
    directRoute = route;
  }

  /** Whether the address also leads to a server of another cluster or replication group. */
  public boolean hasReachedUnrelatedServer() {
    IdentityCheck check = identityCheck;
    return check != null && check.hasReachedUnrelatedServer();
  }

  /**
   * Adds HOTKEYS START, STOP and RESET to this server's allow-list, for {@code --track-hotkeys}.
   */
  public void permitSessionCommands() {
    sessionCommandsPermitted = true;
  }

  /** Counts {@code batch} as sent, or throws if it has a command that is not permitted. */
  void admitBatch(CommandBatch batch) {
    for (AllowedCommand command : AllowedCommand.SESSION_COMMANDS) {
      if (!sessionCommandsPermitted && batch.getCommandCount(command.ordinal()) > 0) {
        throw new IllegalStateException(command.getText() + " requires --track-hotkeys.");
      }
    }
    trafficCounters.recordSent(batch);
  }

  void resetTimeoutCount() {
    timeoutCount.set(0);
  }

  private static boolean isResponsive(Connection connection) {
    try {
      // Not PING: Redis 7 allocates 24 KiB for each distinct command, and INFO is sent anyway.
      connection.send(new CommandBatch().add(AllowedCommand.INFO, "server"));
      connection.getReplyReader().read();
      return true;
    } catch (ServerException e) {
      connection.close();
      return false;
    }
  }

  private synchronized void switchToDirectRoute() {
    Supplier<Optional<Endpoint>> route = directRoute;
    directRoute = null;
    if (route != null) {
      route
          .get()
          .ifPresent(directEndpoint -> {
            tls = directEndpoint.tls;
            resolvedAddress = directEndpoint.resolvedAddress;
          });
    }
  }

  private Connection connect(boolean corkable) {
    IdentityCheck check = identityCheck;
    return check == null
        ? openConnection(corkable)
        : check.connect(() -> openConnection(corkable), this::switchToDirectRoute);
  }

  private Connection openConnection(boolean corkable) {
    Connection connection = new Connection(this, openChannel(corkable));
    try {
      setClientName(connection);
    } catch (ServerException e) {
      connection.close();
      throw e;
    }
    return connection;
  }

  void reauthenticate(Connection connection) {
    CommandBatch auth = credentials.createAuthBatch();
    if (auth.size() > 0) {
      connection.send(auth);
      RespValue reply = connection.getReplyReader().read();
      if (reply.isError()) {
        throw ConnectionErrorMapper.mapAuthError(reply.asString());
      }
    }
    setClientName(connection);
  }

  /** Throws on cancellation, or if the timeout has elapsed since {@code startNanos}. */
  void throwIfTimedOut(long startNanos) {
    connectionFactory.throwIfCancelled();
    if (System.nanoTime() - startNanos > connectionFactory.getTimeout().toNanos()) {
      timeoutCount.incrementAndGet();
      throw createTimeoutException();
    }
  }

  private RawChannelHandler openChannel(boolean corkable) {
    connectionFactory.throwIfCancelled();
    if (timeoutCount.get() >= MAX_TIMEOUTS) {
      throw createTimeoutException();
    }
    // A host name such as localhost may resolve to several addresses, with the server on only one.
    Iterator<SocketAddress> candidates = resolveAddresses().iterator();
    while (true) {
      SocketAddress candidate = candidates.next();
      try {
        RawChannelHandler rawHandler = openChannel(candidate, corkable);
        if (resolvedAddress == null) {
          resolvedAddress = candidate;
        }
        return rawHandler;
      } catch (ServerException e) {
        if (e.getKind() != ErrorKind.UNREACHABLE || !candidates.hasNext()) {
          throw e;
        }
      }
    }
  }

  private RawChannelHandler openChannel(SocketAddress remoteAddress, boolean corkable) {
    RawChannelHandler rawHandler = new RawChannelHandler(trafficCounters);
    Credentials attemptedCredentials = credentials;
    try {
      await(
          connectionFactory
              .getChannelConnector()
              .connect(remoteAddress, attemptedCredentials, tls, rawHandler, corkable));
    } catch (ServerException e) {
      rawHandler.close();
      if (e.getKind() == ErrorKind.CLOSED) {
        throw rawHandler.getInitialReply().startsWith("-")
            ? ConnectionErrorMapper.mapAuthError(rawHandler.getInitialReply().substring(1))
            : ConnectionErrorMapper.mapClosedConnection(rawHandler.getFailure());
      } else if (attemptedCredentials.password() != null && e.getKind() == ErrorKind.REFUSED) {
        // As in redis-cli, a configured password does not prevent connecting to a server without
        // one.
        credentials = Credentials.NONE;
        return openChannel(remoteAddress, corkable);
      }
      throw e;
    }
    rawHandler.enableRawMode();
    trafficCounters.recordConnection();
    trafficCounters.recordSent(attemptedCredentials.createAuthBatch());
    if (!address.isSocket()) {
      localAddresses.add(
          Address.formatSocketAddress(rawHandler.getContext().channel().localAddress()));
    }
    return rawHandler;
  }

  /** After the first successful connection, returns only that address. */
  private List<SocketAddress> resolveAddresses() {
    SocketAddress cachedAddress = resolvedAddress;
    if (cachedAddress != null) {
      return List.of(cachedAddress);
    } else if (address.isSocket()) {
      return List.of(UnixDomainSocketAddress.of(address.host()));
    }
    // The system resolver has no timeout, so it runs on a daemon thread that can be abandoned.
    FutureTask<InetAddress[]> lookup =
        new FutureTask<>(() -> InetAddress.getAllByName(address.host()));
    Thread.ofPlatform().name("skewscope-resolve").daemon().start(lookup);
    return Arrays.stream(await(lookup))
        .<SocketAddress>map(host -> new InetSocketAddress(host, address.port()))
        .toList();
  }

  private <T> T await(Future<T> future) {
    long startNanos = System.nanoTime();
    while (true) {
      try {
        return future.get(WAIT_POLL_INTERVAL.toNanos(), TimeUnit.NANOSECONDS);
      } catch (TimeoutException e) {
        throwIfTimedOut(startNanos);
      } catch (ExecutionException | CancellationException e) {
        throw ConnectionErrorMapper.mapConnectFailure(e);
      } catch (InterruptedException e) {
        throw ConnectionErrorMapper.mapInterrupt();
      }
    }
  }

  private void setClientName(Connection connection) {
    try {
      if (setNameSupported) {
        connection.call(AllowedCommand.CLIENT_SETNAME, Connection.CLIENT_NAME);
      }
    } catch (ServerException e) {
      switch (e.getKind()) {
        case REFUSED, OTHER -> setNameSupported = false;
        case LOADING, BUSY, UNAVAILABLE -> {}
        default -> throw e;
      }
    }
  }

  private ServerException createTimeoutException() {
    return new ServerException(
        ErrorKind.TIMEOUT,
        "it did not reply within "
            + UnitFormat.formatSeconds(connectionFactory.getTimeout().toMillis() / 1000.0));
  }
}
