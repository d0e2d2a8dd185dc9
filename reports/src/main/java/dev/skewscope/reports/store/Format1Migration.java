package dev.skewscope.reports.store;

import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SourceInfo;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.deser.DeserializationProblemHandler;

/**
 * Converts one snapshot of format 1, which has no {@link SourceInfo} and marks a MONITOR log by the
 * layout {@code capture}. Register it with the reader of the file, then call {@link #migrate}.
 */
final class Format1Migration extends DeserializationProblemHandler {
  private boolean isMonitorLog;

  @Override
  public Object handleWeirdStringValue(
      DeserializationContext context, Class<?> targetType, String value, String failureMessage) {
    if (targetType != DeploymentLayout.Kind.class || !value.equals("capture")) {
      return NOT_HANDLED;
    }
    isMonitorLog = true;
    return DeploymentLayout.Kind.STANDALONE;
  }

  Snapshot migrate(Snapshot storedSnapshot) {
    return new Snapshot(
        storedSnapshot.provenance(),
        storedSnapshot.layout(),
        storedSnapshot.nodes().stream().map(this::migrateNode).toList());
  }

  private NodeSnapshot migrateNode(NodeSnapshot storedNode) {
    NodeSnapshot node = storedNode;
    if (storedNode.server() != null) {
      node = node.withServer(removeByteHistograms(storedNode.server()));
    }
    if (storedNode.keyspace() != null) {
      node =
          node.withKeyspace(
              storedNode.keyspace(), SourceInfo.ofScan(storedNode.keyspace().coverage()));
    }
    if (storedNode.traffic() != null) {
      node =
          node.withTraffic(
              storedNode.traffic(), isMonitorLog ? SourceInfo.MONITOR_LOG : SourceInfo.MONITOR);
    }
    return node;
  }

  /**
   * Release 0.1.0 stored a collection type's histogram of bytes as a second histogram of element
   * counts. INFO keysizes lists element counts first, so the first of each type is kept.
   */
  private static ServerInfo removeByteHistograms(ServerInfo server) {
    Map<String, ServerInfo.KeySizes> histograms = new LinkedHashMap<>();
    server
        .keySizes()
        .forEach(sizes -> histograms.putIfAbsent(sizes.database() + " " + sizes.type(), sizes));
    return new ServerInfo(
        server.product(),
        server.version(),
        server.figures(),
        server.settings(),
        server.databases(),
        List.copyOf(histograms.values()),
        server.slowCalls(),
        null);
  }
}
