package dev.skewscope.reports.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;

/** Writes a file atomically: to a temporary file in the same directory, which is then renamed. */
public final class AtomicFileWriter {
  /** Who may read the file, as far as the umask allows. */
  public enum Permissions {
    /** For files that hold key names, which can be personal data. */
    OWNER("rw-------"),
    OWNER_EXECUTABLE("rwx------"),
    /** For files that another service collects. */
    WORLD_READABLE("rw-r--r--");

    private final String permissions;

    Permissions(String permissions) {
      this.permissions = permissions;
    }
  }

  /** Writes a file's bytes. It may close the stream. */
  public interface ContentWriter {
    void writeTo(OutputStream out) throws IOException;
  }

  /** Gives a complete temporary file its final name. */
  private interface Commit {
    void accept(Path temporary) throws IOException;
  }

  private AtomicFileWriter() {}

  public static void write(Path file, Permissions permissions, String text) {
    write(file, permissions, out -> out.write(text.getBytes(UTF_8)));
  }

  public static void write(Path file, Permissions permissions, ContentWriter content) {
    try {
      if (isStream(file)) {
        Path descriptor = FileDescriptors.findEntry(file);
        writeContent(
            descriptor == null
                ? Files.newOutputStream(file)
                : FileDescriptors.openStream(descriptor),
            content);
      } else {
        Path target = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
        writeThroughTemporaryFile(
            target,
            permissions,
            content,
            temporary -> Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE));
      }
    } catch (IOException e) {
      throw FileErrors.createWriteException(file, e);
    }
  }

  /** Writes {@code file} unless it exists. Among concurrent callers, exactly one creates it. */
  public static void createIfAbsent(Path file, Permissions permissions, String text) {
    try {
      // Unlike rename(2), link(2) fails if its target exists.
      writeThroughTemporaryFile(
          file.toAbsolutePath(),
          permissions,
          out -> out.write(text.getBytes(UTF_8)),
          temporary -> Files.createLink(file, temporary));
    } catch (IOException e) {
      if (!Files.exists(file)) {
        throw FileErrors.createWriteException(file, e);
      }
    }
  }

  /** Whether {@code file} is a device, a pipe or a file descriptor, which is never replaced. */
  public static boolean isStream(Path file) {
    try {
      return FileDescriptors.findEntry(file) != null
          || (Files.exists(file) && !Files.isRegularFile(file));
    } catch (IOException e) {
      throw FileErrors.createWriteException(file, e);
    }
  }

  /**
   * Creates {@code directory}, and fails immediately if it is not writable, rather than after a
   * long scan.
   */
  public static void prepareDirectory(Path directory) {
    try {
      Files.delete(createTemporaryFile(directory, Permissions.OWNER));
    } catch (IOException e) {
      throw FileErrors.createWriteException(directory, e);
    }
  }

  private static void writeThroughTemporaryFile(
      Path file, Permissions permissions, ContentWriter content, Commit commit) throws IOException {
    Path temporary = createTemporaryFile(Objects.requireNonNull(file.getParent()), permissions);
    try {
      writeContent(Files.newOutputStream(temporary), content);
      try (FileChannel channel = FileChannel.open(temporary, StandardOpenOption.WRITE)) {
        channel.force(false);
      }
      commit.accept(temporary);
    } finally {
      Files.deleteIfExists(temporary);
    }
  }

  private static void writeContent(OutputStream target, ContentWriter content) throws IOException {
    try (OutputStream out = new BufferedOutputStream(target, 1 << 16)) {
      content.writeTo(out);
    }
  }

  private static Path createTemporaryFile(Path directory, Permissions access) throws IOException {
    if (!Files.isDirectory(directory)) {
      Files.createDirectories(directory);
    }
    var permissions = PosixFilePermissions.fromString(access.permissions);
    return Files.createTempFile(
        directory, ".skewscope-", ".tmp", PosixFilePermissions.asFileAttribute(permissions));
  }
}
