package dev.skewscope.analyzer.attribution;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.model.redis.CommandTrait;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeSnapshot;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/**
 * Adds to a traffic breakdown the load that belongs to commands, scripts and channels rather than
 * to keys.
 */
final class OperationBreakdown {
  /** An ordinary command takes 1 to 20 microseconds. */
  private static final double MIN_EXPENSIVE_SECONDS_PER_CALL = 200e-6;

  private static final double MIN_EXPENSIVE_CPU_FRACTION = 0.02;

  /** Unassigned load is inferred to have a cause only from this fraction of the total. */
  private static final double MIN_INFERRED_FRACTION = 0.2;

  /**
   * Replies take time to build, so unassigned output belongs to an operation with this part of all
   * command time.
   */
  private static final double MIN_DOMINANT_TIME_FRACTION = 0.5;

  /** Subcommands of a handshake command that administer other connections. */
  private static final Set<String> CLIENT_ADMINISTRATION =
      Set.of("CLIENT LIST", "CLIENT KILL", "CLIENT UNBLOCK", "CLIENT PAUSE");

  private final ShardMetric metric;
  private final Map<ShardModel, Collection<OperationLoad>> operationsByShard = new HashMap<>();
  private final Map<ShardModel, List<ChannelLoad>> channelsByShard = new HashMap<>();

  /** The commands that are expensive on any shard, so that every shard counts them alike. */
  private final Set<CauseId> expensiveCommands = new HashSet<>();

  OperationBreakdown(
      ShardMetric metric,
      List<ShardModel> shards,
      OperationLoadEstimator operationEstimator,
      ChannelLoadEstimator channelEstimator) {
    this.metric = metric;
    for (ShardModel shard : shards) {
      List<NodeSnapshot> nodes = metric.getMeasuredNodes(shard);
      operationsByShard.put(shard, operationEstimator.listLoads(nodes));
      channelsByShard.put(shard, channelEstimator.listLoads(shard, nodes));
      getOperations(shard).stream()
          .filter(load ->
              load.getSecondsPerCall() >= MIN_EXPENSIVE_SECONDS_PER_CALL
                  && load.cpuFraction() >= MIN_EXPENSIVE_CPU_FRACTION)
          .forEach(load -> expensiveCommands.add(load.causeId()));
    }
  }

  /**
   * Adds the load that the server counts. Call before keys are added.
   *
   * @param keyAttributedCommands the commands whose time goes to the large keys that they read
   */
  void addMeasuredLoad(LoadBreakdown breakdown, Set<String> keyAttributedCommands) {
    getOperations(breakdown.shard).forEach(load -> breakdown.details.put(load.causeId(), load));
    getChannels(breakdown.shard).forEach(load -> breakdown.details.put(load.causeId(), load));
    switch (metric) {
      case COMMANDS -> addCalls(breakdown);
      case CPU -> addCpuTime(breakdown, keyAttributedCommands);
      default ->
          getChannels(breakdown.shard)
              .forEach(channel ->
                  breakdown.addOverhead(
                      channel.causeId(),
                      channel.getBytesPerDelivery()
                          * (channel.localMessagesPerSecond()
                              + channel.messagesPerSecond() * channel.subscribers())));
    }
  }

  /**
   * Adds what the load that remains after keys and patterns must be: deliveries, or one operation's
   * replies.
   */
  void addInferredLoad(LoadBreakdown breakdown, double loadPerCommand) {
    if (metric == ShardMetric.COMMANDS
        || breakdown.getUnassignedLoad() < MIN_INFERRED_FRACTION * breakdown.total) {
      return;
    }
    // Writing a message to a subscriber costs about as much CPU as serving a command, at most.
    ToDoubleFunction<ChannelLoad> getMaxLoad =
        channel ->
            channel.messagesPerSecond()
                * (metric == ShardMetric.CPU
                    ? channel.maxSubscribers() * loadPerCommand
                    : (channel.maxSubscribers() - channel.subscribers())
                        * channel.getBytesPerDelivery());
    double maxLoad = getChannels(breakdown.shard).stream().mapToDouble(getMaxLoad).sum();
    if (maxLoad > 0) {
      double scale = Math.min(1, breakdown.getUnassignedLoad() / maxLoad);
      getChannels(breakdown.shard)
          .forEach(channel ->
              breakdown.addOverhead(channel.causeId(), scale * getMaxLoad.applyAsDouble(channel)));
    }
    if (metric == ShardMetric.NETWORK
        && breakdown.getUnassignedLoad() >= MIN_INFERRED_FRACTION * breakdown.total) {
      double totalTime =
          getOperations(breakdown.shard).stream()
              .mapToDouble(OperationLoad::getDirectCpuFraction)
              .sum();
      getOperations(breakdown.shard).stream()
          .filter(load ->
              load.getDirectCpuFraction() > MIN_DOMINANT_TIME_FRACTION * totalTime
                  && !load.hasTrait(CommandTrait.PUBLISH))
          .filter(load ->
              isKeyless(load)
                  || load.hasTrait(CommandTrait.SCRIPT)
                  || expensiveCommands.contains(load.causeId()))
          .forEach(load -> breakdown.addOverhead(load.causeId(), breakdown.getUnassignedLoad()));
    }
  }

