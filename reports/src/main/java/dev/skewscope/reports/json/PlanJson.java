package dev.skewscope.reports.json;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.skewscope.analyzer.rebalance.RebalancePlan;

/** {@code plan.json}. */
public final class PlanJson {
  public static final int SCHEMA_VERSION = 1;

  private record Document(int schemaVersion, @JsonUnwrapped RebalancePlan plan) {}

  private PlanJson() {}

  public static String render(RebalancePlan plan) {
    return PrettyJsonWriter.serialize(new Document(SCHEMA_VERSION, plan));
  }
}
