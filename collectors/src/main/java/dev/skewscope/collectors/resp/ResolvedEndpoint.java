package dev.skewscope.collectors.resp;

import io.lettuce.core.SslOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/**
 * The settings with which an {@link Endpoint} has connected, for another client of the same server.
 *
 * @param address with TLS, its host name is the one to verify
 * @param sslOptions null without TLS
 */
public record ResolvedEndpoint(
    SocketAddress address,
    Credentials credentials,
    @Nullable SslOptions sslOptions,
    boolean verifyPeer) {
  static ResolvedEndpoint of(
      SocketAddress address, Credentials credentials, @Nullable TlsConfig tls) {
    if (tls == null || !(address instanceof InetSocketAddress remote)) {
      return new ResolvedEndpoint(address, credentials, null, false);
    }
    InetSocketAddress peer = tls.getPeerAddress(remote);
    try {
      InetAddress namedHost =
          InetAddress.getByAddress(peer.getHostString(), remote.getAddress().getAddress());
      return new ResolvedEndpoint(
          new InetSocketAddress(namedHost, remote.getPort()),
          credentials,
          tls.createOptions(peer),
          tls.isVerifyPeer());
    } catch (UnknownHostException invalidAddressLength) {
      throw new IllegalStateException(invalidAddressLength);
    }
  }
}
