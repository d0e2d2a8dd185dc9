package dev.skewscope.reports.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Paths that denote an open file descriptor: /dev/stdout, /dev/fd/N and symbolic links to them. */
final class FileDescriptors {
  private static final Pattern DIRECTORY_PATTERN =
      Pattern.compile("/dev/fd|/proc/\\d+(/task/\\d+)?/fd");

  /** Linux's limit on the symbolic links in one path resolution. */
  private static final int MAX_LINK_DEPTH = 40;

  private FileDescriptors() {}

  /** Returns the descriptor's entry that {@code file} resolves through, or null if it has none. */
  static @Nullable Path findEntry(Path file) throws IOException {
    Path current = file.toAbsolutePath();
    for (int depth = 0; depth < MAX_LINK_DEPTH; depth++) {
      Path parent = current.getParent();
      if (parent == null || !Files.isDirectory(parent)) {
        return null;
      } else if (DIRECTORY_PATTERN.matcher(parent.toRealPath().toString()).matches()) {
        return current;
      } else if (!Files.isSymbolicLink(current)) {
        return null;
      }
      current = parent.resolve(Files.readSymbolicLink(current));
    }
    return null;
  }

  /** Opens {@code entry} without truncation. Closing the result leaves stdout and stderr open. */
  static OutputStream openStream(Path entry) throws IOException {
    // A number that the caller did not open may be one of the JVM's own read-only files.
    if (!Files.getPosixFilePermissions(entry, NOFOLLOW_LINKS)
        .contains(PosixFilePermission.OWNER_WRITE)) {
      throw new IOException("the file descriptor is not open for writing");
    }
    // Reopening fails on a socket, and gives a second offset into a redirected regular file.
    if (Files.isSameFile(entry, Path.of("/dev/stdout"))) {
      return wrapWithoutClose(FileDescriptor.out);
    } else if (Files.isSameFile(entry, Path.of("/dev/stderr"))) {
      return wrapWithoutClose(FileDescriptor.err);
    }
    return Files.newOutputStream(entry, StandardOpenOption.APPEND);
  }

  private static OutputStream wrapWithoutClose(FileDescriptor descriptor) {
    return new FileOutputStream(descriptor) {
      @Override
      public void close() {
        // The process still writes to this descriptor.
      }
    };
  }
}
