package dev.skewscope.collectors.live.topology;

import dev.skewscope.collectors.resp.ConnectionFactory;
import dev.skewscope.collectors.resp.Credentials;
import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.resp.TlsConfig;
import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.error.RunFailedException;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Probes the targets, and discovers the other nodes of their deployment. */
public final class TopologyDiscovery {
  private static final int MAX_LISTED_REASONS = 3;

  private TopologyDiscovery() {}

  /**
   * @throws RunFailedException if no target can be read
   * @throws BadInputException if the targets are not one deployment
   */
  public static Topology discover(
      ConnectionFactory connectionFactory, ConnectionConfig config, CollectionPartition partition) {
    List<NodeProbe> probes =
        ParallelTasks.map(
            config.targets().stream().distinct().toList(),
            target -> probeTarget(connectionFactory, config, target));
    List<NodeProbe> reachableProbes = probes.stream().filter(NodeProbe::isSuccessful).toList();
    if (reachableProbes.isEmpty()) {
      throw new RunFailedException(formatFailures(probes));
    }
    NodeProbe first = reachableProbes.getFirst();
    for (NodeProbe other : reachableProbes) {
      if (!describeServerKind(other).equals(describeServerKind(first))) {
        throw new BadInputException(
            "%s is %s and %s is %s. Audit one deployment at a time."
                .formatted(
                    first.address(),
                    describeServerKind(first),
                    other.address(),
                    describeServerKind(other)));
      }
    }
    if (config.scheme() != null && (first.isInCluster() || first.isSentinel())) {
      throw new BadInputException(
          "%s is %s, but a placement scheme is for standalone servers."
              .formatted(first.address(), describeServerKind(first)));
    } else if (first.isSentinel()) {
      return SentinelDiscovery.discover(reachableProbes, config, connectionFactory, partition);
    } else if (config.targets().stream().anyMatch(target -> expectsSentinel(config, target))) {
      throw new BadInputException(
          first.address() + " is " + describeServerKind(first) + ", not a Sentinel.");
    }
    List<NodeProbe> seeds =
        reachableProbes.stream().filter(probe -> probe.clusterNodes() != null).toList();
    return seeds.isEmpty()
        ? StandaloneDiscovery.discover(probes, Map.of(), config.scheme(), partition)
        : ClusterDiscovery.discover(seeds, partition);
  }

  /**
   * The options for the data nodes, which behind a Sentinel may differ from those for the target.
   */
  static NodeProbe.ConnectOptions createConnectOptions(
      ConnectionFactory connectionFactory, ConnectionConfig config, TargetUri target) {
    Credentials credentials = target.credentials().withDefaults(config.credentials());
    if (credentials.user() != null && credentials.password() == null) {
      // A "nopass" user accepts any password. Without AUTH, the connection would use the default
      // user.
      credentials = new Credentials(credentials.user(), "");
    }
    TlsConfig tls = config.tls() == null && target.tls() ? TlsConfig.createDefault() : config.tls();
    return new NodeProbe.ConnectOptions(connectionFactory, credentials, tls, config.addressMap());
  }

  private static NodeProbe probeTarget(
      ConnectionFactory connectionFactory, ConnectionConfig config, TargetUri target) {
    NodeProbe.ConnectOptions connectOptions =
        createConnectOptions(connectionFactory, config, target);
    boolean hasSentinelCredentials = config.sentinelCredentials().password() != null;
    NodeProbe probe =
        NodeProbe.of(
            target.address(),
            hasSentinelCredentials
                ? withCredentials(config.sentinelCredentials(), connectOptions)
                : connectOptions);
    if (probe.hasFailedWith(ErrorKind.AUTH)
        && !hasSentinelCredentials
        && expectsSentinel(config, target)) {
      // The credentials are for the data nodes, and Sentinels often require none.
      NodeProbe anonymous =
          NodeProbe.of(target.address(), withCredentials(Credentials.NONE, connectOptions));
      return anonymous.isSuccessful() ? anonymous : probe;
    }
    return probe;
  }

  private static NodeProbe.ConnectOptions withCredentials(
      Credentials credentials, NodeProbe.ConnectOptions connectOptions) {
    return new NodeProbe.ConnectOptions(
        connectOptions.connectionFactory(),
        credentials,
        connectOptions.tls(),
        connectOptions.addressMap());
  }

  private static boolean expectsSentinel(ConnectionConfig config, TargetUri target) {
    return target.sentinel() || !config.sentinelMasters().isEmpty();
  }

  private static String describeServerKind(NodeProbe probe) {
    if (probe.isSentinel()) {
      return "a Sentinel";
    }
    return probe.isInCluster() ? "a cluster node" : "a standalone server";
  }

  private static String formatFailures(List<NodeProbe> probes) {
    Map<String, List<String>> byReason = new LinkedHashMap<>();
    for (NodeProbe probe : probes) {
      byReason
          .computeIfAbsent(probe.getFailureReason() + getFailureHint(probe), _ -> new ArrayList<>())
          .add(KeyEscaping.toPrintable(probe.address().toString()));
    }
    return byReason.entrySet().stream()
        .limit(MAX_LISTED_REASONS)
        .map(group ->
            "Cannot read " + String.join(", ", group.getValue()) + ": " + group.getKey() + ".")
        .collect(Collectors.joining(" "));
  }

  private static String getFailureHint(NodeProbe probe) {
    boolean plaintext = probe.connectOptions().tls() == null;
    if (probe.hasFailedWith(ErrorKind.AUTH)
        && probe.connectOptions().credentials().password() == null) {
      return ". Set REDISCLI_AUTH, or use --pass-file or --askpass";
    } else if (probe.hasFailedWith(ErrorKind.AUTH)
        && "".equals(probe.connectOptions().credentials().password())) {
      return ". No password was given: set REDISCLI_AUTH, or use --pass-file or --askpass";
    } else if (probe.hasFailedWith(ErrorKind.CLOSED) && plaintext) {
      return ". If it expects TLS, use rediss:// or --tls. If it is a proxy, name the servers"
          + " behind it, or use --twemproxy with its configuration";
    } else if (probe.hasFailedWith(ErrorKind.CLOSED)) {
      return ". It may expect a client certificate (--cert and --key), or no TLS at all";
    } else if (probe.hasFailedWith(ErrorKind.TIMEOUT)) {
      return plaintext
          ? ". It may be overloaded (raise --timeout), behind a firewall, or waiting for TLS (--tls)"
          : ". It may be overloaded (raise --timeout), behind a firewall, or not set up for TLS";
    }
    return "";
  }
}
