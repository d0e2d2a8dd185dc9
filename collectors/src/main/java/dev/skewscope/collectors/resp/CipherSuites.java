package dev.skewscope.collectors.resp;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.text.KeyEscaping;
import io.netty.handler.ssl.CipherSuiteConverter;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Converts redis-cli's lists of OpenSSL cipher names to the JDK's names. */
final class CipherSuites {
  private CipherSuites() {}

  /** A null list keeps the JDK's defaults for its protocol versions. */
  static String[] resolve(@Nullable String tls12Ciphers, @Nullable String tls13Suites) {
    return Stream.concat(
            selectSuites("--tls-ciphersuites", tls13Suites, true),
            selectSuites("--tls-ciphers", tls12Ciphers, false))
        .toArray(String[]::new);
  }

  private static Stream<String> selectSuites(String option, @Nullable String names, boolean tls13) {
    List<String> availableSuites =
        getDefaultSuites().filter(suite -> suite.contains("_WITH_") != tls13).toList();
    if (names == null) {
      return availableSuites.stream();
    }
    return Stream.of(names.split("[:, ]+"))
        .map(name -> {
          String suite =
              availableSuites.contains(name) ? name : CipherSuiteConverter.toJava(name, "TLS");
          if (suite == null || !availableSuites.contains(suite)) {
            throw new BadInputException(
                "%s takes cipher names separated by colons, and Java does not enable %s."
                    .formatted(option, KeyEscaping.toPrintable(name)));
          }
          return suite;
        });
  }

  private static Stream<String> getDefaultSuites() {
    try {
      return Stream.of(SSLContext.getDefault().getDefaultSSLParameters().getCipherSuites())
          .filter(suite -> !suite.endsWith("_SCSV"));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
