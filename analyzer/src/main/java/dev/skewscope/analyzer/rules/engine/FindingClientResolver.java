package dev.skewscope.analyzer.rules.engine;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.SampleRateScaler;
import dev.skewscope.analyzer.deployment.WeightedClients;
import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.model.snapshot.CallStats;
import dev.skewscope.model.snapshot.ClientShare;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds in the traffic samples the clients behind a finding's subject, or behind its causes. */
record FindingClientResolver(DeploymentModel model) {
  RuleResult addClients(RuleResult result) {
    return model.traffic() == null
            && model.snapshot().nodes().stream().allMatch(node -> node.serverKeys() == null)
        ? result
        : new RuleResult(
            result.rule(),
            result.outcome(),
            result.reason(),
            result.findings().stream()
                .map(finding -> finding.withClients(findClients(finding)))
                .toList(),
            result.unevaluatedNodes());
  }

  private List<ClientShare> findClients(Finding finding) {
    String subject = finding.subject();
    List<NodeSnapshot> allNodes = model.snapshot().nodes();
    return switch (finding.subjectKind()) {
      case KEY -> findKeyClients(findShardNodes(finding), subject, finding.database());
      case TAG -> sumClients(allNodes, traffic -> findTagClients(traffic, subject));
      case PATTERN -> sumClients(allNodes, traffic -> findPatternClients(traffic, subject));
      case COMMAND ->
          sumClients(
              allNodes,
              traffic ->
                  finding.reasons().contains("time-share")
                      ? findOperationClients(traffic, subject)
                      : findBlockingClients(traffic, finding));
      case NODE -> findNodeClients(finding);
      case CLIENT, SETTING -> List.of();
    };
  }

  private List<ClientShare> findNodeClients(Finding finding) {
    List<NodeSnapshot> nodes = findShardNodes(finding);
    if (finding.rule().equals("traffic-skew")) {
      List<ClientShare> clients = new ArrayList<>();
      for (Cause cause : finding.causes()) {
        (cause.kind() == Cause.Kind.HOT_KEY && cause.subject() != null
                ? findKeyClients(nodes, cause.subject(), null)
                : sumClients(nodes, traffic -> findCauseClients(traffic, cause)))
            .forEach(client -> clients.add(client.withShare(client.share() * cause.share())));
      }
      return ClientShare.summarize(clients);
    }
    List<NodeSnapshot> subjectNode =
        nodes.stream().filter(node -> node.getAddress().equals(finding.node())).toList();
    if (finding.reasons().contains("logins")) {
      return sumClients(
          subjectNode,
          traffic ->
              Stream.of("AUTH", "HELLO")
                  .flatMap(command -> findOperationClients(traffic, command)));
    } else if (finding.metrics().containsKey(MetricKey.CONNECTIONS_PER_SECOND)) {
      return sumClients(
          subjectNode,
          traffic ->
              streamCalls(traffic).map(calls -> new WeightedClients(1, calls.connectingClients())));
    }
    return finding.rule().equals("replica-read-skew")
        ? sumClients(
            subjectNode,
            traffic -> streamCalls(traffic).map(calls -> new WeightedClients(1, calls.clients())))
        : List.of();
  }

  private Stream<WeightedClients> findCauseClients(TrafficStats traffic, Cause cause) {
    String subject = cause.subject();
    if (subject == null) {
      return Stream.empty();
    }
    return switch (cause.kind()) {
      case BIG_KEY -> findKeyClients(traffic, subject, null);
      case HASH_TAG -> findTagClients(traffic, subject);
      case PATTERN -> findPatternClients(traffic, subject);
      default ->
          Stream.concat(
              findOperationClients(traffic, subject), findChannelClients(traffic, subject));
    };
  }

