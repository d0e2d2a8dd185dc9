package dev.skewscope.reports.store;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotMetadata;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.files.AtomicFileWriter;
import dev.skewscope.reports.files.FileErrors;
import dev.skewscope.reports.files.Gzip;
import dev.skewscope.reports.json.Json;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.BiFunction;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.UnexpectedEndOfInputException;
import tools.jackson.core.filter.FilteringParserDelegate;
import tools.jackson.core.filter.JsonPointerBasedFilter;
import tools.jackson.core.filter.TokenFilter;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;

/** Gzipped JSON: the format's version, then the snapshot's records as they are. */
public final class SnapshotFile {
  public static final String FILE_NAME = "snapshot.json.gz";

  /** A separate name, so that it cannot overwrite the unredacted snapshot that it was made from. */
  public static final String REDACTED_FILE_NAME = "snapshot.redacted.json.gz";

  static final int VERSION = 2;
  static final long MAX_UNCOMPRESSED_BYTES = 512L << 20;

  private record Envelope(int snapshotVersion, Snapshot snapshot) {}

  private SnapshotFile() {}

  public static void write(Snapshot snapshot, Path file) {
    AtomicFileWriter.write(
        file,
        AtomicFileWriter.Permissions.OWNER,
        out -> Json.write(new Envelope(VERSION, snapshot), new FastGzipOutputStream(out)));
  }

  /** Reads {@code path}, or the snapshot inside it if it is a directory. */
  public static Snapshot read(Path path) {
    return readFile(Files.isDirectory(path) ? findSnapshotIn(path) : path, SnapshotFile::parse);
  }

  /** Reads {@code file} only as far as its metadata, which precedes the nodes. */
  public static SnapshotMetadata readMetadata(Path file) {
    return readFile(file, SnapshotFile::parseMetadata);
  }

  private static <T> T readFile(Path file, BiFunction<JsonParser, String, T> reader) {
    try (InputStream in = Files.newInputStream(file)) {
      return readStream(in, file.toString(), reader);
    } catch (IOException e) {
      throw FileErrors.createReadException("snapshot", file, e);
    }
  }

  /** {@code name} identifies the stream in error messages. */
  public static Snapshot read(InputStream in, String name) throws IOException {
    return readStream(in, name, SnapshotFile::parse);
  }

  private static <T> T readStream(
      InputStream in, String name, BiFunction<JsonParser, String, T> reader) throws IOException {
    var limits = StreamReadConstraints.builder().maxDocumentLength(MAX_UNCOMPRESSED_BYTES).build();
    JsonFactory factory = JsonFactory.builder().streamReadConstraints(limits).build();
    try (JsonParser parser =
        factory.createParser(ObjectReadContext.empty(), Gzip.decompressIfGzipped(in))) {
      return reader.apply(parser, name);
    } catch (JacksonException | EOFException | ZipException e) {
      throw new BadInputException("The snapshot " + name + " " + describeReadFailure(e) + ".", e);
    }
  }

  private static Path findSnapshotIn(Path directory) {
    Path plainPath = directory.resolve(FILE_NAME);
    Path redactedPath = directory.resolve(REDACTED_FILE_NAME);
    return Files.notExists(plainPath) && Files.exists(redactedPath) ? redactedPath : plainPath;
  }

  private static Snapshot parse(JsonParser parser, String name) {
    int version = 0;
    Snapshot snapshot = null;
    Format1Migration migration = new Format1Migration();
    if (parser.nextToken() == JsonToken.START_OBJECT) {
      for (String field = parser.nextName(); field != null; field = parser.nextName()) {
        parser.nextToken();
        if (field.equals("snapshotVersion")) {
          version = requireSupportedVersion(parser.getIntValue(), name);
        } else if (field.equals("snapshot")) {
          snapshot =
              Json.MAPPER
                  .readerFor(Snapshot.class)
                  .withHandler(migration)
                  .without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                  .readValue(parser);
        } else {
          parser.skipChildren();
        }
      }
    }
    // Reading to the end is also what makes gzip verify its checksum.
    if (snapshot == null
        || version < 1
        || snapshot.nodes().isEmpty()
        || parser.nextToken() != null) {
      throw createNotSnapshotException(name);
    }
    SnapshotValidator.validateSnapshot(snapshot, name);
    return version == 1 ? migration.migrate(snapshot) : snapshot;
  }

  private static SnapshotMetadata parseMetadata(JsonParser parser, String name) {
    TokenFilter filter = new JsonPointerBasedFilter("/snapshot/provenance");
    JsonParser filtered =
        new FilteringParserDelegate(parser, filter, TokenFilter.Inclusion.ONLY_INCLUDE_ALL, false);
    if (filtered.nextToken() != JsonToken.START_OBJECT) {
      throw createNotSnapshotException(name);
    }
    return Json.MAPPER
        .readerFor(SnapshotMetadata.class)
        .without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
        .readValue(filtered);
  }

  private static BadInputException createNotSnapshotException(String name) {
    return new BadInputException(
        "%s is not a skewscope snapshot. Give the %s that audit or collect wrote."
            .formatted(name, FILE_NAME));
  }

  private static int requireSupportedVersion(int version, String name) {
    if (version > VERSION) {
      throw new BadInputException(
          "The snapshot "
              + name
              + " has format version "
              + version
              + ", and this skewscope reads up to version "
              + VERSION
              + ". Upgrade skewscope to open it.");
    }
    return version;
  }

  // Jackson's own messages quote the file, which may contain anything. An I/O failure is not a
  // format error, and is rethrown.
  private static String describeReadFailure(Exception e) throws IOException {
    for (Throwable cause = e; cause != null; cause = cause.getCause()) {
      if (cause instanceof EOFException || cause instanceof UnexpectedEndOfInputException) {
        return "is truncated. Copy or collect it again";
      } else if (cause instanceof ZipException) {
        return "is damaged: invalid gzip data or checksum";
      } else if (cause instanceof IOException ioFailure) {
        throw ioFailure;
      } else if (cause instanceof StreamConstraintsException) {
        return "is over the limit of "
            + UnitFormat.formatBytes(MAX_UNCOMPRESSED_BYTES)
            + " after decompression, or has a single value of over 100 million characters";
      }
    }
    if (e instanceof JacksonException mappingError && !mappingError.getPath().isEmpty()) {
      return "is damaged: snapshot"
          + Json.formatJsonPath(mappingError)
          + " is missing or not valid";
    }
    return "is not the JSON that audit and collect write";
  }

  private static final class FastGzipOutputStream extends GZIPOutputStream {
    FastGzipOutputStream(OutputStream out) throws IOException {
      super(out, 1 << 16);
      def.setLevel(Deflater.BEST_SPEED);
    }
  }
}
