package dev.skewscope.reports.config;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.reports.files.AtomicFileWriter;
import dev.skewscope.reports.files.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;

/** The secret for {@code --redact}: from the environment, or else from a per-user file. */
public final class RedactionSecret {
  public static final String ENVIRONMENT_VARIABLE = "SKEWSCOPE_REDACT_KEY";

  /** A report contains a hash of the secret, against which a short secret could be brute-forced. */
  private static final int MIN_LENGTH = 16;

  private RedactionSecret() {}

  public static String loadOrCreate(Map<String, String> environment) {
    String environmentSecret = environment.get(ENVIRONMENT_VARIABLE);
    if (environmentSecret != null) {
      return validateSecret(environmentSecret, ENVIRONMENT_VARIABLE);
    }
    Path file = getConfigDirectory(environment).resolve("skewscope/redact.key");
    if (!Files.exists(file)) {
      byte[] random = new byte[32];
      new SecureRandom().nextBytes(random);
      AtomicFileWriter.createIfAbsent(
          file, AtomicFileWriter.Permissions.OWNER, HexFormat.of().formatHex(random) + "\n");
    }
    try {
      return validateSecret(Files.readString(file), file.toString());
    } catch (IOException e) {
      throw FileErrors.createReadException("redaction secret", file, e);
    }
  }

  private static Path getConfigDirectory(Map<String, String> environment) {
    String config = environment.getOrDefault("XDG_CONFIG_HOME", "");
    return config.isEmpty()
        ? Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")), ".config")
        : Path.of(config);
  }

  private static String validateSecret(String secret, String source) {
    if (secret.strip().length() < MIN_LENGTH) {
      throw new BadInputException(
          "The secret in %s must have at least %d characters. 'openssl rand -hex 32' makes one."
              .formatted(source, MIN_LENGTH));
    }
    return secret.strip();
  }
}
