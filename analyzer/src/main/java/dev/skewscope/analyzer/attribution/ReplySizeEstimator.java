package dev.skewscope.analyzer.attribution;

import dev.skewscope.analyzer.deployment.SampleRateScaler;
import dev.skewscope.model.pattern.PatternIndex;
import dev.skewscope.model.redis.CommandCatalog;
import dev.skewscope.model.redis.CommandTrait;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the reply bytes of a node's collections. MONITOR does not show how much of a collection
 * a read returns, but a reply is no larger than its key. Network output above the upper bound of
 * all other reads is therefore attributed to the collection.
 */
final class ReplySizeEstimator {
  private static final ReplySizeEstimator UNKNOWN = new ReplySizeEstimator(List.of(), 0, 0, 0);
  private static final double LARGE_COLLECTION_BYTES = 256 << 10;

  /**
   * The bounds rely on a sample and on mean sizes, so only a majority of the output is accepted.
   */
  private static final double MIN_OUTPUT_FRACTION = 0.5;

  private static final double BYTES_PER_REPLY = 50;

  /** Reads per second, and the upper bound on their reply bytes per second. */
  private record ReplyBound(
      @Nullable NamedKey key,
      String pattern,
      boolean collection,
      double reads,
      double maxByteRate) {}

  /** {@code key} is null for a pattern's keys that are not listed. */
  record ReplySource(@Nullable NamedKey key, String pattern, double bytesPerSecond) {}

  private final List<ReplyBound> bounds;
  private final double outputByteRate;
  private final double rangeReadRate;
  private final double maxUnattributedBytes;

  private ReplySizeEstimator(
      List<ReplyBound> bounds,
      double outputByteRate,
      double rangeReadRate,
      double maxUnattributedBytes) {
    this.bounds = bounds;
    this.outputByteRate = outputByteRate;
    this.rangeReadRate = rangeReadRate;
    this.maxUnattributedBytes = maxUnattributedBytes;
  }

  static ReplySizeEstimator forNode(
      NodeSnapshot node, TrafficStats traffic, SampleRateScaler scaler, PatternIndex patternIndex) {
    if (traffic.keys().keys().stream().anyMatch(TrafficStats.Key::hasMeasuredReplies)) {
      return UNKNOWN;
    }
    CounterDeltas activity = node.activity();
    KeyspaceStats scan = node.keyspace();
    ServerInfo server = node.server();
    if (activity == null
        || activity.netInBytes() == null
        || activity.netOutBytes() == null
        || server == null
        || scan == null
        || !scan.sized()
        || scan.coverage() == KeyspaceStats.Coverage.PARTIAL) {
      return createUpperBound(node, traffic, scaler);
    }
    Map<String, Double> calls = CommandStatsRates.getCallRates(List.of(node));
    if (CommandCatalog.sumByTrait(calls, CommandTrait.KEYLESS_OUTPUT) >= 1
        || hasMonitorOrSubscriber(node)) {
      return createUpperBound(node, traffic, scaler);
    }
    // Before Redis 7, what goes to replicas is in the same counter.
    double outputByteRate =
        (activity.netOutBytes()
                - (double) activity.netInBytes() * server.getInfoField("connected_slaves"))
            / activity.seconds();
    List<ReplyBound> bounds = computeBounds(traffic, scan, scaler, patternIndex);
    bounds.add(
        new ReplyBound(
            null,
            "",
            false,
            activity.getOpsPerSecond(),
            BYTES_PER_REPLY * activity.getOpsPerSecond()));
    return new ReplySizeEstimator(
        bounds,
        outputByteRate,
        CommandCatalog.sumByTrait(calls, CommandTrait.MULTI_ELEMENT_READ),
        0);
  }

  /**
   * Where nothing can be inferred, bounds the bytes that range reads of one large collection may
   * return: by its size, and by the node's output.
   */
  private static ReplySizeEstimator createUpperBound(
      NodeSnapshot node, TrafficStats traffic, SampleRateScaler scaler) {
    CounterDeltas activity = node.activity();
    if (activity == null || activity.netOutBytes() == null) {
      return UNKNOWN;
    }
    double rangeReadRate =
        CommandCatalog.sumByTrait(
            CommandStatsRates.getCallRates(List.of(node)), CommandTrait.MULTI_ELEMENT_READ);
    double maxBytes = 0;
    for (TrafficStats.Key key : traffic.keys().keys()) {
      KeyDetail detail = key.detail();
      if (detail != null
          && !detail.type().equals("string")
          && detail.bytes() >= LARGE_COLLECTION_BYTES) {
        double readRate = Math.min(rangeReadRate, scaler.toRate(key.reads() - key.wholeReads()));
        maxBytes = Math.max(maxBytes, readRate * detail.bytes());
      }
    }
    double outputRate = activity.netOutBytes() / activity.seconds();
    return new ReplySizeEstimator(
        List.of(),
        0,
        0,
        maxBytes >= MIN_OUTPUT_FRACTION * outputRate ? Math.min(maxBytes, outputRate) : 0);
  }

