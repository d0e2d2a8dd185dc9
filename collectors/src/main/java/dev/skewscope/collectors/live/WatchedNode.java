package dev.skewscope.collectors.live;

import dev.skewscope.collectors.live.poll.RollingNodePoller;
import dev.skewscope.collectors.live.topology.ClusterNodes;
import dev.skewscope.collectors.resp.Endpoint;
import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.ReconnectingConnection;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeReading;
import dev.skewscope.model.snapshot.NodeSnapshot;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The poller of one node. A poll runs on its own thread, so that a blocked node delays no other.
 * Only one thread may call the other methods.
 */
final class WatchedNode {
  /** A node whose poll has been pending for this many rounds counts as not responding. */
  private static final int MAX_PENDING_ROUNDS = 3;

  private final ReconnectingConnection connection;
  private final RollingNodePoller poller;
  private final TopologySession session;
  private CompletableFuture<Void> pendingPoll = CompletableFuture.completedFuture(null);
  private int pendingRoundCount;
  private @Nullable NodeReading consumedReading;
  private boolean isClusterViewRefused;
  private @Nullable String replicationState;
  private @Nullable String slotMapDigest;
  private volatile boolean topologyChanged;
  private volatile RollingNodePoller.@Nullable PollWindow window;
  private volatile @Nullable String failureReason;

  WatchedNode(
      ReconnectingConnection connection, long minListedBufferBytes, TopologySession session) {
    this.connection = connection;
    this.session = session;
    poller = new RollingNodePoller(connection, minListedBufferBytes);
  }

  /** Starts a poll unless one is pending. {@code checksSlots} adds a read of the slot map. */
  CompletableFuture<Void> startPoll(boolean checksSlots) {
    if (pendingPoll.isDone()) {
      ParallelTasks.join(pendingPoll);
      pendingRoundCount = 0;
      pendingPoll = CompletableFuture.runAsync(() -> poll(checksSlots), Thread::startVirtualThread);
    } else {
      pendingRoundCount++;
    }
    return pendingPoll;
  }

  private void poll(boolean checksSlots) {
    try {
      RollingNodePoller.PollWindow current = poller.poll();
      InfoReply info = current.info();
      String state =
          String.join(
              " ",
              info.getString("role"),
              info.getString("connected_slaves"),
              info.getString("master_host"),
              info.getString("master_port"));
      if (replicationState != null && !state.equals(replicationState)) {
        topologyChanged = true;
      }
      replicationState = state;
      window = current;
      failureReason = null;
      if ((checksSlots || slotMapDigest == null)
          && info.getLong("cluster_enabled") == 1
          && !isClusterViewRefused) {
        checkSlotMap();
      }
    } catch (ServerException e) {
      failureReason = String.valueOf(e.getMessage());
    }
  }

  private void checkSlotMap() {
    try {
      String digest =
          connection
              .execute(openConnection ->
                  ClusterNodes.toClusterView(openConnection, getEndpoint().getAddress()))
              .slotMapDigest();
      if (slotMapDigest != null && !digest.equals(slotMapDigest)) {
        topologyChanged = true;
      }
      slotMapDigest = digest;
    } catch (ServerException e) {
      isClusterViewRefused = e.getKind() == ErrorKind.REFUSED;
    }
  }

  /** Returns whether the node's role, replicas or slot map changed since the previous call. */
  boolean consumeTopologyChange() {
    boolean isChanged = topologyChanged;
    if (isChanged) {
      topologyChanged = false;
    }
    return isChanged;
  }

  /** Returns the latest reading, once. */
  Optional<NodeReading> consumeReading() {
    RollingNodePoller.PollWindow current = window;
    if (current == null || current.reading() == null || current.reading().equals(consumedReading)) {
      return Optional.empty();
    }
    consumedReading = current.reading();
    return Optional.of(consumedReading);
  }

  boolean hasFailed() {
    return failureReason != null;
  }

  NodeSnapshot buildSnapshot(NodeIdentity identity) {
    String reason = failureReason;
    if (reason == null && pendingRoundCount >= MAX_PENDING_ROUNDS && !pendingPoll.isDone()) {
      reason = "it does not answer INFO, and may be blocked by a slow command";
    }
    RollingNodePoller.PollWindow current = window;
    if (reason != null) {
      return NodeSnapshot.createUncollected(
          identity,
          List.of(new CollectionGap(CollectionGap.Source.NODE, CollectionGap.Kind.FAILED, reason)));
    }
    return current == null
        ? NodeSnapshot.createUncollected(identity, List.of())
        : new NodeSnapshot(
            identity,
            current.server(),
            current.activity(),
            current.clients(),
            null,
            null,
            null,
            List.of());
  }

  Endpoint getEndpoint() {
    return connection.getEndpoint();
  }

  TopologySession getSession() {
    return session;
  }

  void close() {
    connection.close();
  }
}
