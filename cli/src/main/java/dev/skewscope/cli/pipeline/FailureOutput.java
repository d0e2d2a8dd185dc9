package dev.skewscope.cli.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.model.error.RunFailedException;
import dev.skewscope.reports.files.AtomicFileWriter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;

/**
 * An output file of a failed run, in which an earlier verdict must not remain.
 *
 * @param signature text near the start of every such file that skewscope writes
 * @param formatter returns the new content, given the start of the previous content
 */
record FailureOutput(
    Path file,
    AtomicFileWriter.Permissions access,
    String signature,
    UnaryOperator<String> formatter) {
  private static final int HEADER_BYTES = 16 << 10;

  /**
   * Replaces an earlier output, or deletes it if it cannot be replaced. Any other existing file is
   * kept: on a mistyped command line, {@code file} may be an input.
   */
  void write(boolean createIfAbsent) {
    try {
      String header = readHeader();
      if (header.contains(signature)) {
        try {
          AtomicFileWriter.write(file, access, formatter.apply(header));
        } catch (RunFailedException e) {
          Files.delete(file.toRealPath());
        }
      } else if (header.isEmpty() && createIfAbsent) {
        AtomicFileWriter.write(file, access, formatter.apply(header));
      }
    } catch (IOException | RunFailedException _) {
      // The run's own error is already printed, and the remaining outputs must still be written.
    }
  }

  private String readHeader() throws IOException {
    if (AtomicFileWriter.isStream(file) || !Files.exists(file)) {
      return "";
    }
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(HEADER_BYTES), UTF_8);
    }
  }
}
