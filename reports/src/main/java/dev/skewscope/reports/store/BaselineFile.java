package dev.skewscope.reports.store;

import dev.skewscope.analyzer.gate.Baseline;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.files.FileErrors;
import dev.skewscope.reports.files.Gzip;
import dev.skewscope.reports.json.Json;
import dev.skewscope.reports.json.ReportJson;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.UnexpectedEndOfInputException;
import tools.jackson.databind.JsonNode;

/** Reads an earlier {@code report.json} as a baseline. */
public final class BaselineFile {
  private static final int MAX_BYTES = 128 << 20;

  private BaselineFile() {}

  /** Returns {@code path}, or the report inside it if it is a directory. */
  public static Path resolveReportFile(Path path) {
    return Files.isDirectory(path) ? path.resolve(ReportJson.FILE_NAME) : path;
  }

  public static boolean isReportIn(Path file, Path directory) {
    Path report = directory.resolve(ReportJson.FILE_NAME);
    try {
      return Files.exists(report) && Files.isSameFile(file, report);
    } catch (IOException e) {
      throw FileErrors.createReadException("baseline", file, e);
    }
  }

  public static Baseline read(Path file) {
    JsonNode report = readJsonTree(file);
    long version = report.path("schemaVersion").asLong(0);
    if (version > ReportJson.VERSION) {
      throw createException(
          file,
          "has format version %d, and this skewscope reads up to version %d. Upgrade skewscope"
              .formatted(version, ReportJson.VERSION));
    } else if (version < 1 || !report.has("verdict")) {
      throw createException(
          file, "is not a skewscope report. Give the report.json of an earlier run");
    } else if (report.path("layout").isNull()) {
      throw createException(file, "is from a run that failed before it read any node");
    }
    try {
      return Json.MAPPER.treeToValue(report, Baseline.class);
    } catch (JacksonException e) {
      throw createException(
          file, "is damaged: " + Json.formatJsonPath(e) + " is missing or not valid");
    }
  }

  private static JsonNode readJsonTree(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = Gzip.decompressIfGzipped(in).readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw createException(file, "is over the limit of " + UnitFormat.formatBytes(MAX_BYTES));
      }
      return Json.MAPPER.readTree(bytes);
    } catch (UnexpectedEndOfInputException e) {
      throw createException(file, "is truncated");
    } catch (JacksonException e) {
      TokenStreamLocation location = e.getLocation();
      throw createException(
          file,
          "is not valid JSON"
              + (location == null
                  ? ""
                  : " at line " + location.getLineNr() + ", column " + location.getColumnNr()));
    } catch (IOException e) {
      throw FileErrors.createReadException("baseline", file, e);
    }
  }

  private static BadInputException createException(Path file, String problem) {
    return new BadInputException("The baseline " + file + " " + problem + ".");
  }
}
