package dev.skewscope.cli.option;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.reports.files.FileErrors;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Reads a password from the environment, a file or a prompt. */
final class PasswordSources {
  /** Cloud providers' tokens run to a few thousand bytes. */
  private static final int MAX_PASSWORD_BYTES = 64 << 10;

  private PasswordSources() {}

  static @Nullable String fromEnvironment(ProcessContext context, String name) {
    String value = context.environment().getOrDefault(name, "");
    return value.isEmpty() ? null : value;
  }

  /** Strips the line endings and byte order mark that editors add. Spaces are preserved. */
  static String fromFile(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_PASSWORD_BYTES + 1);
      String text = new String(bytes, UTF_8).replaceFirst("^\uFEFF", "");
      List<String> lines = text.lines().filter(line -> !line.isEmpty()).toList();
      if (bytes.length > MAX_PASSWORD_BYTES
          || lines.size() != 1
          || text.contains("\0")
          || text.contains("\uFFFD")) {
        throw new BadInputException(
            "The password file " + file + " must hold the password alone, on one line, in UTF-8.");
      }
      return lines.getFirst();
    } catch (IOException e) {
      throw FileErrors.createReadException("password file", file, e);
    }
  }

  /** Does not use java.io.Console, which is unavailable when stdout is redirected. */
  static String fromPrompt(ProcessContext context) {
    boolean echoDisabled = setTerminalMode("-echo");
    if (echoDisabled) {
      context.err().print("Password: ");
      context.err().flush();
    }
    CompletableFuture<Optional<String>> inputLine =
        CompletableFuture.supplyAsync(() ->
            new BufferedReader(new InputStreamReader(context.in(), UTF_8)).lines().findFirst());
    context.cancellation().onCancel(() -> inputLine.complete(Optional.empty()));
    try {
      return inputLine
          .join()
          .orElseThrow(() -> new BadInputException("--askpass got no password from stdin."));
    } finally {
      if (echoDisabled) {
        setTerminalMode("echo");
        context.err().println();
      }
    }
  }

  /** Runs stty. Returns false if stdin is not a terminal. */
  private static boolean setTerminalMode(String mode) {
    try {
      return new ProcessBuilder("stty", mode)
              .redirectInput(ProcessBuilder.Redirect.INHERIT)
              .start()
              .onExit()
              .join()
              .exitValue()
          == 0;
    } catch (IOException e) {
      return false;
    }
  }
}
