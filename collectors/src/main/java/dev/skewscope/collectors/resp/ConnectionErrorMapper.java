package dev.skewscope.collectors.resp;

import dev.skewscope.model.text.KeyEscaping;
import io.lettuce.core.RedisCommandExecutionException;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandshakeTimeoutException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertificateExpiredException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Maps socket, TLS and Lettuce failures to a ServerException with a message for the user. */
final class ConnectionErrorMapper {
  private ConnectionErrorMapper() {}

  static ServerException mapInterrupt() {
    Thread.currentThread().interrupt();
    return new ServerException(ErrorKind.STOPPED, "interrupted");
  }

  static ServerException mapClosedConnection(@Nullable Throwable failure) {
    List<Throwable> causes = getCauseChain(failure);
    return hasCause(causes, SSLException.class)
        ? mapTlsFailure(causes)
        : new ServerException(ErrorKind.CLOSED, "the connection was closed unexpectedly");
  }

  static ServerException mapConnectFailure(Throwable failure) {
    List<Throwable> causes = getCauseChain(failure);
    String rootMessage = getRootMessage(causes);
    if (hasCause(causes, RedisCommandExecutionException.class)) {
      return mapAuthError(rootMessage);
    } else if (hasCause(causes, SSLException.class)) {
      return mapTlsFailure(causes);
    } else if (hasCause(causes, UnknownHostException.class)) {
      return new ServerException(ErrorKind.UNREACHABLE, "its host name does not resolve");
    } else if (causes.stream().anyMatch(LettuceInternals::isProtocolError)) {
      return new ServerException(
          ErrorKind.PROTOCOL, "invalid RESP reply; it is not a Redis server");
    } else if (hasCause(causes, ConnectException.class)
        || hasCause(causes, NoRouteToHostException.class)
        || rootMessage.matches("(?i).*(no such file|permission denied|unreachable|too long).*")) {
      String reason = rootMessage.split(":")[0].toLowerCase(Locale.ROOT);
      return new ServerException(ErrorKind.UNREACHABLE, KeyEscaping.toPrintable(reason));
    }
    return mapClosedConnection(failure);
  }

  // An unrecognized AUTH error is not quoted, since it may contain the password.
  static ServerException mapAuthError(String error) {
    ServerException classifiedException = ServerException.of(AllowedCommand.AUTH, error);
    if (error.contains("without any password") || error.contains("no password is set")) {
      return new ServerException(ErrorKind.REFUSED, "it has no password");
    }
    return classifiedException.getKind() == ErrorKind.OTHER
        ? new ServerException(ErrorKind.AUTH, "it did not accept the user name and password")
        : classifiedException;
  }

  private static ServerException mapTlsFailure(List<Throwable> causes) {
    String rootMessage = KeyEscaping.toPrintable(getRootMessage(causes));
    String reason;
    if (hasCause(causes, NotSslRecordException.class)
        || hasCause(causes, SslHandshakeTimeoutException.class)) {
      reason = "it does not answer in TLS; try redis:// without --tls";
    } else if (hasCause(causes, CertificateExpiredException.class)) {
      reason = "its TLS certificate has expired";
    } else if (hasCause(causes, CertPathBuilderException.class)
        || rootMessage.contains("trust anchor")) {
      reason = "its TLS certificate is not signed by a trusted authority; name one with --cacert";
    } else if (rootMessage.matches("No (subject alternative|name matching).*")) {
      reason =
          "its TLS certificate is for another name (" + rootMessage + "); give that with --sni";
    } else if (rootMessage.matches(".*alert: .*(certificate|unknown_ca|handshake_failure).*")) {
      reason = "it requires a trusted client certificate (--cert and --key): " + rootMessage;
    } else {
      reason = "TLS failed: " + rootMessage;
    }
    return new ServerException(ErrorKind.TLS, reason);
  }

  private static List<Throwable> getCauseChain(@Nullable Throwable failure) {
    List<Throwable> causes = new ArrayList<>();
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      causes.add(cause);
    }
    return causes;
  }

  private static boolean hasCause(List<Throwable> causes, Class<?> type) {
    return causes.stream().anyMatch(type::isInstance);
  }

  private static String getRootMessage(List<Throwable> causes) {
    Throwable root = causes.getLast();
    return Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
  }
}
