package dev.skewscope.collectors.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.model.error.BadInputException;
import io.lettuce.core.SslOptions;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.StandardConstants;
import org.jspecify.annotations.Nullable;

/**
 * TLS settings, as in redis-cli. The server's certificate and host name are verified by default.
 */
public final class TlsConfig {
  static {
    NettyLoggingSetup.useSlf4j();
  }

  private final SslOptions options;
  private final @Nullable String serverName;
  private final boolean verifyPeer;

  private TlsConfig(SslOptions options, @Nullable String serverName, boolean verifyPeer) {
    this.options = options;
    this.serverName = serverName;
    this.verifyPeer = verifyPeer;
  }

  /**
   * Reads the PEM files immediately, so that an invalid one is reported before connecting.
   *
   * @param caFiles the trusted CA certificates; if empty, the JDK's trust store
   * @param key null if the key is in the certificate's file
   * @param serverName the name for SNI and verification, instead of each host's name
   */
  public static TlsConfig of(
      List<Path> caFiles,
      @Nullable Path certificate,
      @Nullable Path key,
      @Nullable String serverName,
      boolean verifyPeer) {
    if (certificate == null && key != null) {
      throw new BadInputException("--key requires --cert.");
    }
    List<X509Certificate> trustedCertificates =
        caFiles.stream().flatMap(file -> PemReader.readCertificates(file).stream()).toList();
    List<X509Certificate> chain =
        certificate == null ? List.of() : PemReader.readCertificates(certificate);
    PrivateKey privateKey =
        certificate == null
            ? null
            : PemReader.readPrivateKey(key == null ? certificate : key, chain.getFirst());
    SslOptions options =
        SslOptions.builder()
            .jdkSslProvider()
            .sslContext(context -> {
              if (!trustedCertificates.isEmpty()) {
                context.trustManager(trustedCertificates);
              }
              if (privateKey != null) {
                context.keyManager(privateKey, chain);
              }
            })
            .build();
    return new TlsConfig(options, serverName, verifyPeer);
  }

  /** The settings of a {@code rediss://} URI without TLS options. */
  public static TlsConfig createDefault() {
    return of(List.of(), null, null, null, true);
  }

  /** Restricts the ciphers to colon-separated OpenSSL names. A null list keeps its defaults. */
  public TlsConfig withCiphers(@Nullable String tls12Ciphers, @Nullable String tls13Suites) {
    return tls12Ciphers == null && tls13Suites == null
        ? this
        : new TlsConfig(
            options.mutate().cipherSuites(CipherSuites.resolve(tls12Ciphers, tls13Suites)).build(),
            serverName,
            verifyPeer);
  }

  /** Uses {@code host} for SNI and verification, unless a server name is already set. */
  public TlsConfig withDefaultServerName(String host) {
    return serverName == null ? new TlsConfig(options, host, verifyPeer) : this;
  }

  /** Sets SNI explicitly: by default the JDK omits it for a name without a dot or with a "_". */
  SslOptions createOptions(InetSocketAddress peer) {
    String host = peer.getHostString().replaceFirst("\\.$", "");
    if (host.isEmpty() || NetUtil.isValidIpV4Address(host) || NetUtil.isValidIpV6Address(host)) {
      return options;
    }
    // SNIHostName rejects an underscore, which container names often have.
    SNIServerName name =
        new SNIServerName(StandardConstants.SNI_HOST_NAME, host.getBytes(UTF_8)) {};
    return options
        .mutate()
        .sslParameters(() -> {
          SSLParameters parameters = new SSLParameters();
          parameters.setServerNames(List.of(name));
          return parameters;
        })
        .build();
  }

  boolean isVerifyPeer() {
    return verifyPeer;
  }

  InetSocketAddress getPeerAddress(InetSocketAddress remoteAddress) {
    return serverName == null
        ? remoteAddress
        : InetSocketAddress.createUnresolved(serverName, remoteAddress.getPort());
  }
}
