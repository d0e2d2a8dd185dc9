package dev.skewscope.analyzer.attribution;

import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The CPU time of a node's O(N) calls on large keys.
 *
 * @param commands those whose time {@code cpuByKey} contains
 */
record LargeKeyCpu(Map<NamedKey, Double> cpuByKey, Set<String> commands) {
  static final LargeKeyCpu NONE = new LargeKeyCpu(Map.of(), Set.of());

  /** From this size, an O(N) read costs far more than an ordinary command. */
  private static final long MIN_EXPENSIVE_KEY_BYTES = 64 << 10;

  /**
   * Divides each command's CPU time among the large keys that it read or deleted in O(N), in
   * proportion to bytes.
   */
  static LargeKeyCpu estimate(NodeSnapshot node) {
    TrafficStats traffic = node.traffic();
    if (traffic == null) {
      return NONE;
    }
    Map<NamedKey, Long> sizes = new HashMap<>();
    for (TrafficStats.Key key : traffic.keys().keys()) {
      if (key.detail() != null && key.detail().bytes() >= MIN_EXPENSIVE_KEY_BYTES) {
        sizes.put(key.key(), key.detail().bytes());
      }
    }
    Map<String, Double> cpuByCommand = CommandStatsRates.getCpuFractions(List.of(node));
    Map<String, Double> bytes = new HashMap<>();
    Map<NamedKey, Double> costs = new HashMap<>();
    for (TrafficStats.BlockingCall call : traffic.riskyCalls()) {
      double bytesTouched = (double) call.count() * sizes.getOrDefault(call.key(), 0L);
      bytes.merge(call.command(), bytesTouched, Double::sum);
    }
    for (TrafficStats.BlockingCall call : traffic.riskyCalls()) {
      double bytesTouched = (double) call.count() * sizes.getOrDefault(call.key(), 0L);
      if (bytesTouched > 0 && call.key() != null) {
        double share = bytesTouched / bytes.getOrDefault(call.command(), bytesTouched);
        costs.merge(
            call.key(), share * cpuByCommand.getOrDefault(call.command(), 0.0), Double::sum);
      }
    }
    bytes.values().removeIf(total -> total == 0);
    return new LargeKeyCpu(Collections.unmodifiableMap(costs), bytes.keySet());
  }
}