  private void addCalls(LoadBreakdown breakdown) {
    for (OperationLoad load : getOperations(breakdown.shard)) {
      if (isKeyless(load)) {
        addKeylessLoad(breakdown, load, load.callsPerSecond());
      } else if (load.hasTrait(CommandTrait.WRAPPER)) {
        breakdown.proportionalOverhead += load.callsPerSecond();
      }
    }
  }

  private void addCpuTime(LoadBreakdown breakdown, Set<String> keyAttributedCommands) {
    Map<OperationLoad, Double> cpuTimes = new LinkedHashMap<>();
    double transactionTime = 0;
    for (OperationLoad load : getOperations(breakdown.shard)) {
      if (load.hasTrait(CommandTrait.WRAPPER) && !load.hasTrait(CommandTrait.SCRIPT)) {
        transactionTime += load.cpuFraction();
      } else if (isKeyless(load)
          || load.hasTrait(CommandTrait.SCRIPT)
          || (expensiveCommands.contains(load.causeId())
              && !keyAttributedCommands.contains(load.command()))) {
        cpuTimes.put(load, load.getDirectCpuFraction());
      }
    }
    double namedTime = cpuTimes.values().stream().mapToDouble(Double::doubleValue).sum();
    // EXEC's time includes that of its commands.
    transactionTime = Math.max(0, transactionTime - namedTime);
    CounterDeltas activity =
        Objects.requireNonNull(metric.findBusiestNode(breakdown.shard).activity());
    double expiryTime =
        activity.expireCycleMillis() == null
            ? 0
            : activity.expireCycleMillis() / 1e3 / activity.seconds();
    // INFO has elapsed time, which exceeds CPU time on a host that preempts the server.
    double scale =
        Math.min(
            1,
            breakdown.total
                / Math.max(Double.MIN_NORMAL, namedTime + transactionTime + expiryTime));
    cpuTimes.forEach((load, time) -> {
      if (isKeyless(load)) {
        addKeylessLoad(breakdown, load, time * scale);
      } else {
        breakdown.addOverhead(load.causeId(), time * scale);
      }
    });
    breakdown.addOverhead(CauseId.ofOverhead(OverheadKind.TRANSACTIONS), transactionTime * scale);
    breakdown.addOverhead(CauseId.ofOverhead(OverheadKind.EXPIRE_CYCLE), expiryTime * scale);
  }

  private void addKeylessLoad(LoadBreakdown breakdown, OperationLoad load, double value) {
    List<ChannelLoad> channels =
        !load.hasTrait(CommandTrait.PUBLISH)
            ? List.of()
            : getChannels(breakdown.shard).stream()
                .filter(channel -> channel.sharded() == load.hasTrait(CommandTrait.SHARDED_PUBLISH))
                .toList();
    double messageRate = channels.stream().mapToDouble(ChannelLoad::localMessagesPerSecond).sum();
    if (messageRate > 0) {
      channels.forEach(channel ->
          breakdown.addOverhead(
              channel.causeId(), value * channel.localMessagesPerSecond() / messageRate));
    } else if (load.hasTrait(CommandTrait.HANDSHAKE)
        && !CLIENT_ADMINISTRATION.contains(String.valueOf(load.causeId().subject()))) {
      breakdown.addOverhead(CauseId.ofOverhead(OverheadKind.CONNECTION_SETUP), value);
    } else {
      breakdown.addOverhead(load.causeId(), value);
    }
  }

  private static boolean isKeyless(OperationLoad load) {
    return load.hasTrait(CommandTrait.HANDSHAKE) || load.hasTrait(CommandTrait.COMMON_KEYLESS);
  }

  private Collection<OperationLoad> getOperations(ShardModel shard) {
    return operationsByShard.getOrDefault(shard, List.of());
  }

  private List<ChannelLoad> getChannels(ShardModel shard) {
    return channelsByShard.getOrDefault(shard, List.of());
  }
}
