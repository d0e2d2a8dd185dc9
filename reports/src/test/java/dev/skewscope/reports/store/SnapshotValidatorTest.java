package dev.skewscope.reports.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import dev.skewscope.reports.html.HtmlReport;
import dev.skewscope.reports.json.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnapshotValidatorTest {
  private static final String JSON =
      Json.MAPPER.writeValueAsString(
          SnapshotBuilder.newCluster(1, 1)
              .addKeys("user:*", 20, 100)
              .configureNode(
                  0,
                  node ->
                      node.addBigKey("cart", "hash", 300 << 20, 70_000)
                          .addTaggedKeys("t1", "order:{*}:*", 5000, 100)
                          .addHotKey("feed", 2000, 10)
                          .addHotTag("t1", "order:{*}:*", 900, 0)
                          .addOutputBuffer(
                              "10.1.0.7:1", ClientBufferStats.Kind.MONITOR, 50 << 20, 9000))
              .build());

  @ParameterizedTest
  @CsvSource({
    "slot, 16384",
    "slot, -1",
    "last, 99999",
    "keys, -5",
    "seconds, 0",
    "weight, 0",
    "partCount, 0"
  })
  void namesInvalidValue(String field, String value) {
    String edited = JSON.replaceFirst("\"" + field + "\":[\\d.]+", "\"" + field + "\":" + value);
    assertThatThrownBy(() -> readSnapshot(edited))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("." + field + " must be");
  }

  @Test
  void everyNumberIsRejectedAsBadInputOrCanBeAnalyzed() throws IOException {
    List<String> crashes = new ArrayList<>();
    Set<String> visitedFields = new HashSet<>();
    // A field is identified by its name and the name of the next one.
    Pattern number = Pattern.compile("(\"\\w+\":)([\\d.E]+)(?=(,\"\\w+\"|}))");
    for (MatchResult match : number.matcher(JSON).results().toList()) {
      if (visitedFields.add(match.group(1) + match.group(3))) {
        for (String value : List.of("-1", "0", "2147483647")) {
          try {
            Snapshot snapshot =
                readSnapshot(
                    JSON.substring(0, match.start(2)) + value + JSON.substring(match.end(2)));
            HtmlReport.write(PolicyGate.evaluate(snapshot), OutputStream.nullOutputStream());
          } catch (RuntimeException e) {
            if (!(e instanceof BadInputException)) {
              crashes.add(match.group(1) + value + match.group(3) + " " + e);
            }
          }
        }
      }
    }
    assertThat(visitedFields).hasSizeGreaterThan(50);
    assertThat(crashes).isEmpty();
  }

  private static Snapshot readSnapshot(String json) throws IOException {
    byte[] file = ("{\"snapshotVersion\":1,\"snapshot\":" + json + "}").getBytes(UTF_8);
    return SnapshotFile.read(new ByteArrayInputStream(file), "edited");
  }
}
