package dev.skewscope.collectors.resp;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A lazily opened connection. It reconnects and retries once if the server has closed it, so
 * requests must be idempotent. Not thread-safe.
 */
public final class ReconnectingConnection implements AutoCloseable {
  private final Endpoint endpoint;
  private @Nullable Connection connection;

  public ReconnectingConnection(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  public Endpoint getEndpoint() {
    return endpoint;
  }

  public <T> T execute(Function<Connection, T> request) {
    Connection current = connection;
    if (current != null && current.isOpen()) {
      try {
        return applyOrClose(request, current);
      } catch (ServerException e) {
        if (e.getKind() != ErrorKind.CLOSED) {
          throw e;
        }
      }
    }
    close();
    connection = endpoint.acquire();
    return applyOrClose(request, connection);
  }

  /** Returns the connection to the endpoint for reuse. The link stays usable. */
  public void release() {
    if (connection != null) {
      endpoint.release(connection);
      connection = null;
    }
  }

  private static <T> T applyOrClose(Function<Connection, T> request, Connection connection) {
    try {
      return request.apply(connection);
    } catch (ServerException e) {
      if (e.getKind() == ErrorKind.PROTOCOL) {
        // The remainder of the malformed reply would be mistaken for the next reply.
        connection.close();
      }
      throw e;
    }
  }

  /** A later {@link #execute} opens a new connection. */
  @Override
  public void close() {
    if (connection != null) {
      connection.close();
    }
  }
}
