package dev.skewscope.collectors.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.airlift.compress.v3.zstd.ZstdOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputFileTest {
  private static final byte[] CONTENT =
      Arrays.toString(new Random(1).ints(2_000).toArray()).getBytes(StandardCharsets.US_ASCII);

  @ParameterizedTest
  @ValueSource(strings = {"gz", "zstd", "lz4-framed", "xz", "bzip2", "zip"})
  void decompressesEachFormatAndRejectsTruncatedData(String format) throws IOException {
    byte[] compressed = compress(format);
    assertThat(readAll(compressed)).isEqualTo(CONTENT);
    assertThatIOException()
        .isThrownBy(() -> readAll(Arrays.copyOf(compressed, compressed.length / 2)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"gz", "zstd", "lz4-framed", "xz", "bzip2"})
  void readsConcatenatedStreams(String format) throws IOException {
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    joined.write(compress(format));
    joined.write(compress(format));
    assertThat(readAll(joined.toByteArray())).hasSize(2 * CONTENT.length);
  }

  @ParameterizedTest
  @ValueSource(strings = {"gz", "zstd", "lz4-framed", "xz"})
  void reportsTruncationAsEndOfFile(String format) throws IOException {
    byte[] compressed = compress(format);
    assertThatIOException()
        .isThrownBy(() -> readAll(Arrays.copyOf(compressed, compressed.length / 2)))
        .isInstanceOf(EOFException.class);
  }

  @Test
  void returnsUncompressedInputUnchanged() throws IOException {
    assertThat(readAll(CONTENT)).isEqualTo(CONTENT);
    assertThat(readAll(new byte[] {1})).containsExactly(1);
    assertThat(readAll(new byte[0])).isEmpty();
  }

  @Test
  void rejectsZipArchiveWithSeveralFiles() throws IOException {
    assertThat(readAll(createZip("logs/", "logs/a", "__MACOSX/._a"))).isEqualTo(CONTENT);
    assertThatIOException()
        .isThrownBy(() -> readAll(createZip("a", "b")))
        .withMessageContaining("several files");
  }

  private static byte[] readAll(byte[] stored) throws IOException {
    InputFile file = new InputFile(InputFile.STANDARD_INPUT, new ByteArrayInputStream(stored));
    try (InputStream in = file.open(ProgressListener.NONE)) {
      return in.readAllBytes();
    }
  }

  private static byte[] compress(String format) throws IOException {
    if (format.equals("zip")) {
      return createZip("a");
    }
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    try (OutputStream out =
        format.equals("zstd")
            ? new ZstdOutputStream(stored)
            : new CompressorStreamFactory().createCompressorOutputStream(format, stored)) {
      out.write(CONTENT);
    }
    return stored.toByteArray();
  }

  private static byte[] createZip(String... names) throws IOException {
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    try (ZipOutputStream out = new ZipOutputStream(stored)) {
      for (String name : names) {
        out.putNextEntry(new ZipEntry(name));
        out.write(name.endsWith("/") ? new byte[0] : CONTENT);
      }
    }
    return stored.toByteArray();
  }
}