  /** From the traffic samples, or else from the servers' own statistics. */
  private static List<ClientShare> findKeyClients(
      List<NodeSnapshot> nodes, String name, @Nullable Integer database) {
    List<ClientShare> sampledShares =
        sumClients(nodes, traffic -> findKeyClients(traffic, name, database));
    return !sampledShares.isEmpty()
        ? sampledShares
        : WeightedClients.combine(
            nodes.stream()
                .flatMap(node -> node.getServerKeyStats().keys().stream())
                .filter(load -> load.key().name().equals(name) && !load.clients().isEmpty())
                .map(load ->
                    new WeightedClients(
                        Objects.requireNonNullElse(load.bytesPerSecond(), 0.0), load.clients()))
                .toList());
  }

  /** A null {@code database} matches every database. */
  private static Stream<WeightedClients> findKeyClients(
      TrafficStats traffic, String name, @Nullable Integer database) {
    return traffic.keys().keys().stream()
        .filter(key ->
            key.key().name().equals(name) && (database == null || database == key.key().database()))
        .map(key -> new WeightedClients(key.getAccessCount(), key.clients()));
  }

  private static Stream<WeightedClients> findTagClients(TrafficStats traffic, String name) {
    return traffic.tags().tags().stream()
        .filter(tag -> tag.tag().equals(name))
        .map(tag -> new WeightedClients(tag.getAccessCount(), tag.clients()));
  }

  private Stream<WeightedClients> findPatternClients(TrafficStats traffic, String pattern) {
    return traffic.shapes().stream()
        .filter(shape -> model.patterns().getPattern(shape.shape()).equals(pattern))
        .map(shape -> new WeightedClients(shape.getAccessCount(), shape.clients()));
  }

  /**
   * Only the calls on the finding's big keys count, since the same command is harmless on others.
   */
  private static Stream<WeightedClients> findBlockingClients(
      TrafficStats traffic, Finding finding) {
    return traffic.riskyCalls().stream()
        .filter(call -> call.command().equals(finding.subject()))
        .filter(call ->
            call.key() == null
                || finding.causes().stream()
                    .map(Cause::subject)
                    .toList()
                    .contains(call.key().name()))
        .map(call -> new WeightedClients(call.count(), call.clients()));
  }

  /** {@code subject} is a script, or starts with a command and its subcommand. */
  private static Stream<WeightedClients> findOperationClients(
      TrafficStats traffic, String subject) {
    return streamCalls(traffic)
        .flatMap(calls -> calls.operations().stream())
        .filter(operation ->
            subject.equals(operation.script())
                || (subject + " ").startsWith(operation.getFullName() + " ")
                || subject.equals(operation.command()))
        .map(operation -> new WeightedClients(operation.count(), operation.clients()));
  }

  private static Stream<WeightedClients> findChannelClients(TrafficStats traffic, String name) {
    return streamCalls(traffic)
        .flatMap(calls -> calls.channels().stream())
        .filter(channel -> channel.channel().equals(name))
        .map(channel -> new WeightedClients(channel.messages(), channel.clients()));
  }

  private static Stream<CallStats> streamCalls(TrafficStats traffic) {
    return Stream.ofNullable(traffic.calls());
  }

  private List<NodeSnapshot> findShardNodes(Finding finding) {
    return model.getShards().stream()
        .filter(shard ->
            shard.getNodes().stream().anyMatch(node -> node.getAddress().equals(finding.node())))
        .flatMap(shard -> shard.getNodes().stream())
        .toList();
  }

  private static List<ClientShare> sumClients(
      List<NodeSnapshot> nodes, Function<TrafficStats, Stream<WeightedClients>> selectClients) {
    List<WeightedClients> parts = new ArrayList<>();
    for (NodeSnapshot node : nodes) {
      TrafficStats traffic = node.traffic();
      if (traffic != null) {
        SampleRateScaler scaler = SampleRateScaler.of(node, traffic);
        selectClients.apply(traffic).forEach(part -> parts.add(part.scale(scaler)));
      }
    }
    return WeightedClients.combine(parts);
  }
}
