package dev.skewscope.collectors.source;

import dev.skewscope.model.error.BadInputException;
import io.airlift.compress.v3.zstd.ZstdInputStream;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.tukaani.xz.XZInputStream;

/**
 * An input that may be compressed with gzip, zstd, LZ4, xz, bzip2 or zip. The format is detected
 * from the content, not from the name.
 *
 * @param path a file, a named pipe, or {@link #STANDARD_INPUT}
 * @param standardInput the stream that is read if {@code path} is {@link #STANDARD_INPUT}
 */
public record InputFile(Path path, InputStream standardInput) {
  public static final Path STANDARD_INPUT = Path.of("-");

  private static final int BUFFER_BYTES = 64 << 10;
  private static final int MAGIC_BYTES = 4;
  private static final int XZ_MEMORY_LIMIT_KIB = 128 << 10;

  public InputFile(Path path) {
    this(path, InputStream.nullInputStream());
  }

  public boolean isStandardInput() {
    return path.equals(STANDARD_INPUT);
  }

  public String getDisplayName() {
    return isStandardInput() ? "Standard input" : path.toString();
  }

  /** Returns the stored size in bytes, or 0 for a pipe or a file that does not exist. */
  public long getSize() {
    return isStandardInput() ? 0 : path.toFile().length();
  }

  /** Opens the decompressed content. {@code progress} advances by the stored bytes read. */
  public InputStream open(ProgressListener progress) throws IOException {
    InputStream storedStream = isStandardInput() ? standardInput : Files.newInputStream(path);
    try {
      return decompress(
          new ProxyInputStream(storedStream) {
            @Override
            protected void afterRead(int count) {
              progress.advance(Math.max(0, count));
            }
          });
    } catch (IOException e) {
      storedStream.close();
      throw e;
    }
  }

  /** {@code fileKind} is the expected type of the file, such as "RDB file". */
  public BadInputException createReadException(String fileKind, IOException e) {
    String cause =
        switch (e) {
          case NoSuchFileException _ -> "no such file or directory";
          case AccessDeniedException _ -> "permission denied";
          case FileSystemException fileSystemError -> fileSystemError.getReason();
          default -> e.getMessage();
        };
    String name = isStandardInput() ? "on standard input" : path.toString();
    return new BadInputException(
        "Cannot read the %s %s: %s"
            .formatted(fileKind, name, Objects.requireNonNullElse(cause, "it is truncated")),
        e);
  }

  /**
   * Returns the decompressed content of {@code source}, or its own content if it is not compressed.
   * Reading truncated or corrupt compressed data throws an {@link IOException}.
   */
  public static InputStream decompress(InputStream source) throws IOException {
    InputStream in = new BufferedInputStream(source, BUFFER_BYTES);
    in.mark(MAGIC_BYTES);
    String magic = HexFormat.of().formatHex(in.readNBytes(MAGIC_BYTES));
    in.reset();
    var compressed = new EndDetectingStream(in);
    if (magic.startsWith("1f8b")) {
      return new GZIPInputStream(in, BUFFER_BYTES);
    } else if (magic.matches("425a683[1-9]")) {
      return new DecodedStream(new BZip2CompressorInputStream(compressed, true), compressed);
    }
    return switch (magic) {
      case "28b52ffd" -> new DecodedStream(new ZstdInputStream(compressed), compressed);
      case "04224d18" ->
          new DecodedStream(new FramedLZ4CompressorInputStream(compressed, true), compressed);
      case "fd377a58" -> new XZInputStream(in, XZ_MEMORY_LIMIT_KIB);
      case "504b0304" -> new SingleEntryZipStream(new ZipArchiveInputStream(in, null, true, true));
      default -> in;
    };
  }

  private static final class EndDetectingStream extends ProxyInputStream {
    private boolean isAtEnd;

    EndDetectingStream(InputStream source) {
      super(source);
    }

    @Override
    protected void afterRead(int count) {
      isAtEnd |= count < 0;
    }
  }

  /**
   * Gives a decoder the exceptions of gzip: {@link EOFException} for truncated data, and {@link
   * IOException} for corrupt data.
   */
  private static final class DecodedStream extends ProxyInputStream {
    private final EndDetectingStream source;

    DecodedStream(InputStream decoder, EndDetectingStream source) {
      super(decoder);
      this.source = source;
    }

    @Override
    public int read() throws IOException {
      byte[] single = new byte[1];
      return read(single, 0, 1) < 0 ? -1 : single[0] & 0xff;
    }

    @Override
    public int read(byte[] destination) throws IOException {
      return read(destination, 0, destination.length);
    }

    @Override
    public int read(byte[] destination, int offset, int length) throws IOException {
      try {
        return super.read(destination, offset, length);
      } catch (IOException e) {
        throw source.isAtEnd ? new EOFException() : e;
      } catch (RuntimeException e) {
        throw new IOException("cannot decompress the data (" + e.getMessage() + ")", e);
      }
    }
  }

  /** Reads the only file of an archive, and fails at its end if there is a second one. */
  private static final class SingleEntryZipStream extends ProxyInputStream {
    private final ZipArchiveInputStream archive;

    SingleEntryZipStream(ZipArchiveInputStream archive) throws IOException {
      super(archive);
      this.archive = archive;
      if (!moveToNextFile()) {
        throw new IOException("the zip archive contains no file");
      }
    }

    @Override
    protected void afterRead(int count) throws IOException {
      if (count < 0 && moveToNextFile()) {
        throw new IOException("the zip archive contains several files; extract them first");
      }
    }

    /** Skips directories and the metadata entries that macOS adds. */
    private boolean moveToNextFile() throws IOException {
      ZipArchiveEntry entry;
      while ((entry = archive.getNextEntry()) != null) {
        if (!entry.isDirectory() && !entry.getName().startsWith("__MACOSX/")) {
          return true;
        }
      }
      return false;
    }
  }
}
