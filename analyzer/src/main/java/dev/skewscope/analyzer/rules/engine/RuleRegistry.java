package dev.skewscope.analyzer.rules.engine;

import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.clients.ConnectionChurnRule;
import dev.skewscope.analyzer.rules.clients.MonitorAttachedRule;
import dev.skewscope.analyzer.rules.clients.MonitorMemoryGrowthRule;
import dev.skewscope.analyzer.rules.clients.OutputBufferBacklogRule;
import dev.skewscope.analyzer.rules.clients.OutputBufferLimitRule;
import dev.skewscope.analyzer.rules.clients.RejectedRequestsRule;
import dev.skewscope.analyzer.rules.cluster.ClusterHealthRule;
import dev.skewscope.analyzer.rules.cluster.ClusterRedirectsRule;
import dev.skewscope.analyzer.rules.cluster.ConfigDriftRule;
import dev.skewscope.analyzer.rules.cluster.MisplacedKeysRule;
import dev.skewscope.analyzer.rules.cluster.ReplicaPlacementRule;
import dev.skewscope.analyzer.rules.keys.BigKeyRule;
import dev.skewscope.analyzer.rules.keys.DangerousCommandRule;
import dev.skewscope.analyzer.rules.keys.HashTagConcentrationRule;
import dev.skewscope.analyzer.rules.keys.HotKeyRule;
import dev.skewscope.analyzer.rules.keys.HotPrefixRule;
import dev.skewscope.analyzer.rules.memory.MemoryFragmentationRule;
import dev.skewscope.analyzer.rules.memory.MemoryPressureRule;
import dev.skewscope.analyzer.rules.replication.ReplicaReadSkewRule;
import dev.skewscope.analyzer.rules.replication.ReplicationHealthRule;
import dev.skewscope.analyzer.rules.skew.KeyCountSkewRule;
import dev.skewscope.analyzer.rules.skew.MemorySkewRule;
import dev.skewscope.analyzer.rules.skew.SlotImbalanceRule;
import dev.skewscope.analyzer.rules.skew.TrafficSkewRule;
import java.util.List;

/** Every rule. Among findings of one severity, those of an earlier rule come first. */
public final class RuleRegistry {
  public static final List<Rule> ALL =
      List.of(
          new ClusterHealthRule(),
          new RejectedRequestsRule(),
          new MemorySkewRule(),
          new MemoryPressureRule(),
          new ReplicationHealthRule(),
          // A client without a slot map also skews the traffic, toward its seed node.
          new ClusterRedirectsRule(),
          new TrafficSkewRule(),
          new ReplicaReadSkewRule(),
          new SlotImbalanceRule(),
          new MonitorMemoryGrowthRule(),
          new OutputBufferBacklogRule(),
          new BigKeyRule(),
          new DangerousCommandRule(),
          new HotKeyRule(),
          new HashTagConcentrationRule(),
          new HotPrefixRule(),
          new KeyCountSkewRule(),
          new ConnectionChurnRule(),
          new MemoryFragmentationRule(),
          new MonitorAttachedRule(),
          new MisplacedKeysRule(),
          new ConfigDriftRule(),
          new ReplicaPlacementRule(),
          new OutputBufferLimitRule());

  private RuleRegistry() {}
}
