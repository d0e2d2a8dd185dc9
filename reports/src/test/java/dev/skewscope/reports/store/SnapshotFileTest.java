package dev.skewscope.reports.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import dev.skewscope.reports.json.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Collections;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;

class SnapshotFileTest {
  private static final Snapshot SNAPSHOT =
      SnapshotBuilder.newCluster(2, 1, 1)
          .addReplicas(1)
          .addDefaultData()
          .addDefaultTraffic()
          .configureNode(
              0,
              node ->
                  node.addBigKey("用户:\\xff<b>", "hash", 30 << 20, 70_000)
                      .addTaggedKeys("t1", "order:{*}:*", 5000, 100))
          .build();

  @TempDir Path directory;
  private Path file;

  @BeforeEach
  void writeSnapshot() {
    file = directory.resolve(SnapshotFile.FILE_NAME);
    SnapshotFile.write(SNAPSHOT, file);
  }

  @Test
  void storesOnlyRecordComponents() {
    JsonNode json = Json.MAPPER.valueToTree(SnapshotBuilder.newStandalone().build());
    assertThat(json.propertyNames())
        .containsExactlyElementsOf(
            Stream.of(Snapshot.class.getRecordComponents()).map(RecordComponent::getName).toList());
  }

  @Test
  void roundTripsFromFileOrDirectoryWithOwnerOnlyPermissions() throws IOException {
    assertThat(SnapshotFile.read(file)).isEqualTo(SNAPSHOT).isEqualTo(SnapshotFile.read(directory));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
  }

  @Test
  void readsUncompressedFileWithUnknownFields() throws IOException {
    assertThat(
            SnapshotFile.read(
                writeTestFile(readJson().replace("\"layout\":", "\"added\":[1],\"layout\":"))))
        .isEqualTo(SNAPSHOT);
  }

  @Test
  void reportsTruncationAtAnyOffset() throws IOException {
    byte[] allBytes = Files.readAllBytes(file);
    for (int length :
        new int[] {5, 20, allBytes.length / 2, allBytes.length - 9, allBytes.length - 1}) {
      Files.write(file, Arrays.copyOf(allBytes, length));
      assertRejected(file, "truncated");
    }
  }

  @Test
  void detectsCorruptByte() throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length - 6] ^= 1;
    assertRejected(Files.write(file, bytes), "damaged");
  }

  @Test
  void reportsMissingField() throws IOException {
    assertRejected(
        writeTestFile(readJson().replaceFirst("\"shard\":", "\"other\":")),
        "snapshot.nodes[0].member.shard is missing");
    assertRejected(
        writeTestFile(readJson().replaceFirst("\"keysRead\":", "\"other\":")),
        "keyspace.keysRead is missing");
  }

  @Test
  void readsMetadataWithoutNodes() throws IOException {
    String json = readJson();
    Path truncatedPath = writeTestFile(json.substring(0, json.indexOf("\"nodes\":") + 20));
    assertThat(SnapshotFile.readMetadata(truncatedPath)).isEqualTo(SNAPSHOT.provenance());
    assertThatThrownBy(() -> SnapshotFile.readMetadata(writeTestFile("{\"findings\":[]}")))
        .isInstanceOf(BadInputException.class);
  }

  @Test
  void readsFieldsInAnyOrder() throws IOException {
    String sorted =
        Json.MAPPER
            .writer()
            .with(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
            .writeValueAsString(Json.MAPPER.readTree(readJson()));
    assertThat(sorted.indexOf("\"nodes\":")).isLessThan(sorted.indexOf("\"provenance\":"));
    assertThat(SnapshotFile.read(writeTestFile(sorted))).isEqualTo(SNAPSHOT);
  }

  @Test
  void reportsNullElementAndWrongType() throws IOException {
    assertRejected(
        writeTestFile(readJson().replaceFirst("\"nodes\":\\[", "$0null,")), "snapshot.nodes[0]");
    assertRejected(
        writeTestFile(readJson().replaceFirst("\"member\":", "$0 1,\"other\":")),
        "snapshot.nodes[0].member is missing or not valid");
  }

  @Test
  void rejectsNewerFormatVersion() throws IOException {
    assertRejected(writeTestFile("{\"snapshotVersion\":3,\"snapshot\":[]}"), "format version 3");
  }

  @Test
  void rejectsOtherFilesWithoutQuotingContent() throws IOException {
    assertRejected(
        writeTestFile("{\"schemaVersion\":1,\"findings\":[]}"), "not a skewscope snapshot");
    assertRejected(writeTestFile(""), "not a skewscope snapshot");
    assertRejected(directory.resolve("absent"), "no such file");
    Path secret = writeTestFile("requirepass hunter2");
    assertThatThrownBy(() -> SnapshotFile.read(secret))
        .isInstanceOf(BadInputException.class)
        .hasMessageNotContaining("requirepass");
  }

  @Test
  void rejectsInputAboveUncompressedSizeLimit() {
    byte[] spaces = " ".repeat(1 << 20).getBytes(UTF_8);
    var oversizedInput =
        new SequenceInputStream(
            Collections.enumeration(
                IntStream.range(0, 520).mapToObj(_ -> new ByteArrayInputStream(spaces)).toList()));
    assertThatThrownBy(() -> SnapshotFile.read(oversizedInput, "huge"))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("512 MiB");
  }

  @Test
  void reportsIoFailureInsteadOfFormatError() throws IOException {
    var failure = new IOException("Input/output error");
    var failing =
        new InputStream() {
          @Override
          public int read() throws IOException {
            throw failure;
          }
        };
    var truncatedInput =
        new ByteArrayInputStream(readJson().getBytes(UTF_8), 0, readJson().length() / 2);
    assertThatThrownBy(
            () -> SnapshotFile.read(new SequenceInputStream(truncatedInput, failing), "half"))
        .isSameAs(failure);
    assertThatThrownBy(() -> SnapshotFile.write(SNAPSHOT, Path.of("/dev/full")))
        .hasMessageContaining("/dev/full")
        .hasMessageContaining("No space left");
  }

  private String readJson() throws IOException {
    try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private Path writeTestFile(String text) throws IOException {
    return Files.writeString(directory.resolve("edited.json"), text);
  }

  private static void assertRejected(Path file, String expectedMessage) {
    assertThatThrownBy(() -> SnapshotFile.read(file))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(file.toString())
        .hasMessageContaining(expectedMessage);
  }
}
