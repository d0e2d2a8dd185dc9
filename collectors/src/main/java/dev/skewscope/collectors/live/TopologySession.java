package dev.skewscope.collectors.live;

import dev.skewscope.collectors.live.topology.ConnectionConfig;
import dev.skewscope.collectors.live.topology.TargetUri;
import dev.skewscope.collectors.live.topology.Topology;
import dev.skewscope.collectors.live.topology.TopologyDiscovery;
import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.ConnectionFactory;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.collectors.resp.TlsConfig;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.error.RunFailedException;
import dev.skewscope.model.snapshot.NodeIdentity;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One discovery of a watched deployment, and the owner of the connections that it opened. */
record TopologySession(
    Topology topology, ConnectionFactory connectionFactory, CancellationToken cancellation)
    implements AutoCloseable {
  private static final int MAX_FALLBACK_TARGETS = 3;

  /** The first discovery, which fails as that of an audit does. */
  static TopologySession discover(CollectionConfig config, CancellationToken parent) {
    return discover(
        config,
        config.connectionConfig(),
        parent,
        topology -> topology.withWeights(config.weights()));
  }

  /**
   * Discovers the topology again, through {@code reachableAddresses} if the targets are down. A
   * shard keeps its weight after a failover. Empty if no server answers.
   */
  static Optional<TopologySession> rediscover(
      CollectionConfig config, List<Address> reachableAddresses, CancellationToken parent) {
    for (ConnectionConfig candidate :
        listCandidates(config.connectionConfig(), reachableAddresses)) {
      try {
        return Optional.of(
            discover(
                config,
                candidate,
                parent,
                topology ->
                    topology.withWeights(mapWeightsToPrimaries(topology, config.weights()))));
      } catch (RunFailedException | BadInputException | ServerException _) {
        // The polls report each unreachable node, and the caller retries.
      }
    }
    return Optional.empty();
  }

  private static TopologySession discover(
      CollectionConfig config,
      ConnectionConfig targets,
      CancellationToken parent,
      UnaryOperator<Topology> weigher) {
    CancellationToken cancellation = parent.createChild();
    var factory = new ConnectionFactory(config.timeout(), cancellation);
    try {
      return new TopologySession(
          weigher.apply(TopologyDiscovery.discover(factory, targets, config.partition())),
          factory,
          cancellation);
    } catch (RuntimeException e) {
      cancellation.cancel("discovery failed");
      factory.close();
      throw e;
    }
  }

  private static List<ConnectionConfig> listCandidates(
      ConnectionConfig original, List<Address> reachableAddresses) {
    TargetUri target = original.targets().getFirst();
    if (reachableAddresses.isEmpty()
        || target.sentinel()
        || !original.sentinelMasters().isEmpty()) {
      return List.of(original);
    }
    List<TargetUri> fallbackTargets =
        reachableAddresses.stream()
            .limit(MAX_FALLBACK_TARGETS)
            .map(address ->
                new TargetUri(
                    address,
                    target.credentials(),
                    target.tls(),
                    false,
                    List.of(),
                    target.database()))
            .toList();
    TlsConfig tls =
        original.tls() == null && target.tls() ? TlsConfig.createDefault() : original.tls();
    List<ConnectionConfig> candidates = new ArrayList<>(List.of(original));
    candidates.add(replaceTargets(original, fallbackTargets, tls));
    if (tls != null) {
      // The nodes' certificates may contain only the target's host name.
      candidates.add(
          replaceTargets(
              original, fallbackTargets, tls.withDefaultServerName(target.address().host())));
    }
    return List.copyOf(candidates);
  }

  private static ConnectionConfig replaceTargets(
      ConnectionConfig original, List<TargetUri> targets, @Nullable TlsConfig tls) {
    return new ConnectionConfig(
        targets,
        original.credentials(),
        tls,
        original.addressMap(),
        List.of(),
        original.sentinelCredentials(),
        original.scheme());
  }

  private static Map<String, Integer> mapWeightsToPrimaries(
      Topology topology, Map<String, Integer> weights) {
    List<NodeIdentity> members =
        topology.nodes().stream().map(Topology.DiscoveredNode::identity).toList();
    Map<String, Integer> weightsByShard = new HashMap<>();
    members.stream()
        .filter(identity -> weights.containsKey(identity.address()))
        .forEach(identity ->
            weightsByShard.put(identity.shard(), weights.getOrDefault(identity.address(), 1)));
    return members.stream()
        .filter(identity ->
            identity.role() == NodeIdentity.Role.PRIMARY
                && weightsByShard.containsKey(identity.shard()))
        .collect(
            Collectors.toMap(
                NodeIdentity::address,
                identity -> weightsByShard.getOrDefault(identity.shard(), 1)));
  }

  @Override
  public void close() {
    cancellation.cancel("its connections were closed");
    connectionFactory.close();
  }
}
