package dev.skewscope.reports.json;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.skewscope.analyzer.simulate.SimulationResult;

/** {@code simulation.json}. */
public final class SimulationJson {
  private record Document(int schemaVersion, @JsonUnwrapped SimulationResult simulation) {}

  private SimulationJson() {}

  public static String render(SimulationResult simulation) {
    return PrettyJsonWriter.serialize(new Document(1, simulation));
  }
}
