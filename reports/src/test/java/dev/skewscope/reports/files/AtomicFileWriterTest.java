package dev.skewscope.reports.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skewscope.model.error.RunFailedException;
import dev.skewscope.reports.files.AtomicFileWriter.Permissions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AtomicFileWriterTest {
  @TempDir Path directory;

  @Test
  void failedWriteKeepsOldFileAndRemovesTemporaryFile() throws IOException {
    Path file = directory.resolve("new/report.json");
    AtomicFileWriter.write(file, Permissions.OWNER, "earlier");
    AtomicFileWriter.ContentWriter failing =
        out -> {
          out.write(new byte[200_000]);
          throw new IOException("No space left on device");
        };
    assertThatThrownBy(() -> AtomicFileWriter.write(file, Permissions.OWNER, failing))
        .isInstanceOf(RunFailedException.class)
        .hasMessage("Cannot write " + file + ": No space left on device");
    assertThat(file).hasContent("earlier");
    assertThat(file.getParent().toFile().list()).containsExactly("report.json");
  }

  @Test
  void writesThroughSymbolicLink() throws IOException {
    Path target = Files.writeString(directory.resolve("real"), "earlier");
    Path link = Files.createSymbolicLink(directory.resolve("link"), target);
    AtomicFileWriter.write(link, Permissions.WORLD_READABLE, "later");
    assertThat(link).isSymbolicLink();
    assertThat(target).hasContent("later");
  }

  /** The child process of {@link #descriptorsAreWrittenInOrderAndNeverReplaced}. */
  public static void main(String[] paths) {
    for (String path : paths) {
      try {
        AtomicFileWriter.write(Path.of(path), Permissions.WORLD_READABLE, path + "\n");
      } catch (RunFailedException e) {
        System.out.println("refused " + path);
      }
    }
  }

  @Test
  void descriptorsAreWrittenInOrderAndNeverReplaced() throws Exception {
    Files.createSymbolicLink(directory.resolve("link"), Path.of("/dev/stdout"));
    for (String name : List.of("err", "extra", "input")) {
      Files.writeString(directory.resolve(name), "before\n");
    }
    String script =
        """
        { echo before
          "$0" -XX:TieredStopAtLevel=1 -cp "$1" "$2" /dev/stdout link /dev/stderr /dev/fd/7 /dev/fd/8
          echo after
        } >out 2>>err 7>>extra 8<input
        """;
    Process shell =
        new ProcessBuilder(
                "sh",
                "-c",
                script,
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                System.getProperty("java.class.path"),
                AtomicFileWriterTest.class.getName())
            .directory(directory.toFile())
            .start();
    assertThat(shell.waitFor()).isZero();
    assertThat(directory.resolve("out"))
        .hasContent("before\n/dev/stdout\nlink\nrefused /dev/fd/8\nafter\n");
    assertThat(directory.resolve("err")).content().startsWith("before\n").endsWith("/dev/stderr\n");
    assertThat(directory.resolve("extra")).hasContent("before\n/dev/fd/7\n");
    assertThat(directory.resolve("input")).hasContent("before\n");
  }

  @Test
  void rejectsRegularFileAsDirectory() throws IOException {
    Path file = Files.writeString(directory.resolve("taken"), "kept");
    assertThatThrownBy(() -> AtomicFileWriter.prepareDirectory(file))
        .hasMessageContaining("is not a directory");
    assertThat(file).hasContent("kept");
  }
}
