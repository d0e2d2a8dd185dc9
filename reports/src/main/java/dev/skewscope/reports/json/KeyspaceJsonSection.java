package dev.skewscope.reports.json;

import dev.skewscope.analyzer.deployment.KeyspaceSummary;
import dev.skewscope.model.snapshot.HistogramBucket;
import dev.skewscope.model.snapshot.KeyspaceStats;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code keyspace} object of {@code report.json}. */
record KeyspaceJsonSection(
    KeyspaceStats.Coverage coverage,
    boolean sized,
    long keysRead,
    long keys,
    long bytes,
    long bytesError,
    @Nullable Long unaccountedBytes,
    List<KeyspaceSummary.PatternRow> patterns,
    List<KeyspaceSummary.TagRow> hashTags,
    List<KeyspaceSummary.KeyRow> largestKeys,
    List<KeyspaceStats.Database> databases,
    List<HistogramBucket> sizes) {
  static @Nullable KeyspaceJsonSection of(@Nullable KeyspaceSummary summary) {
    return summary == null
        ? null
        : new KeyspaceJsonSection(
            summary.coverage(),
            summary.sized(),
            summary.keysRead(),
            summary.keys(),
            summary.bytes(),
            summary.bytesError(),
            summary.unaccountedBytes(),
            ReportJson.truncateRows(summary.patterns()),
            ReportJson.truncateRows(summary.hashTags()),
            ReportJson.truncateRows(summary.largestKeys()),
            summary.databases(),
            summary.sizes());
  }
}
