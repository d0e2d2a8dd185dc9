package dev.skewscope.analyzer.attribution;

import dev.skewscope.analyzer.deployment.RateEstimate;
import dev.skewscope.analyzer.deployment.SampleRateScaler;
import dev.skewscope.model.pattern.PatternIndex;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyLoad;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.PacketCaptureStats;
import dev.skewscope.model.snapshot.ReplyTotals;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The MONITOR samples of one shard's nodes, as rates. Reads on replicas count toward the shard. */
public final class ShardTraffic {
  /**
   * Accesses per second.
   *
   * @param total their sum, with its errors
   * @param count the number of accesses in the sample
   */
  public record AccessRate(double reads, double writes, RateEstimate total, long count) {
    /** The half-width of the 95% confidence interval of the sum. */
    public double getSamplingError() {
      return total.samplingError();
    }

    public double getTotalRate() {
      return reads + writes;
    }

    public AccessRate plus(AccessRate other) {
      return new AccessRate(
          reads + other.reads, writes + other.writes, total.plus(other.total), count + other.count);
    }

    private static AccessRate of(
        SampleRateScaler scaler, long readCount, long writeCount, long maxUndercount) {
      long count = readCount + writeCount;
      return new AccessRate(
          scaler.toRate(readCount),
          scaler.toRate(writeCount),
          scaler.estimateRate(count, maxUndercount),
          count);
    }
  }

  /**
   * Byte rates are per second: reply bytes for reads, request bytes for writes.
   *
   * @param inferred whether the reads are partial. Unless the server measured them, their bytes are
   *     the output that no other key can explain
   * @param rateByReplica the part of its accesses per second that each replica serves, by address
   */
  public record KeyAccess(
      NamedKey key,
      String pattern,
      AccessRate access,
      double readBytes,
      double writtenBytes,
      boolean inferred,
      @Nullable KeyDetail detail,
      Map<String, Double> rateByReplica) {
    public double getByteRate() {
      return readBytes + writtenBytes;
    }

    private KeyAccess plus(KeyAccess other) {
      Map<String, Double> replicaRates = new HashMap<>(rateByReplica);
      replicaRates.putAll(other.rateByReplica);
      return new KeyAccess(
          key,
          pattern,
          access.plus(other.access),
          readBytes + other.readBytes,
          writtenBytes + other.writtenBytes,
          inferred || other.inferred,
          detail == null ? other.detail : detail,
          replicaRates);
    }
  }

  public record TagAccess(String tag, int slot, AccessRate access) {}

  /** {@code taggedRate} is the rate on keys that have a hash tag. */
  public record PatternAccess(String pattern, AccessRate access, double taggedRate) {}

  /** A key with this fraction of the reply bytes would distort its pattern's mean reply size. */
  private static final double DOMINANT_KEY_FRACTION = 0.1;

  private final Map<List<Object>, KeyAccess> keys = new LinkedHashMap<>();
  private final Map<String, TagAccess> tags = new LinkedHashMap<>();
  private final Map<String, PatternAccess> patterns = new LinkedHashMap<>();
  private final Map<Integer, Double> commandRateBySlot = new HashMap<>();
  private final Map<String, Double> collectionByteRateByPattern = new HashMap<>();
  private final Map<String, ReplyTotals> repliesByPattern = new HashMap<>();
  private double unattributedByteRate;
  private double commandRate;
  private long sampledCommandCount;
  private double maxUnlistedKeyRate;
  private double maxUnlistedTagRate;

  public ShardTraffic(List<NodeSnapshot> nodes, PatternIndex patternIndex) {
    for (NodeSnapshot node : nodes) {
      TrafficStats traffic = node.traffic();
      if (traffic != null) {
        addNode(node, traffic, patternIndex);
      }
    }
  }

  /** Commands per second on the nodes that were sampled. */
  public double getCommandRate() {
    return commandRate;
  }

  public long getSampledCommandCount() {
    return sampledCommandCount;
  }

  /** The number of sampled commands behind a rate of one access per second. */
  double getObservationsPerUnit() {
    if (commandRate == 0) {
      return Double.POSITIVE_INFINITY;
    }
    // The keys of one command are correlated, and count as one observation.
    double accesses =
        patterns.values().stream()
            .mapToDouble(patternAccess -> patternAccess.access.getTotalRate())
            .sum();
    return sampledCommandCount / Math.max(commandRate, accesses);
  }

  /** Busiest first. */
  public List<KeyAccess> getKeys() {
    return keys.values().stream()
        .sorted(Comparator.comparingDouble(key -> -key.access.getTotalRate()))
        .toList();
  }

  public Collection<TagAccess> getTags() {
    return tags.values();
  }

  public Map<String, PatternAccess> getPatterns() {
    return patterns;
  }

  /**
   * Commands per second in the slot of a listed key or tag; infinite where slots are not counted.
   */
  public double getSlotCommandRate(int slot) {
    return commandRateBySlot.getOrDefault(slot, Double.POSITIVE_INFINITY);
  }

  /** Upper bound on the rate of an unlisted key, at 95% confidence. */
  public double getMaxUnlistedKeyRate() {
    return maxUnlistedKeyRate;
  }

  /** Bytes per second returned by large collections that cannot be attributed to one of them. */
  public double getUnattributedByteRate() {
    return unattributedByteRate;
  }

  public double getMaxUnlistedTagRate() {
    return maxUnlistedTagRate;
  }

  /** Lower bound on the bytes per second returned by reads of the pattern's collections. */
  double getCollectionByteRate(String pattern) {
    return collectionByteRateByPattern.getOrDefault(pattern, 0.0);
  }

  /**
   * The replies that a packet capture measured for {@code pattern}, without those of dominant keys.
   */
  ReplyTotals getOrdinaryReplies(String pattern) {
    return repliesByPattern.getOrDefault(pattern, ReplyTotals.ZERO);
  }

