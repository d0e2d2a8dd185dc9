package dev.skewscope.analyzer.attribution;

import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.model.snapshot.NamedKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One shard's load, with each byte or command counted once. Add the patterns first; then buffers,
 * keys and hash tags, in that order, each of which is subtracted from whatever contains it. The
 * remainder is unexplained.
 */
final class LoadBreakdown {
  /**
   * Placeholder pattern for keys that were counted but not scanned. No real pattern has a control
   * character.
   */
  static final String UNKNOWN_PATTERN = "\0";

  record Entry(CauseId causeId, WeightedLoad load) {}

  /** A pattern's total load, and the part of it on keys with a hash tag. */
  record PatternLoad(WeightedLoad total, WeightedLoad tagged) {}

  final ShardModel shard;
  final double total;
  final List<Entry> entries = new ArrayList<>();
  final Map<CauseId, Double> overhead = new LinkedHashMap<>();
  final Map<CauseId, CauseDetail> details = new LinkedHashMap<>();
  final Map<String, PatternLoad> patterns = new LinkedHashMap<>();

  /** The load of the hash tag entries that is still included in {@code patterns}. */
  double hashTagLoad;

  /** Load that belongs to no key but grows with the units: hash tables, or MULTI and EXEC. */
  double proportionalOverhead;

  /** Independent observations per unit; below 1 for a sample of keys. */
  double observationsPerUnit = 1;

  private final Map<String, WeightedLoad> keyLoadByTag = new HashMap<>();
  private double remainingLoad;

  LoadBreakdown(ShardModel shard, double total) {
    this.shard = shard;
    this.total = total;
    remainingLoad = total;
  }

  /** The part of the total that remains for the patterns. */
  double getRemainingLoad() {
    return remainingLoad;
  }

  /** The part of the total that neither a cause nor a pattern accounts for. */
  double getUnassignedLoad() {
    double patternLoad = patterns.values().stream().mapToDouble(load -> load.total.value()).sum();
    return Math.max(0, remainingLoad - Math.max(0, patternLoad - hashTagLoad));
  }

  void addPattern(String pattern, WeightedLoad total, WeightedLoad taggedLoad) {
    patterns.merge(
        pattern,
        new PatternLoad(total, taggedLoad),
        (first, second) ->
            new PatternLoad(first.total.plus(second.total), first.tagged.plus(second.tagged)));
  }

  void addOverhead(CauseId causeId, double value) {
    if (value > 0) {
      overhead.merge(causeId, deduct(new WeightedLoad(value, 0)).value(), Double::sum);
    }
  }

  /** Adds a cause that is not part of any pattern. */
  void addEntry(CauseId causeId, WeightedLoad load) {
    entries.add(new Entry(causeId, deduct(load)));
  }

  /** {@code alreadyCounted} is the load that the key's pattern and hash tag include for it. */
  void addKey(
      CauseId causeId,
      NamedKey key,
      String pattern,
      WeightedLoad load,
      WeightedLoad alreadyCounted) {
    addEntry(causeId, load);
    WeightedLoad taggedLoad = key.tag() == null ? WeightedLoad.ZERO : alreadyCounted;
    patterns.computeIfPresent(
        pattern,
        (_, patternLoad) ->
            new PatternLoad(
                patternLoad.total.minus(alreadyCounted), patternLoad.tagged.minus(taggedLoad)));
    if (key.tag() != null) {
      keyLoadByTag.merge(key.tag(), alreadyCounted, WeightedLoad::plus);
    }
  }

  /**
   * Adds a hash tag's load minus its separately listed keys, capped at {@code maxLoad}, if that is
   * at least {@code minLoad}.
   */
  void addHashTag(String tag, int slot, WeightedLoad tagLoad, double minLoad, double maxLoad) {
    WeightedLoad netLoad = tagLoad.minus(keyLoadByTag.getOrDefault(tag, WeightedLoad.ZERO));
    if (netLoad.value() > 0 && Math.min(netLoad.value(), maxLoad) >= minLoad) {
      addEntry(CauseId.ofHashTag(tag, slot), netLoad.capAt(maxLoad));
      hashTagLoad += netLoad.value();
    }
  }

  private WeightedLoad deduct(WeightedLoad load) {
    WeightedLoad deductedLoad = load.capAt(remainingLoad);
    remainingLoad -= deductedLoad.value();
    return deductedLoad;
  }
}
