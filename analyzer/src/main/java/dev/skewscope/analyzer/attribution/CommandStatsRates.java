package dev.skewscope.analyzer.attribution;

import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeSnapshot;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/** Per-command rates for a set of nodes, derived from INFO commandstats. */
public final class CommandStatsRates {

  private CommandStatsRates() {}

  /** Calls per second by command, with subcommands counted under their parent. */
  public static Map<String, Double> getCallRates(List<NodeSnapshot> nodes) {
    return computeRates(nodes, CounterDeltas.CommandStat::calls);
  }

  /** The fraction of one CPU core that each command uses. */
  public static Map<String, Double> getCpuFractions(List<NodeSnapshot> nodes) {
    return computeRates(nodes, stat -> stat.micros() / 1e6);
  }

  private static Map<String, Double> computeRates(
      List<NodeSnapshot> nodes, ToDoubleFunction<CounterDeltas.CommandStat> counter) {
    Map<String, Double> rates = new TreeMap<>();
    for (NodeSnapshot node : nodes) {
      CounterDeltas activity = node.activity();
      if (activity != null) {
        for (CounterDeltas.CommandStat stat : activity.commandStats()) {
          double rate = counter.applyAsDouble(stat) / activity.seconds();
          rates.merge(stat.command().split(" ", 2)[0], rate, Double::sum);
        }
      }
    }
    return rates;
  }
}
