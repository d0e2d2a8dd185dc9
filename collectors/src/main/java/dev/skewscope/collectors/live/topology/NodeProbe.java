package dev.skewscope.collectors.live.topology;

import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.ConnectionFactory;
import dev.skewscope.collectors.resp.Credentials;
import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.ReconnectingConnection;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.collectors.resp.TlsConfig;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeIdentity;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The result of the first connection to a server. Also probes the servers that it announces.
 *
 * @param address the address that the user gave or the deployment announces
 * @param info empty if INFO failed or was refused
 * @param clusterNodes null outside a cluster, or if the server refuses to list its nodes
 * @param failure null if the server is readable
 */
record NodeProbe(
    Address address,
    ConnectOptions connectOptions,
    ReconnectingConnection serverConnection,
    InfoReply info,
    @Nullable ClusterNodes clusterNodes,
    @Nullable ServerException failure) {
  private static final String MAP_HINT =
      "; if that address works only inside its own network (Docker, Kubernetes, an SSH tunnel),"
          + " map it with --map ANNOUNCED=REACHABLE";

  /** The connection options that discovered nodes inherit from a target. */
  record ConnectOptions(
      ConnectionFactory connectionFactory,
      Credentials credentials,
      @Nullable TlsConfig tls,
      AddressMap addressMap) {}

  static NodeProbe of(Address address, ConnectOptions connectOptions) {
    return connect(address, connectOptions, address, connectOptions.tls);
  }

  NodeProbe probeAnnounced(Address announcedAddress) {
    return probeAnnounced(
        resolveLoopback(serverConnection.getEndpoint().getAddress(), announcedAddress),
        List.of(announcedAddress));
  }

  /** Probes a server that this one announces, trying {@code names} in order. */
  NodeProbe probeAnnounced(Address address, List<Address> names) {
    Address currentAddress = serverConnection.getEndpoint().getAddress();
    List<Address> candidates =
        connectOptions
            .addressMap
            .findMapping(names)
            .map(List::of)
            .orElseGet(() ->
                names.stream()
                    .map(name -> resolveLoopback(currentAddress, name))
                    .distinct()
                    .toList());
    NodeProbe attempt = this;
    for (Address connectAddress : candidates) {
      attempt =
          connectWithServerNames(
              address,
              connectAddress,
              Stream.concat(names.stream(), Stream.of(connectAddress, currentAddress)));
      if (!attempt.hasFailedWith(ErrorKind.UNREACHABLE)) {
        break;
      }
    }
    return attempt;
  }

  boolean isSuccessful() {
    return failure == null;
  }

  boolean hasFailedWith(ErrorKind errorKind) {
    return failure != null && failure.getKind() == errorKind;
  }

  String getFailureReason() {
    return failure == null ? "" : String.valueOf(failure.getMessage());
  }

  boolean isSentinel() {
    return info.getString("redis_mode").equals("sentinel")
        || info.getString("server_mode").equals("sentinel");
  }

  boolean isInCluster() {
    return clusterNodes != null || info.getLong("cluster_enabled") == 1;
  }

  /**
   * The run_id, which is equal for two addresses of one server. Some managed services report only
   * zeros; then the address.
   */
  String getIdentity() {
    return Identities.hasRunId(info) ? info.getString("run_id") : address.toString();
  }

  NodeProbe withFailure(ErrorKind errorKind, String reason) {
    serverConnection.close();
    return new NodeProbe(
        address,
        connectOptions,
        serverConnection,
        info,
        null,
        new ServerException(errorKind, reason));
  }

  /** A failed probe for an announced node that has no usable address. */
  NodeProbe createUnaddressableProbe(Address nodeAddress, String reason) {
    return new NodeProbe(
        nodeAddress,
        connectOptions,
        serverConnection,
        InfoReply.EMPTY,
        null,
        new ServerException(ErrorKind.OTHER, reason));
  }

  NodeProbe withAddressMapHint() {
    return failure != null
            && (hasFailedWith(ErrorKind.UNREACHABLE) || hasFailedWith(ErrorKind.TIMEOUT))
        ? withFailure(failure.getKind(), getFailureReason() + MAP_HINT)
        : this;
  }

  /** For an address that leads to a server other than the one announced. */
  NodeProbe withIdentityMismatch() {
    return withFailure(ErrorKind.OTHER, "a different server answers at its address" + MAP_HINT);
  }

  Topology.DiscoveredNode toDiscoveredNode(
      NodeIdentity identity, List<CollectionGap> gaps, boolean scanInsteadOfPrimary) {
    if (failure == null) {
      long primaryCount =
          clusterNodes == null
              ? 1
              : clusterNodes.entries().stream().filter(entry -> !entry.isReplica()).count();
      Optional<CollectionGap> hiddenShards =
          Proxies.findHiddenShards(serverConnection.getEndpoint().getAddress(), info, primaryCount)
              .filter(_ -> identity.role() == NodeIdentity.Role.PRIMARY);
      return new Topology.DiscoveredNode(
          identity,
          serverConnection,
          Stream.concat(gaps.stream(), hiddenShards.stream()).toList(),
          scanInsteadOfPrimary);
    }
    CollectionGap.Kind kind =
        hasFailedWith(ErrorKind.STOPPED) ? CollectionGap.Kind.CUT_SHORT : CollectionGap.Kind.FAILED;
    return new Topology.DiscoveredNode(
        identity,
        null,
        List.of(new CollectionGap(CollectionGap.Source.NODE, kind, getFailureReason())),
        false);
  }

  /**
   * Nodes announce IP addresses, while their certificates often contain only the target's host
   * name.
   */
  private NodeProbe connectWithServerNames(
      Address address, Address connectAddress, Stream<Address> names) {
    TlsConfig tls = connectOptions.tls;
    if (tls == null) {
      return connect(address, connectOptions, connectAddress, null);
    }
    NodeProbe attempt = this;
    for (String name : names.map(Address::host).distinct().toList()) {
      attempt = connect(address, connectOptions, connectAddress, tls.withDefaultServerName(name));
      if (!attempt.hasFailedWith(ErrorKind.TLS)) {
        break;
      }
    }
    return attempt;
  }

  /** A loopback address that a remote server announces refers to that server's host. */
  private static Address resolveLoopback(Address currentAddress, Address announcedAddress) {
    return announcedAddress.isLoopback() && !currentAddress.isLoopback()
        ? new Address(currentAddress.host(), announcedAddress.port())
        : announcedAddress;
  }

  private static NodeProbe connect(
      Address address,
      ConnectOptions connectOptions,
      Address connectAddress,
      @Nullable TlsConfig tls) {
    ReconnectingConnection serverConnection =
        new ReconnectingConnection(
            connectOptions.connectionFactory.createEndpoint(
                connectAddress, connectOptions.credentials, tls));
    InfoReply info = InfoReply.EMPTY;
    try {
      info =
          serverConnection
              .execute(connection -> callUnlessRefused(() -> InfoReply.read(connection)))
              .orElse(InfoReply.EMPTY);
      info.requireLoaded();
      Optional<ClusterNodes> clusterNodes =
          info.getLong("cluster_enabled") == 1 || info.fields().isEmpty()
              ? serverConnection.execute(
                  connection -> callUnlessRefused(() -> ClusterNodes.read(connection, address)))
              : Optional.empty();
      Identities.bindEndpoint(serverConnection.getEndpoint(), info, clusterNodes.orElse(null));
      return new NodeProbe(
          address, connectOptions, serverConnection, info, clusterNodes.orElse(null), null);
    } catch (ServerException e) {
      serverConnection.close();
      return new NodeProbe(address, connectOptions, serverConnection, info, null, e);
    }
  }

  private static <T> Optional<T> callUnlessRefused(Supplier<T> request) {
    try {
      return Optional.of(request.get());
    } catch (ServerException e) {
      if (e.getKind() == ErrorKind.REFUSED) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