  private void addMeasuredReplies(
      TrafficStats traffic, PacketCaptureStats packets, PatternIndex patternIndex) {
    double totalBytes =
        packets.shapes().stream().mapToDouble(row -> row.totals().replyBytes()).sum();
    for (PacketCaptureStats.ShapeReplies row : packets.shapes()) {
      repliesByPattern.merge(patternIndex.getPattern(row.shape()), row.totals(), ReplyTotals::plus);
    }
    for (TrafficStats.Key key : traffic.keys().keys()) {
      ReplyTotals replies = key.replies();
      if (replies != null && replies.replyBytes() >= DOMINANT_KEY_FRACTION * totalBytes) {
        repliesByPattern.computeIfPresent(
            patternIndex.getPattern(key.key().shape()), (_, totals) -> totals.minus(replies));
      }
    }
  }

  private void addNode(NodeSnapshot node, TrafficStats traffic, PatternIndex patternIndex) {
    SampleRateScaler scaler = SampleRateScaler.of(node, traffic);
    commandRate += scaler.toRate(traffic.commands());
    sampledCommandCount += traffic.commands();
    long maxUnlistedKeyCount = traffic.keys().countFloor();
    long maxUnlistedTagCount = traffic.tags().countFloor();
    maxUnlistedKeyRate += scaler.estimateRate(maxUnlistedKeyCount, 0).getUpperBound();
    maxUnlistedTagRate += scaler.estimateRate(maxUnlistedTagCount, 0).getUpperBound();
    PacketCaptureStats packets = traffic.packets();
    if (packets != null) {
      addMeasuredReplies(traffic, packets, patternIndex);
    }
    var replyEstimator = ReplySizeEstimator.forNode(node, traffic, scaler, patternIndex);
    Optional<ReplySizeEstimator.ReplySource> dominantSource = replyEstimator.findDominantSource();
    if (dominantSource.map(ReplySizeEstimator.ReplySource::key).isEmpty()) {
      unattributedByteRate +=
          Math.max(
              0,
              replyEstimator.estimateLargeCollectionByteRate()
                  - ShardKeyLoad.sumByteRates(node.getServerKeyStats().keys()));
    }
    dominantSource
        .filter(source -> source.key() == null)
        .ifPresent(
            source -> collectionByteRateByPattern.put(source.pattern(), source.bytesPerSecond()));
    addKeys(node, traffic, patternIndex, dominantSource);
    for (TrafficStats.Tag tag : traffic.tags().tags()) {
      tags.merge(
          tag.tag(),
          new TagAccess(
              tag.tag(), tag.slot(), AccessRate.of(scaler, tag.reads(), tag.writes(), tag.error())),
          (tagAccess, other) ->
              new TagAccess(tagAccess.tag, tagAccess.slot, tagAccess.access.plus(other.access)));
    }
    Map<String, long[]> counts = new LinkedHashMap<>();
    for (TrafficStats.Shape shape : traffic.shapes()) {
      long[] sums =
          counts.computeIfAbsent(patternIndex.getPattern(shape.shape()), _ -> new long[4]);
      sums[0] += shape.reads();
      sums[1] += shape.writes();
      sums[2] += shape.tagged();
      sums[3] += shape.error();
    }
    counts.forEach((pattern, sums) ->
        patterns.merge(
            pattern,
            new PatternAccess(
                pattern, AccessRate.of(scaler, sums[0], sums[1], sums[3]), scaler.toRate(sums[2])),
            (patternAccess, other) ->
                new PatternAccess(
                    pattern,
                    patternAccess.access.plus(other.access),
                    patternAccess.taggedRate + other.taggedRate)));
    traffic
        .slots()
        .forEach(slotCount ->
            commandRateBySlot.merge(
                slotCount.slot(), scaler.toRate(slotCount.commands()), Double::sum));
  }

  private void addKeys(
      NodeSnapshot node,
      TrafficStats traffic,
      PatternIndex patternIndex,
      Optional<ReplySizeEstimator.ReplySource> dominantSource) {
    SampleRateScaler scaler = SampleRateScaler.of(node, traffic);
    for (TrafficStats.Key key : traffic.keys().keys()) {
      KeyDetail detail = key.detail();
      double fullReadByteRate = scaler.toRate(key.computeReplyBytes());
      double partialReadByteRate =
          dominantSource
              .filter(source -> key.key().equals(source.key()))
              .map(ReplySizeEstimator.ReplySource::bytesPerSecond)
              .orElse(0.0);
      List<KeyLoad> measuredLoads = node.getServerKeyStats().findLoads(key.key());
      double writtenByteRate =
          Math.max(
              scaler.toRate(key.requestBytes()), ShardKeyLoad.sumRequestByteRates(measuredLoads));
      double measuredReadByteRate = ShardKeyLoad.sumByteRates(measuredLoads) - writtenByteRate;
      // COMMANDLOG omits smaller replies, so a much larger inference still stands.
      if (measuredReadByteRate > partialReadByteRate / 2) {
        partialReadByteRate = measuredReadByteRate;
      }
      var access =
          new KeyAccess(
              key.key(),
              patternIndex.getPattern(key.key().shape()),
              AccessRate.of(scaler, key.reads(), key.writes(), key.error()),
              Math.max(fullReadByteRate, partialReadByteRate),
              writtenByteRate,
              partialReadByteRate > fullReadByteRate && key.wholeReads() < key.reads(),
              detail,
              node.isPrimary()
                  ? Map.of()
                  : Map.of(node.getAddress(), scaler.toRate(key.getAccessCount())));
      keys.merge(List.of(key.key().database(), key.key().name()), access, KeyAccess::plus);
    }
  }
}
