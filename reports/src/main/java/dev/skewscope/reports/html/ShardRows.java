package dev.skewscope.reports.html;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.KeyspaceSummary;
import dev.skewscope.analyzer.deployment.ShardSummary;
import dev.skewscope.analyzer.deployment.TrafficSummary;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * The table rows that the page's node filter shows, by the address of each shard's primary.
 *
 * @param summaries empty if there is only one shard
 */
record ShardRows(List<ShardSummary> summaries) {
  static ShardRows of(DeploymentModel model) {
    return new ShardRows(
        model.getShards().size() < 2
            ? List.of()
            : model.getShards().stream().map(shard -> ShardSummary.of(model, shard)).toList());
  }

  List<String> getAddresses() {
    return summaries.stream().map(ShardSummary::address).toList();
  }

  <T> Map<String, List<T>> selectKeyspaceRows(Function<KeyspaceSummary, List<T>> getRows) {
    return selectRows(summary -> Optional.ofNullable(summary.keyspace()).map(getRows));
  }

  <T> Map<String, List<T>> selectTrafficRows(Function<TrafficSummary, List<T>> getRows) {
    return selectRows(summary -> Optional.ofNullable(summary.traffic()).map(getRows));
  }

  private <T> Map<String, List<T>> selectRows(Function<ShardSummary, Optional<List<T>>> findRows) {
    Map<String, List<T>> rows = new LinkedHashMap<>();
    summaries.forEach(
        summary -> rows.put(summary.address(), findRows.apply(summary).orElse(List.of())));
    return rows;
  }
}
