package dev.skewscope.collectors.pcap;

import dev.skewscope.collectors.aggregate.traffic.CaptureSettings;
import dev.skewscope.collectors.source.CaptureInput;
import dev.skewscope.collectors.source.CollectionContext;
import dev.skewscope.collectors.source.SnapshotSource;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.PacketCaptureStats;
import dev.skewscope.model.snapshot.Snapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads packet captures. Each server in them is a node.
 *
 * @param serverPorts empty to recognize servers by their traffic
 */
public record PacketCaptureSource(
    CaptureInput input, Set<Integer> serverPorts, CaptureSettings settings)
    implements SnapshotSource {
  private static final CollectionGap NO_TRAFFIC =
      new CollectionGap(
          CollectionGap.Source.MONITOR,
          CollectionGap.Kind.DECLINED,
          "the packet capture has no command for it");

  /** A capture that was read. {@code cancellationReason} is null if it was read to its end. */
  private record Capture(
      PacketCaptureReader reader,
      List<CapturedServer> servers,
      @Nullable String cancellationReason) {}

  @Override
  public Snapshot collect(CollectionContext context) {
    Instant startedAt = Instant.now();
    Capture capture = readCapture(context);
    Map<CapturedServer, NodeIdentity> identities =
        CaptureTopology.inferIdentities(capture.servers, capture.reader.getReplicationLinks());
    PacketCaptureStats.InputCounts counts =
        capture.reader.getInputCounts(capture.servers.size() - identities.size());
    List<NodeSnapshot> nodes = new ArrayList<>();
    identities.forEach((server, identity) ->
        nodes.add(
            server.attachTraffic(
                NodeSnapshot.createUncollected(identity, List.of()),
                counts,
                capture.cancellationReason)));
    return Snapshot.ofCapture(
        context.toolVersion(), startedAt, Instant.now(), settings.userPatterns(), nodes);
  }

  /**
   * Returns a source with the nodes of {@code deployment}, and this capture's traffic in place of
   * theirs. The capture is read first, so that an invalid one costs no scan.
   */
  public SnapshotSource joinWith(SnapshotSource deployment) {
    return context -> {
      Capture capture = readCapture(context);
      Snapshot snapshot = deployment.collect(context);
      Map<String, CapturedServer> serversByNode =
          NodeMatcher.matchServers(snapshot.nodes(), capture.servers);
      PacketCaptureStats.InputCounts counts =
          capture.reader.getInputCounts(capture.servers.size() - serversByNode.size());
      return new Snapshot(
          snapshot.provenance(),
          snapshot.layout(),
          snapshot.nodes().stream()
              .map(node -> {
                CapturedServer server = serversByNode.get(node.getAddress());
                return server == null || isInAnotherPart(node)
                    ? markWithoutTraffic(node)
                    : server.attachTraffic(node, counts, capture.cancellationReason);
              })
              .toList());
    };
  }

  private Capture readCapture(CollectionContext context) {
    var reader = new PacketCaptureReader(input.files(), settings, serverPorts);
    boolean reachedEnd = input.runReader(context, reader::readFiles);
    List<CapturedServer> servers = reader.finish();
    if (servers.isEmpty()) {
      throw new BadInputException(input.getDisplayName() + " " + reader.describeMissingCommands());
    }
    return new Capture(reader, servers, reachedEnd ? null : context.cancellation().getReason());
  }

  private static boolean isInAnotherPart(NodeSnapshot node) {
    return node.gaps().stream().anyMatch(gap -> gap.kind() == CollectionGap.Kind.ELSEWHERE);
  }

  /** A node's own counters are dropped, since they are of another time than its peers' capture. */
  private static NodeSnapshot markWithoutTraffic(NodeSnapshot node) {
    if (isInAnotherPart(node)) {
      return node;
    }
    List<CollectionGap> gaps = new ArrayList<>(node.gaps());
    if (node.isPrimary()) {
      gaps.removeIf(gap -> gap.source() == CollectionGap.Source.MONITOR);
      gaps.add(NO_TRAFFIC);
    }
    return node.withActivity(node.isPrimary() ? null : node.activity(), gaps);
  }
}
