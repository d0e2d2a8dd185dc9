package dev.skewscope.executor;

import dev.skewscope.collectors.live.topology.CollectionPartition;
import dev.skewscope.collectors.live.topology.ConnectionConfig;
import dev.skewscope.collectors.live.topology.Topology;
import dev.skewscope.collectors.live.topology.TopologyDiscovery;
import dev.skewscope.collectors.resp.ConnectionFactory;
import dev.skewscope.collectors.resp.ResolvedEndpoint;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.error.RunFailedException;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.NodeIdentity;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.MaintNotificationsConfig;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.SocketAddressResolver;
import io.netty.resolver.DefaultAddressResolverGroup;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Discovers a cluster as an audit does, and opens a Lettuce connection to each primary. */
final class NodeConnector implements AutoCloseable {
  private final ConnectionFactory connectionFactory;
  private final Duration timeout;
  private final Map<String, SocketAddress> addressesByNodeId = new ConcurrentHashMap<>();
  private final Map<String, RedisClient> clientsByNodeId = new ConcurrentHashMap<>();
  private final CompletableFuture<ClientResources> resources;

  NodeConnector(Duration timeout, CancellationToken cancellation) {
    this.timeout = timeout;
    connectionFactory = new ConnectionFactory(timeout, cancellation);
    SocketAddressResolver resolver =
        new SocketAddressResolver() {
          @Override
          public SocketAddress resolve(RedisURI uri) {
            return uri.getSocket() == null
                ? Objects.requireNonNull(addressesByNodeId.get(uri.getHost()))
                : super.resolve(uri);
          }
        };
    // Lettuce initializes concurrently with the discovery.
    resources =
        ParallelTasks.startTask(() ->
            ClientResources.builder()
                .socketAddressResolver(resolver)
                .addressResolverGroup(DefaultAddressResolverGroup.INSTANCE)
                .build());
  }

  /**
   * Connects to every primary. Omits one that is unreachable and has no slots, as after a failover.
   */
  List<NodeClient> connectPrimaries(ConnectionConfig config) {
    Topology topology =
        TopologyDiscovery.discover(connectionFactory, config, CollectionPartition.ALL);
    if (topology.layout().kind() != DeploymentLayout.Kind.CLUSTER) {
      throw new BadInputException("The target is not a cluster node, or it denies CLUSTER NODES.");
    }
    List<Topology.DiscoveredNode> primaries =
        topology.nodes().stream()
            .filter(node -> node.identity().role() == NodeIdentity.Role.PRIMARY)
            .filter(node -> node.connection() != null || !node.identity().slots().isEmpty())
            .toList();
    return ParallelTasks.map(primaries, this::connect);
  }

  private NodeClient connect(Topology.DiscoveredNode node) {
    String address = node.identity().address();
    if (node.connection() == null) {
      throw new RunFailedException(
          "Cannot read " + address + ": " + node.gaps().getFirst().reason() + ".");
    }
    ResolvedEndpoint endpoint = node.connection().getEndpoint().getResolved();
    String id = Objects.requireNonNull(node.identity().id());
    RedisClient redisClient = new AsyncOnlyClient(resources.join());
    clientsByNodeId.put(id, redisClient);
    redisClient.setOptions(createOptions(endpoint));
    NodeClient client;
    try {
      client =
          new NodeClient(
              node.identity(),
              endpoint.credentials(),
              redisClient.connect(ByteArrayCodec.INSTANCE, createUri(id, endpoint)),
              timeout);
    } catch (RedisException e) {
      throw new RunFailedException("Cannot open a second connection to " + address + ".", e);
    }
    if (!client.getAuthArguments().isEmpty()) {
      client.call(Stream.concat(Stream.of("AUTH"), client.getAuthArguments().stream()).toArray());
    }
    // The ACL may deny CLIENT SETNAME, so its reply is ignored.
    client.sendPipeline(List.of(List.of("CLIENT", "SETNAME", "skewscope")), Duration.ZERO);
    if (!client.readSlotMap().getSelf().id().equals(id)) {
      throw new RunFailedException(
          "The connection to "
              + address
              + " reached another node. Give the address of a node as the target, not that of a load balancer.");
    }
    return client;
  }

  private RedisURI createUri(String nodeId, ResolvedEndpoint endpoint) {
    RedisURI.Builder uri;
    if (endpoint.address() instanceof UnixDomainSocketAddress socket) {
      uri = RedisURI.Builder.socket(socket.getPath().toString());
    } else {
      addressesByNodeId.put(nodeId, endpoint.address());
      uri =
          RedisURI.Builder.redis(nodeId)
              .withSsl(endpoint.sslOptions() != null)
              .withVerifyPeer(endpoint.verifyPeer());
    }
    return uri.withTimeout(timeout).withLibraryName("").withLibraryVersion("").build();
  }

  /**
   * Without automatic reconnection, which would replay commands on a node whose role has changed.
   */
  private ClientOptions createOptions(ResolvedEndpoint endpoint) {
    return ClientOptions.builder()
        .autoReconnect(false)
        .protocolVersion(ProtocolVersion.RESP2)
        .pingBeforeActivateConnection(false)
        .maintNotificationsConfig(MaintNotificationsConfig.disabled())
        .timeoutOptions(TimeoutOptions.builder().timeoutCommands(false).build())
        .socketOptions(SocketOptions.builder().connectTimeout(timeout).build())
        .sslOptions(Objects.requireNonNullElseGet(endpoint.sslOptions(), SslOptions::create))
        .build();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for the shutdown.
  public void close() {
    connectionFactory.close();
    clientsByNodeId.values().forEach(client -> client.shutdownAsync(0, 0, TimeUnit.SECONDS));
    resources.thenAccept(createdResources -> createdResources.shutdown(0, 0, TimeUnit.SECONDS));
  }
}
