package dev.skewscope.collectors.resp;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** Keeps an endpoint on one server when a load balancer routes each connection separately. */
final class IdentityCheck {
  /** Random routing over 6 servers misses one of them this many times with probability 1e-5. */
  private static final int MAX_ATTEMPTS = 64;

  /** This many consecutive connections to one newly started server indicate a restart. */
  private static final int RESTART_ATTEMPTS = 8;

  private final Function<Connection, ServerIdentity> reader;
  private volatile ServerIdentity expected;
  private volatile long verifiedAtNanos = System.nanoTime();
  private volatile boolean reachedUnrelatedServer;

  IdentityCheck(ServerIdentity expected, Function<Connection, ServerIdentity> reader) {
    this.expected = expected;
    this.reader = reader;
  }

  /** Calls {@code dialer} until it reaches the expected server, or that server after a restart. */
  Connection connect(Supplier<Connection> dialer, Runnable onMismatch) {
    Set<String> otherIds = new HashSet<>();
    boolean isUnrelated = false;
    for (int attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
      Connection connection = dialer.get();
      ServerIdentity actual = readIdentity(connection);
      boolean matches = actual.id().equals(expected.id());
      boolean isRestarted =
          attempt >= RESTART_ATTEMPTS
              && otherIds.equals(Set.of(actual.id()))
              && startedAfterLastCheck(actual);
      if (matches || isRestarted) {
        if (matches && isUnrelated) {
          reachedUnrelatedServer = true;
        }
        expected = actual;
        verifiedAtNanos = System.nanoTime();
        return connection;
      }
      connection.close();
      otherIds.add(actual.id());
      isUnrelated |= !actual.group().equals(expected.group());
      onMismatch.run();
    }
    throw new ServerException(
        ErrorKind.OTHER,
        "new connections to its address reach a different server, as behind a load balancer;"
            + " give each server's own address");
  }

  boolean hasReachedUnrelatedServer() {
    return reachedUnrelatedServer;
  }

  private ServerIdentity readIdentity(Connection connection) {
    try {
      return reader.apply(connection);
    } catch (ServerException e) {
      connection.close();
      throw e;
    }
  }

  /** {@code uptime_in_seconds} is a difference of whole seconds, so it can be 1 too high. */
  private boolean startedAfterLastCheck(ServerIdentity actual) {
    return actual.uptimeSeconds()
        <= Duration.ofNanos(System.nanoTime() - verifiedAtNanos).toSeconds() + 1;
  }
}
