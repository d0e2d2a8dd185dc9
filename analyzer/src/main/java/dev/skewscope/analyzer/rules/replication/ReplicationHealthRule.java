package dev.skewscope.analyzer.rules.replication;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.DataKind;
import dev.skewscope.analyzer.rules.OutputBufferLimits;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.text.Unit;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Flags replicas that are disconnected or far behind, and primaries whose full syncs repeat. */
public final class ReplicationHealthRule implements Rule {
  static final ThresholdDefinition LAG =
      new ThresholdDefinition(
          "lag",
          Unit.SECONDS,
          10,
          "The time without an acknowledgement from which a replica warns.");
  static final ThresholdDefinition LAG_SIZE =
      new ThresholdDefinition(
          "lag-size",
          Unit.BYTES,
          64 << 20,
          "The unacknowledged stream from which it warns, if that is over 2 s of writes.");

  /** A replica acknowledges once per second, so a healthy one appears up to a second behind. */
  private static final double NORMAL_LAG_SECONDS = 2;

  private static final int MIN_LOOP_SYNCS_PER_REPLICA = 3;
  private static final double MAX_LOOP_PERIOD_SECONDS = 3600;

  /** An overflow aborts the save, so its recorded duration only just reaches the limit. */
  private static final double MIN_OVERFLOW_FRACTION = 0.8;

  /** INFO has this field only while a replica's link is down. It is -1 if it never was up. */
  private static final String LINK_DOWN_FIELD = "master_link_down_since_seconds";

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "replication-health",
        SubjectKind.NODE,
        Set.of(DataKind.INFO),
        "A replica is disconnected, in a full sync or far behind, so it serves stale data and"
            + " a failover to it loses writes. It is critical if full syncs repeat during the "
            + "observation; or if one is in progress, and they have been hourly since startup or "
            + "the write rate overflows the replica's output buffer.",
        "Check the replica and its link. For repeated full syncs, raise the replica class of "
            + "client-output-buffer-limit, repl-backlog-size and repl-timeout.",
        List.of(LAG, LAG_SIZE));
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    if (model.getShards().stream().allMatch(ReplicationHealthRule::hasNoReplication)) {
      return result.buildNotApplicable("No primary has a replica.");
    }
    for (ShardModel shard : model.getShards()) {
      ServerInfo primary = shard.getPrimary().server();
      if (primary != null && isInFullSyncLoop(shard, primary)) {
        result.addFinding(
            ReplicationFindings.createLoopFinding(
                model.snapshot(), shard.getPrimary(), primary, getObservedFullSyncs(shard)));
        continue;
      }
      boolean hasLinkDown = shard.getNodes().stream().anyMatch(ReplicationHealthRule::isLinkDown);
      for (NodeSnapshot node : shard.getNodes()) {
        ServerInfo server = node.server();
        if (server == null) {
          continue;
        } else if (isLinkDown(node)) {
          result.addFinding(
              ReplicationFindings.createLinkDownFinding(
                  model.snapshot(),
                  node,
                  server.getInfoField(LINK_DOWN_FIELD),
                  server.getInfoField("master_sync_in_progress") == 1));
        }
        if (server.replicaLinks() == null) {
          result.markUnevaluated(node, "the snapshot has no replication offsets");
        }
        // A replica in a full sync reports its link as down, which is its one finding.
        getLinks(server).stream()
            .filter(link -> link.online() ? isLagging(node, link, thresholds) : !hasLinkDown)
            .forEach(link ->
                result.addFinding(
                    ReplicationFindings.createLagFinding(model.snapshot(), node, link)));
      }
    }
    return result.build("Every replica is connected, and within lag and lag-size.");
  }

  private static boolean hasNoReplication(ShardModel shard) {
    ServerInfo primary = shard.getPrimary().server();
    return primary != null
        && shard.getReplicas().isEmpty()
        && primary.getInfoField("connected_slaves") == 0
        && !isLinkDown(shard.getPrimary())
        && getObservedFullSyncs(shard) == 0;
  }

  /** One full sync for each replica is normal, and {@code sync_full} alone may be months old. */
  private static boolean isInFullSyncLoop(ShardModel shard, ServerInfo primary) {
    long replicaCount =
        Math.max(1, Math.max(shard.getReplicas().size(), primary.getInfoField("connected_slaves")));
    boolean isSyncing =
        getObservedFullSyncs(shard) > 0
            || getLinks(primary).stream().anyMatch(link -> !link.online());
    double syncsPerReplica = (double) primary.getInfoField("sync_full") / replicaCount;
    Long uptimeSeconds = primary.findInfoField("uptime_in_seconds");
    return getObservedFullSyncs(shard) > replicaCount
        || (isSyncing
            && syncsPerReplica >= MIN_LOOP_SYNCS_PER_REPLICA
            && ((uptimeSeconds != null
                    && syncsPerReplica * MAX_LOOP_PERIOD_SECONDS >= uptimeSeconds)
                || overflowsBufferDuringSync(shard.getPrimary(), primary)));
  }

  private static boolean isLagging(
      NodeSnapshot upstream, ServerInfo.ReplicaLink link, Thresholds thresholds) {

    return link.lagSeconds() >= thresholds.getValue(LAG)
        || (link.lagBytes() >= thresholds.getValue(LAG_SIZE)
            && link.lagBytes() > NORMAL_LAG_SECONDS * getStreamRate(upstream));
  }

  private static boolean isLinkDown(NodeSnapshot node) {
    return node.server() != null && node.server().findInfoField(LINK_DOWN_FIELD) != null;
  }

  private static long getObservedFullSyncs(ShardModel shard) {
    CounterDeltas activity = shard.getPrimary().activity();
    return activity == null || activity.replication() == null
        ? 0
        : activity.replication().fullSyncs();
  }

  private static List<ServerInfo.ReplicaLink> getLinks(ServerInfo server) {
    return Objects.requireNonNullElse(server.replicaLinks(), List.of());
  }

  /** Whether the writes during one RDB save reach the hard limit of a replica's output buffer. */
  private static boolean overflowsBufferDuringSync(NodeSnapshot primary, ServerInfo server) {
    long hardLimit =
        OutputBufferLimits.parseLimits(primary, ClientBufferStats.Kind.REPLICA).stream()
            .findFirst()
            .orElse(0L);
    double bufferedBytes = getStreamRate(primary) * server.getInfoField("rdb_last_bgsave_time_sec");
    return hardLimit > 0 && bufferedBytes >= MIN_OVERFLOW_FRACTION * hardLimit;
  }

  /** The bytes per second of the replication stream; 0 if they were not observed. */
  private static double getStreamRate(NodeSnapshot node) {
    CounterDeltas activity = node.activity();
    return activity == null || activity.replication() == null
        ? 0
        : activity.replication().streamBytes() / activity.seconds();
  }
}
