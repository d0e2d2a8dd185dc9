package dev.skewscope.analyzer.rules;

import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The keys of a shard whose size is known. */
public final class SizedKeys {
  private SizedKeys() {}

  /** The keys of known size: the largest from the scan, and the most accessed from MONITOR. */
  public static Collection<KeyspaceStats.LargeKey> listSizedKeys(ShardModel shard) {
    Map<List<Object>, KeyspaceStats.LargeKey> keys = new LinkedHashMap<>();
    Consumer<KeyspaceStats.LargeKey> addKey =
        largeKey ->
            keys.putIfAbsent(List.of(largeKey.key().database(), largeKey.key().name()), largeKey);
    KeyspaceStats scan = shard.getPrimary().keyspace();
    if (scan != null) {
      scan.largestKeys().keys().forEach(addKey);
    }
    for (NodeSnapshot node : shard.getNodes()) {
      TrafficStats traffic = node.traffic();
      for (TrafficStats.Key key :
          traffic == null ? List.<TrafficStats.Key>of() : traffic.keys().keys()) {
        if (key.detail() != null) {
          addKey.accept(new KeyspaceStats.LargeKey(key.key(), key.detail()));
        }
      }
    }
    return keys.values();
  }
}
