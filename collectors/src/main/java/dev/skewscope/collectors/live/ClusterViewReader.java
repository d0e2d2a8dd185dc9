package dev.skewscope.collectors.live;

import dev.skewscope.collectors.live.poll.SlotStatsReader;
import dev.skewscope.collectors.live.topology.ClusterNodes;
import dev.skewscope.collectors.live.topology.SlotMoveSupport;
import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.ReconnectingConnection;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.model.snapshot.ClusterView;
import java.util.Optional;

/**
 * Reads the cluster state of one primary. Each method throws {@link ServerException} on failure.
 */
final class ClusterViewReader {
  private ClusterViewReader() {}

  static ClusterView readView(
      ReconnectingConnection serverConnection, InfoReply info, boolean hasConfigGap) {
    Address address = serverConnection.getEndpoint().getAddress();
    return serverConnection.execute(connection -> {
      ClusterView view = ClusterNodes.toClusterView(connection, address);
      return SlotMoveSupport.forbidsSlotMoves(connection, address, info, hasConfigGap)
          ? view.withSlotMovesForbidden()
          : view;
    });
  }

  static ClusterView addSlotSizes(
      ClusterView view, ReconnectingConnection serverConnection, InfoReply info) {
    return view.withSlotSizes(
        serverConnection
            .execute(connection -> Optional.ofNullable(SlotStatsReader.readSizes(connection, info)))
            .orElse(null));
  }
}
