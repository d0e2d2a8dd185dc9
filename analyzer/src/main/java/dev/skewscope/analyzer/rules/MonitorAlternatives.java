package dev.skewscope.analyzer.rules;

import dev.skewscope.model.redis.ServerVersion;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.ConnectionInfo;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names the ways to find hot keys without MONITOR that a node's version and settings allow. */
public final class MonitorAlternatives {
  private static final Pattern PORT_PATTERN = Pattern.compile("[^/]+:(\\d{1,5})");

  private MonitorAlternatives() {}

  /** One sentence. Empty if there is no such way, or if the server's tracking covered the node. */
  public static Optional<String> findAdvice(Snapshot snapshot, NodeSnapshot node) {
    ServerInfo server = node.server();
    if (server == null || node.getServerKeyStats().coversAllKeys()) {
      return Optional.empty();
    }
    List<String> options = new ArrayList<>();
    ServerVersion version = server.getServerVersion();
    boolean isHotkeysRefused =
        node.findGap(CollectionGap.Source.HOTKEYS)
            .filter(gap -> gap.kind() == CollectionGap.Kind.REFUSED)
            .isPresent();
    if (version.hasHotkeysSessions() && !isHotkeysRefused) {
      boolean hasEndedSession =
          Long.valueOf(0).equals(server.findInfoField("hotkeys-tracking-active"));
      options.add(
          hasEndedSession
              ? "discard the last session with HOTKEYS RESET and use --track-hotkeys"
              : "use --track-hotkeys");
    } else if (version.hasHotkeysTopList() && !isHotkeysRefused) {
      options.add("run CONFIG SET hotkeys-top-k 16 and audit again");
    } else {
      findSettingAdvice(snapshot, node, server).ifPresent(options::add);
    }
    ConnectionInfo connection = snapshot.provenance().connection();
    Matcher address = PORT_PATTERN.matcher(node.getAddress());
    if (address.matches() && (connection == null || !connection.options().contains("--tls"))) {
      options.add(
          "run `tcpdump -i any -c 500000 -w - tcp port "
              + address.group(1)
              + " | skewscope pcap` on its host");
    }
    return options.isEmpty()
        ? Optional.empty()
        : Optional.of("To find hot keys without MONITOR, " + String.join("; or ", options) + ".");
  }

  private static Optional<String> findSettingAdvice(
      Snapshot snapshot, NodeSnapshot node, ServerInfo server) {
    List<String> settings = new ArrayList<>();
    CounterDeltas activity = node.activity();
    if (snapshot.isCluster()
        && server.getServerVersion().hasSlotStats()
        && (activity == null
            || activity.slots().stream().noneMatch(slot -> slot.cpuMicros() > 0))) {
      settings.add("cluster-slot-stats-enabled yes");
    }
    // Only an LRU policy has an LFU counterpart that may evict the same keys.
    String policy = server.settings().getOrDefault("maxmemory-policy", "");
    if (policy.endsWith("-lru")) {
      settings.add("maxmemory-policy " + policy.replace("-lru", "-lfu"));
    }
    return settings.isEmpty()
        ? Optional.empty()
        : Optional.of("set " + FindingText.formatList(settings));
  }
}
