package dev.skewscope.collectors.resp;

import dev.skewscope.collectors.source.CancellationToken;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Creates all connections of one run. Closing the factory closes them. */
public final class ConnectionFactory implements AutoCloseable {
  public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(10);

  /**
   * How long replies may still arrive after cancellation, so that the final INFO samples are kept.
   */
  public static final Duration CANCEL_GRACE_PERIOD = Duration.ofMillis(500);

  private final Duration timeout;
  private final CancellationToken cancellation;
  private final ChannelConnector channelConnector = new ChannelConnector();
  private volatile @Nullable Long cancelledAtNanos;

  public ConnectionFactory(Duration timeout, CancellationToken cancellation) {
    this.timeout = timeout;
    this.cancellation = cancellation;
    cancellation.onCancel(() -> cancelledAtNanos = System.nanoTime());
  }

  /** Creates an endpoint without authentication or TLS. */
  public Endpoint createEndpoint(Address address) {
    return createEndpoint(address, Credentials.NONE, null);
  }

  public Endpoint createEndpoint(
      Address address, Credentials credentials, @Nullable TlsConfig tls) {
    return new Endpoint(this, address, credentials, tls);
  }

  @Override
  public void close() {
    channelConnector.close();
  }

  Duration getTimeout() {
    return timeout;
  }

  ChannelConnector getChannelConnector() {
    return channelConnector;
  }

  void throwIfCancelled() {
    Long cancelNanos = cancelledAtNanos;
    if (cancelNanos != null && System.nanoTime() - cancelNanos > CANCEL_GRACE_PERIOD.toNanos()) {
      throw new ServerException(ErrorKind.STOPPED, cancellation.getReason());
    }
  }
}
