package dev.skewscope.reports.json;

import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.trends.Trends;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code diff.json}: the parts of a report that describe changes, in the same format. */
public final class DiffJson {
  public static final String FILE_NAME = "diff.json";

  private DiffJson() {}

  public static String render(AnalysisResult report) {
    return PrettyJsonWriter.serialize(
        new Document(
            ReportJson.VERSION,
            report.incomplete(),
            report.notices(),
            report.trends(),
            ReportJson.listFindings(report),
            report.absentFindings()));
  }

  record Document(
      int schemaVersion,
      List<String> incomplete,
      List<String> notices,
      @Nullable Trends trends,
      List<ReportJson.FindingRow> findings,
      @Nullable List<AnalysisResult.AbsentFinding> gone) {}
}
