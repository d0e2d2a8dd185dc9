package dev.skewscope.collectors.resp;

import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A server's TCP or unix socket address.
 *
 * @param host a host name, an IP address without brackets, or a unix socket's path
 * @param port {@link #NO_PORT} for a unix socket
 */
public record Address(String host, int port) {
  public static final int DEFAULT_PORT = 6379;
  public static final int NO_PORT = -1;

  private static final Pattern ADDRESS_PATTERN =
      Pattern.compile(
          "(?:\\[(?<six>[0-9a-fA-F:.]+(?:%[\\w.-]+)?)]|(?<name>[\\w.-]+))(?::(?<port>\\d{1,5}))?");

  public static Address ofSocket(String path) {
    return new Address(path, NO_PORT);
  }

  /** From a host and port that a server announces; empty if either is invalid. */
  public static Optional<Address> of(String host, long port) {
    return host.isEmpty() || port < 1 || port > 65_535
        ? Optional.empty()
        : Optional.of(new Address(host, (int) port));
  }

  /** {@code host}, {@code host:port}, {@code [::1]:port}, or a socket's path. */
  public static Optional<Address> parse(String text, int defaultPort) {
    if (text.startsWith("/") || text.startsWith("./") || text.startsWith("../")) {
      return Optional.of(ofSocket(text));
    }
    Matcher matcher = ADDRESS_PATTERN.matcher(text);
    if (!matcher.matches()) {
      return Optional.empty();
    }
    String host = matcher.group("six") == null ? matcher.group("name") : matcher.group("six");
    int port =
        matcher.group("port") == null ? defaultPort : Integer.parseInt(matcher.group("port"));
    return of(host, port);
  }

  public boolean isSocket() {
    return port == NO_PORT;
  }

  /** Whether the address refers to the local host. */
  public boolean isLoopback() {
    return isSocket() || host.matches("(?i)localhost|127\\.[\\d.]+|::1");
  }

  /** The format of {@code NodeIdentity.address}. */
  @Override
  public String toString() {
    return isSocket() ? host : (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }

  static String formatSocketAddress(SocketAddress address) {
    return address instanceof InetSocketAddress inet
        ? NetUtil.toSocketAddressString(inet)
        : String.valueOf(address);
  }
}