  /** The collection, or pattern of collections, that must account for most of the output. */
  Optional<ReplySource> findDominantSource() {
    return bounds.stream()
        .max(Comparator.comparingDouble(ReplyBound::maxByteRate))
        .map(largestBound ->
            new ReplySource(
                largestBound.key,
                largestBound.pattern,
                computeMinByteRate(bound -> bound.collection && bound.equals(largestBound))))
        .filter(source -> source.bytesPerSecond > 0);
  }

  /**
   * What the large collections must have returned between them, if that is most; or may have, where
   * nothing can be inferred.
   */
  double estimateLargeCollectionByteRate() {
    return maxUnattributedBytes
        + computeMinByteRate(
            bound -> bound.collection && bound.maxByteRate >= LARGE_COLLECTION_BYTES * bound.reads);
  }

  private double computeMinByteRate(Predicate<ReplyBound> selector) {
    double reads = bounds.stream().filter(selector).mapToDouble(ReplyBound::reads).sum();
    double selectedMax =
        bounds.stream().filter(selector).mapToDouble(ReplyBound::maxByteRate).sum();
    double unselectedMax =
        bounds.stream().filter(selector.negate()).mapToDouble(ReplyBound::maxByteRate).sum();
    double minByteRate = Math.max(0, Math.min(selectedMax, outputByteRate - unselectedMax));
    return rangeReadRate >= reads / 2 && minByteRate >= MIN_OUTPUT_FRACTION * outputByteRate
        ? minByteRate
        : 0;
  }

  private static List<ReplyBound> computeBounds(
      TrafficStats traffic,
      KeyspaceStats scan,
      SampleRateScaler scaler,
      PatternIndex patternIndex) {
    List<ReplyBound> bounds = new ArrayList<>();
    Map<String, Double> reads = new HashMap<>();
    traffic
        .shapes()
        .forEach(shape ->
            reads.merge(
                patternIndex.getPattern(shape.shape()), scaler.toRate(shape.reads()), Double::sum));
    for (TrafficStats.Key key : traffic.keys().keys()) {
      KeyDetail detail = key.detail();
      if (detail != null) {
        String pattern = patternIndex.getPattern(key.key().shape());
        double rate = scaler.toRate(key.reads());
        boolean hasPartialReads = !detail.type().equals("string") && key.wholeReads() < key.reads();
        reads.merge(pattern, -rate, Double::sum);
        bounds.add(
            new ReplyBound(
                key.key(), pattern, hasPartialReads, rate, rate * detail.estimateReplyBytes()));
      }
    }
    Map<String, List<KeyspaceStats.Shape>> shapesByPattern =
        scan.shapes().stream()
            .collect(Collectors.groupingBy(shape -> patternIndex.getPattern(shape.shape())));
    reads.forEach((pattern, rate) -> {
      List<KeyspaceStats.Shape> shapes = shapesByPattern.getOrDefault(pattern, List.of());
      double keys = shapes.stream().mapToLong(KeyspaceStats.Shape::keys).sum();
      double bytes = shapes.stream().mapToLong(KeyspaceStats.Shape::bytes).sum();
      boolean collection =
          shapes.stream().noneMatch(shape -> shape.inspectedTypes().containsKey("string"));
      if (keys > 0 && rate > 0) {
        bounds.add(new ReplyBound(null, pattern, collection, rate, rate * bytes / keys));
      }
    });
    return bounds;
  }

  private static boolean hasMonitorOrSubscriber(NodeSnapshot node) {
    ClientBufferStats clients = node.clients();
    return clients != null
        && clients.buffers().stream()
            .anyMatch(buffer ->
                buffer.kind() == ClientBufferStats.Kind.MONITOR
                    || buffer.kind() == ClientBufferStats.Kind.SUBSCRIBER);
  }
}
