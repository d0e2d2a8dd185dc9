package dev.skewscope.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares every output of the offline commands with {@code src/test/resources/golden}. After an
 * intended change, run with {@code -Dskewscope.updateGolden} and review the diff.
 */
class GoldenFilesTest {
  private static final Path RESOURCES =
      Path.of(System.getProperty("skewscope.root"), "cli/src/test/resources");
  private static final Path HISTORY = RESOURCES.resolve("format-1/history");
  private static final boolean UPDATE = System.getProperty("skewscope.updateGolden") != null;

  /** The values that {@code monitor} takes from the clock. */
  private static final String RUN_TIME_PATTERN =
      "((?:started|ended)At\": \"| time=\"|· read |(?:run_timestamp|run_duration)_seconds\\S* )\\d[^\"<\n]*";

  @TempDir Path outputDirectory;

  @Test
  void demoMatchesGoldenFiles() throws IOException {
    assertMatchesGoldenFiles(addExportOptions("demo"));
  }

  @Test
  void monitorMatchesGoldenFiles() throws IOException {
    assertMatchesGoldenFiles(addExportOptions("monitor", RESOURCES.resolve("monitor.log")));
  }

  @Test
  void planMatchesGoldenFiles() throws IOException {
    assertMatchesGoldenFiles("plan", HISTORY.resolve("latest"));
  }

  @Test
  void simulateMatchesGoldenFiles() throws IOException {
    assertMatchesGoldenFiles("simulate", HISTORY.resolve("latest"));
  }

  @Test
  void diffMatchesGoldenFiles() throws IOException {
    assertMatchesGoldenFiles(
        "diff", HISTORY.resolve("2027-01-08T12-23-10Z"), HISTORY.resolve("latest"));
  }

  private Object[] addExportOptions(Object... arguments) {
    return Stream.concat(
            Stream.of(arguments),
            Stream.of(
                "--junit=" + outputDirectory.resolve("junit.xml"),
                "--markdown=" + outputDirectory.resolve("summary.md"),
                "--prometheus=" + outputDirectory.resolve("metrics.prom")))
        .toArray();
  }

  private void assertMatchesGoldenFiles(Object... arguments) throws IOException {
    CliResult run =
        CliResult.run(
            Stream.concat(Stream.of(arguments), Stream.of("-o", outputDirectory)).toArray());
    assertThat(run.err()).isEmpty();
    Map<String, String> actual = new TreeMap<>();
    actual.put("stdout.txt", normalize(run.out()) + "exit " + run.exitCode() + "\n");
    for (Path file : listFiles(outputDirectory)) {
      String name = file.getFileName().toString();
      if (name.endsWith(".html")) {
        actual.put(name, normalize(stripAssets(Files.readString(file))));
      } else if (!name.endsWith(".gz")) {
        actual.put(name, normalize(Files.readString(file)));
      }
    }
    Path goldenDirectory = RESOURCES.resolve("golden/" + arguments[0]);
    if (UPDATE) {
      writeGoldenFiles(goldenDirectory, actual);
    }
    assertThat(listFiles(goldenDirectory))
        .extracting(file -> file.getFileName().toString())
        .containsExactlyElementsOf(actual.keySet());
    actual.forEach((name, text) -> assertThat(goldenDirectory.resolve(name)).hasContent(text));
  }

  private String normalize(String text) {
    return text.replace(outputDirectory.toString(), "OUTPUT")
        .replace(RESOURCES.toString(), "RESOURCES")
        .replaceAll(RUN_TIME_PATTERN, "$1TIME");
  }

  /** Removes scripts, styles and chart data, which the browser tests cover. */
  private static String stripAssets(String html) {
    Document page = Jsoup.parse(html);
    page.select("script, style").remove();
    page.outputSettings().indentAmount(0);
    return page.body().html() + "\n";
  }

  private static void writeGoldenFiles(Path directory, Map<String, String> contents)
      throws IOException {
    for (Path file : listFiles(Files.createDirectories(directory))) {
      Files.delete(file);
    }
    for (var entry : contents.entrySet()) {
      Files.writeString(directory.resolve(entry.getKey()), entry.getValue());
    }
  }

  private static List<Path> listFiles(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.sorted().toList();
    }
  }
}
