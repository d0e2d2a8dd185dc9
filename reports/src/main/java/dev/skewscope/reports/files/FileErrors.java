package dev.skewscope.reports.files;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.error.RunFailedException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;

/** Converts I/O failures to exceptions with user-facing messages. */
public final class FileErrors {
  private FileErrors() {}

  /** For a user-supplied {@code file}. {@code fileKind} is its type, such as "snapshot". */
  public static BadInputException createReadException(String fileKind, Path file, IOException e) {
    return new BadInputException(
        "Cannot read the " + fileKind + " " + file + ": " + describeCause(e), e);
  }

  public static RunFailedException createWriteException(Path file, IOException e) {
    return new RunFailedException("Cannot write " + file + ": " + describeCause(e), e);
  }

  private static String describeCause(IOException e) {
    String reason =
        switch (e) {
          case NoSuchFileException _ -> "no such file or directory";
          case AccessDeniedException _ -> "permission denied";
          case FileAlreadyExistsException alreadyExists ->
              alreadyExists.getFile() + " is not a directory";
          case FileSystemException fileSystemError -> fileSystemError.getReason();
          default -> e.getMessage();
        };
    return Objects.requireNonNullElse(reason, e.toString());
  }
}
