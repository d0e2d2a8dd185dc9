package dev.skewscope.analyzer.attribution;

import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.model.redis.CommandCatalog;
import dev.skewscope.model.redis.CommandTrait;
import dev.skewscope.model.snapshot.CallStats;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Joins INFO commandstats, which has calls and time, with the sample, which has scripts, keys and
 * clients.
 */
public final class OperationLoadEstimator {
  /** The lowest time per call of each script that runs on several nodes. */
  private final Map<String, Double> secondsPerCallByScript = new HashMap<>();

  public OperationLoadEstimator(List<NodeSnapshot> allNodes) {
    Map<String, List<Double>> estimates = new HashMap<>();
    for (NodeSnapshot node : allNodes) {
      for (OperationLoad load : listLoads(List.of(node))) {
        String script = load.sample() == null ? null : load.sample().script();
        if (script != null) {
          estimates.computeIfAbsent(script, _ -> new ArrayList<>()).add(load.getSecondsPerCall());
        }
      }
    }
    estimates.forEach((script, cpuTimes) -> {
      if (cpuTimes.size() > 1) {
        secondsPerCallByScript.put(script, Collections.min(cpuTimes));
      }
    });
  }

  /** The operations of {@code nodes}, each summed over them. */
  public Collection<OperationLoad> listLoads(List<NodeSnapshot> nodes) {
    Map<CauseId, OperationLoad> loads = new LinkedHashMap<>();
    for (NodeSnapshot node : nodes) {
      CounterDeltas activity = node.activity();
      if (activity != null) {
        Set<String> statNames =
            activity.commandStats().stream()
                .map(CounterDeltas.CommandStat::command)
                .collect(Collectors.toSet());
        for (CounterDeltas.CommandStat stat : activity.commandStats()) {
          if (stat.calls() > 0) {
            splitStat(stat, activity.seconds(), findSamples(node, stat.command(), statNames))
                .forEach(load -> loads.merge(load.causeId(), load, OperationLoad::plus));
          }
        }
      }
    }
    return loads.values();
  }

  /**
   * Redis 6.2 has one row for all subcommands of a command, and every version one for all scripts.
   */
  private static List<CallStats.Operation> findSamples(
      NodeSnapshot node, String statName, Set<String> statNames) {
    TrafficStats traffic = node.traffic();
    CallStats calls = traffic == null ? null : traffic.calls();
    return calls == null
        ? List.of()
        : calls.operations().stream()
            .filter(operation ->
                statNames.contains(operation.getFullName())
                    ? operation.getFullName().equals(statName)
                    : operation.command().equals(statName)
                        || (operation.subcommand() == null
                            && operation.command().equals(getCommandName(statName))))
            .toList();
  }

  private List<OperationLoad> splitStat(
      CounterDeltas.CommandStat stat, double seconds, List<CallStats.Operation> samples) {
    String command = getCommandName(stat.command());
    double callRate = stat.calls() / seconds;
    double cpuFraction = stat.micros() / 1e6 / seconds;
    if (samples.isEmpty()) {
      return List.of(
          new OperationLoad(
              createCauseId(stat.command(), null), command, callRate, cpuFraction, false, null));
    }
    double ratePerSample = callRate / samples.stream().mapToLong(CallStats.Operation::count).sum();
    double[] cpuFractions = splitTime(cpuFraction, ratePerSample, samples);
    return IntStream.range(0, samples.size())
        .mapToObj(index -> {
          CallStats.Operation sample = samples.get(index);
          String name = sample.subcommand() == null ? stat.command() : sample.getFullName();
          return new OperationLoad(
              createCauseId(name, sample.script()),
              command,
              ratePerSample * sample.count(),
              cpuFractions[index],
              samples.size() > 1,
              sample);
        })
        .toList();
  }

  /**
   * Divides the time in proportion to the commands that each operation ran. A script that is faster
   * on another node is limited to its time there, if a script that runs only here can take the
   * rest.
   */
  private double[] splitTime(
      double cpuFraction, double ratePerSample, List<CallStats.Operation> samples) {
    ToDoubleFunction<CallStats.Operation> countCommands =
        sample -> sample.count() + sample.innerCommands();
    double totalCommands = samples.stream().mapToDouble(countCommands).sum();
    double localCommands =
        samples.stream()
            .filter(sample -> !secondsPerCallByScript.containsKey(sample.script()))
            .mapToDouble(countCommands)
            .sum();
    double[] fractions = new double[samples.size()];
    double localFraction = cpuFraction;
    for (int index = 0; index < fractions.length; index++) {
      CallStats.Operation sample = samples.get(index);
      Double secondsPerCall = secondsPerCallByScript.get(sample.script());
      if (secondsPerCall != null) {
        double proportional = cpuFraction * countCommands.applyAsDouble(sample) / totalCommands;
        fractions[index] =
            localCommands > 0
                ? Math.min(proportional, secondsPerCall * ratePerSample * sample.count())
                : proportional;
        localFraction -= fractions[index];
      }
    }
    for (int index = 0; index < fractions.length; index++) {
      if (!secondsPerCallByScript.containsKey(samples.get(index).script())) {
        fractions[index] =
            localFraction * countCommands.applyAsDouble(samples.get(index)) / localCommands;
      }
    }
    return fractions;
  }

  private static CauseId createCauseId(String name, @Nullable String script) {
    return CommandCatalog.hasTrait(name, CommandTrait.SCRIPT)
        ? CauseId.of(Cause.Kind.SCRIPT, script, null)
        : CauseId.of(Cause.Kind.COMMAND, name, name.equals("KEYS") ? "dangerous-command" : null);
  }

  private static String getCommandName(String statName) {
    return statName.split(" ", 2)[0];
  }
}
