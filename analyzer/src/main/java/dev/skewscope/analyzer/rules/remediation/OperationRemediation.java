package dev.skewscope.analyzer.rules.remediation;

import dev.skewscope.analyzer.attribution.CauseDetail;
import dev.skewscope.analyzer.attribution.ChannelLoad;
import dev.skewscope.analyzer.attribution.OperationLoad;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.model.redis.CommandCatalog;
import dev.skewscope.model.redis.CommandTrait;
import java.util.Objects;
import java.util.Set;

/** The remediation for a command, script or channel that overloads a shard. */
public final class OperationRemediation {
  private static final Set<String> TOPOLOGY_COMMANDS =
      Set.of("CLUSTER SLOTS", "CLUSTER NODES", "CLUSTER SHARDS");

  private OperationRemediation() {}

  /** The diagnostic commands target the node at {@code address}, which has the load. */
  public static void addAdvice(
      RemediationBuilder remediation, String address, CauseDetail detail, boolean isCluster) {
    switch (detail) {
      case ChannelLoad channel -> addChannelAdvice(remediation, address, channel, isCluster);
      case OperationLoad script when script.hasTrait(CommandTrait.SCRIPT) ->
          remediation
              .addAdvice(
                  "A script blocks the node until it returns. Bound the work and the reply of each call, call it less often, or move its computation into the client. Keep its keys in one slot.")
              .addNodeCommand(address, "SLOWLOG", "GET", "10");
      case OperationLoad command -> addCommandAdvice(remediation, address, command);
    }
  }

  private static void addChannelAdvice(
      RemediationBuilder remediation, String address, ChannelLoad channel, boolean isCluster) {
    if (channel.maxSubscribers() == 0) {
      remediation.addAdvice(
          "Publish fewer or smaller messages, or batch them."
              + (isCluster && !channel.sharded()
                  ? " Any node accepts PUBLISH, so spread the publishers over the nodes."
                  : ""));
    } else if (isCluster && !channel.sharded()) {
      remediation.addAdvice(
          "Every node receives each PUBLISH, so spread the subscribers over all nodes, replicas included. Then subscribe once for each host or process, and send smaller messages.");
    } else {
      remediation.addAdvice(
          "Move subscribers to the shard's replicas, or split the channel into several. Subscribe once for each host or process, and send smaller messages.");
    }
    remediation.addNodeCommand(address, "CLIENT", "LIST", "TYPE", "pubsub");
  }

  private static void addCommandAdvice(
      RemediationBuilder remediation, String address, OperationLoad load) {
    String name = Objects.requireNonNull(load.causeId().subject());
    if (name.equals("KEYS")) {
      remediation
          .addAdvice(CommandCatalog.getAlternativeAdvice(name))
          .addNodeCommand(address, "SLOWLOG", "GET", "10");
    } else if (name.equals("SCAN")) {
      remediation
          .addAdvice(
              "SCAN visits every key, whatever its MATCH. Keep the names to delete in a set, or put a version in them and let old keys expire.")
          .addNodeCommand(address, "CLIENT", "LIST", "TYPE", "normal");
    } else if (TOPOLOGY_COMMANDS.contains(name)) {
      remediation
          .addAdvice(
              "Its clients fetch the slot map too often. Have them keep one cluster client for each process, refresh on MOVED or at a longer interval, and use several seed nodes.")
          .addNodeCommand(address, "CLIENT", "LIST", "TYPE", "normal");
    } else if (load.hasTrait(CommandTrait.PUBLISH)) {
      remediation
          .addAdvice(
              "Spread the publishers and their channels over the nodes, or give pub/sub a server of its own.")
          .addNodeCommand(address, "CLIENT", "LIST");
    } else if (load.hasTrait(CommandTrait.COMMON_KEYLESS)
        || load.hasTrait(CommandTrait.HANDSHAKE)) {
      remediation
          .addAdvice(
              "Have the clients that send "
                  + FindingText.formatName(name)
                  + " to this node send it less often; cmd= in CLIENT LIST shows them.")
          .addNodeCommand(address, "CLIENT", "LIST");
    } else {
      remediation
          .addAdvice(
              "The time of "
                  + FindingText.formatName(name)
                  + " grows with the elements that it processes, so moving its keys only moves the load. Run it less often and reuse the result, or on smaller keys or ranges.")
          .addNodeCommand(address, "SLOWLOG", "GET", "10");
    }
  }
}
