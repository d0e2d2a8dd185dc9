package dev.skewscope.collectors.live.topology;

import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.Endpoint;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.ServerIdentity;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Derives a server's identity from INFO and CLUSTER NODES. */
final class Identities {
  private Identities() {}

  /** Binds {@code endpoint} to the server that sent {@code info} and {@code cluster}, if it can. */
  static void bindEndpoint(Endpoint endpoint, InfoReply info, @Nullable ClusterNodes cluster) {
    if (hasRunId(info)) {
      endpoint.requireIdentity(
          parseIdentity(info), connection -> parseIdentity(InfoReply.read(connection)));
    } else if (cluster != null) {
      Function<Connection, ServerIdentity> reader =
          connection ->
              findNodeIdentity(ClusterNodes.read(connection, endpoint.getAddress()))
                  .orElseGet(() -> createNodeIdentity(""));
      findNodeIdentity(cluster).ifPresent(expected -> endpoint.requireIdentity(expected, reader));
    }
  }

  /** Some managed services report a {@code run_id} of zeros on every server. */
  static boolean hasRunId(InfoReply info) {
    return !info.getString("run_id").matches("0*");
  }

  private static ServerIdentity parseIdentity(InfoReply info) {
    boolean clustered = info.getString("cluster_enabled").equals("1");
    return new ServerIdentity(
        info.getString("run_id"),
        clustered ? "cluster" : info.getString("master_replid"),
        info.isInteger("uptime_in_seconds")
            ? Long.parseLong(info.getString("uptime_in_seconds"))
            : Long.MAX_VALUE);
  }

  private static Optional<ServerIdentity> findNodeIdentity(ClusterNodes cluster) {
    return cluster.findMyself().map(entry -> createNodeIdentity(entry.id()));
  }

  /** A node id survives a restart, so the uptime is irrelevant. */
  private static ServerIdentity createNodeIdentity(String nodeId) {
    return new ServerIdentity(nodeId, "cluster", Long.MAX_VALUE);
  }
}
