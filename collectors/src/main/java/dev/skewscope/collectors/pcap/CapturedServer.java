package dev.skewscope.collectors.pcap;

import dev.skewscope.collectors.aggregate.traffic.KnownKeySizes;
import dev.skewscope.collectors.aggregate.traffic.PacketCaptureAggregator;
import dev.skewscope.collectors.aggregate.traffic.SamplingPeriod;
import dev.skewscope.collectors.aggregate.traffic.TimeCoverage;
import dev.skewscope.collectors.pcap.packet.TcpEndpoint;
import dev.skewscope.collectors.pcap.session.ServerObserver;
import dev.skewscope.collectors.source.AsyncCommandDispatcher;
import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandReply;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.CounterDeltas.ErrorPrefix;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.PacketCaptureStats;
import dev.skewscope.model.snapshot.SourceInfo;
import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.model.stats.KeyBytes;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The client traffic of one server in a packet capture. */
final class CapturedServer implements ServerObserver {
  /** With more of its requests missing, a server's counts cannot be compared with others'. */
  private static final double MAX_UNPARSED_FRACTION = 0.1;

  private static final int MIN_FORWARDED_KEYS = 8;

  final TcpEndpoint endpoint;
  final PacketCaptureAggregator aggregator;

  /** The time span of the files that have traffic of this server. */
  final TimeCoverage coverage = new TimeCoverage();

  final BitSet fileIndexes = new BitSet();
  final KeyHashSample keySample = new KeyHashSample();
  boolean hasKeyAccesses;
  boolean hasAcceptedWrites;

  private final AsyncCommandDispatcher dispatcher;
  private final ProxyDetector proxyDetector;

  /** Of the keys that entered {@code keySample} with a reply, so that a hot key counts once. */
  private long sampledKeyCount;

  private long forwardedKeyCount;
  private long connectionCount;
  private long unpairedCount;
  private long requestBytes;
  private long replyBytes;
  private long unparsedRequestBytes;

  CapturedServer(
      TcpEndpoint endpoint,
      PacketCaptureAggregator aggregator,
      AsyncCommandDispatcher dispatcher,
      ProxyDetector proxyDetector) {
    this.proxyDetector = proxyDetector;
    this.dispatcher = dispatcher;
    this.endpoint = endpoint;
    this.aggregator = aggregator;
  }

  @Override
  public void onCommand(CommandEvent event, boolean expectsReply, int fileIndex) {
    fileIndexes.set(fileIndex);
    dispatcher.dispatch(event, aggregator);
    CommandReply reply = event.getReply();
    unpairedCount += reply == null && expectsReply ? 1 : 0;
    hasKeyAccesses |= event.getKeyCount() > 0;
    if (event.getKeyCount() > 0 && (reply == null || reply.kind() != CommandReply.Kind.ERROR)) {
      hasAcceptedWrites |= event.getAccessType(0).isWrite();
      sampleKey(event, reply);
    }
  }

  /** Whether it forwards most requests to other servers of the capture, which count them. */
  boolean isProxy() {
    return forwardedKeyCount >= MIN_FORWARDED_KEYS && 2 * forwardedKeyCount > sampledKeyCount;
  }

  private void sampleKey(CommandEvent event, @Nullable CommandReply reply) {
    long hash =
        KeyBytes.hash(event.getKeyBuffer(), event.getKeyOffset(0), event.getKeyLength(0), 0);
    long requestMicros = event.getTimestampMicros();
    if (keySample.addHash(hash) && reply != null && reply.latencyMicros() >= 0) {
      long replyMicros = requestMicros + reply.latencyMicros();
      sampledKeyCount++;
      forwardedKeyCount +=
          proxyDetector.isForwarded(endpoint, hash, requestMicros, replyMicros) ? 1 : 0;
    }
    proxyDetector.addRequest(endpoint, hash, requestMicros);
  }

  @Override
  public void onConnectionOpened() {
    connectionCount++;
  }

  @Override
  public void onBytes(long addedRequestBytes, long addedReplyBytes, long addedUnparsedBytes) {
    requestBytes += addedRequestBytes;
    replyBytes += addedReplyBytes;
    unparsedRequestBytes += addedUnparsedBytes;
  }

  /**
   * Ends the aggregation, and returns {@code node} with this server's traffic and counters in place
   * of its own.
   *
   * @param cancellationReason null if the capture was read to its end
   */
  NodeSnapshot attachTraffic(
      NodeSnapshot node,
      PacketCaptureStats.InputCounts input,
      @Nullable String cancellationReason) {
    SamplingPeriod period = coverage.toSamplingPeriod(0);
    TrafficStats traffic =
        aggregator.finish(
            period,
            KnownKeySizes.ofKeyspace(node.keyspace()),
            input,
            unpairedCount,
            unparsedRequestBytes);
    List<CollectionGap> gaps = new ArrayList<>(node.gaps());
    gaps.removeIf(gap -> gap.source() == CollectionGap.Source.MONITOR);
    String reason = cancellationReason == null ? findLossReason() : cancellationReason;
    if (reason != null) {
      gaps.add(
          new CollectionGap(CollectionGap.Source.MONITOR, CollectionGap.Kind.CUT_SHORT, reason));
    }
    return node.withTraffic(traffic, SourceInfo.PACKET_CAPTURE)
        .withActivity(period.seconds() > 0 ? buildCounters(traffic, node.activity()) : null, gaps);
  }

  private @Nullable String findLossReason() {
    double fraction = (double) unparsedRequestBytes / Math.max(1, requestBytes);
    return fraction <= MAX_UNPARSED_FRACTION
        ? null
        : "dropped or truncated packets hide "
            + UnitFormat.formatPercent(Math.min(1, fraction))
            + " of a server's requests; capture with -s 0 and a larger buffer, such as -B 65536";
  }

  /**
   * Of the {@code liveActivity} counters, only the eviction rate and the slots' key counts still
   * apply.
   */
  private CounterDeltas buildCounters(TrafficStats traffic, @Nullable CounterDeltas liveActivity) {
    return new CounterDeltas(
        traffic.seconds(),
        traffic.commands(),
        requestBytes,
        replyBytes == 0 ? null : replyBytes,
        null,
        connectionCount,
        liveActivity == null || liveActivity.evictedKeys() == null
            ? null
            : Math.round(liveActivity.evictedKeys() * traffic.seconds() / liveActivity.seconds()),
        traffic.buildCommandStats(),
        aggregator.buildPolls(coverage),
        liveActivity == null
            ? List.of()
            : liveActivity.slots().stream()
                .map(slot -> new CounterDeltas.SlotStat(slot.slot(), slot.keys(), 0, 0, 0))
                .toList(),
        countFailures(Objects.requireNonNull(traffic.packets())),
        null,
        null);
  }

  /** Null if no reply was paired. */
  private static CounterDeltas.@Nullable Failures countFailures(PacketCaptureStats packets) {
    Map<ErrorPrefix, Long> errors = new EnumMap<>(ErrorPrefix.class);
    for (ErrorPrefix prefix : ErrorPrefix.values()) {
      packets.errors().stream()
          .filter(row -> row.code().equals(prefix.name()))
          .forEach(row -> errors.merge(prefix, row.count(), Long::sum));
    }
    return packets.commands().isEmpty() ? null : new CounterDeltas.Failures(errors, 0);
  }
}
