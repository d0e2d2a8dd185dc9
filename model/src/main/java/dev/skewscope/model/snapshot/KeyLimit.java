package dev.skewscope.model.snapshot;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * A limit on single keys that a scan applies to every key: the big-key rule, or a budget.
 *
 * @param strictest the lowest thresholds for any name; smaller keys need no name lookup
 * @param thresholdsByName takes a name as {@code KeyEscaping} escapes it; must be thread-safe
 */
public record KeyLimit(
    KeyLimitCounts.Definition definition,
    BigKeyThresholds strictest,
    Function<String, BigKeyThresholds> thresholdsByName) {
  /** The big-key rule under the default policy. */
  public static final KeyLimit DEFAULT = of(BigKeyThresholds.DEFAULT);

  /** A limit with the same thresholds for every name. */
  public static KeyLimit of(BigKeyThresholds thresholds) {
    return new KeyLimit(
        new KeyLimitCounts.Definition(thresholds, List.of()), thresholds, _ -> thresholds);
  }

  public BigKeyThresholds getThresholds(String name) {
    return thresholdsByName.apply(name);
  }

  /**
   * Returns the keys over this limit that {@code scan} does not list. Empty if the scan applied
   * neither this limit nor a stricter one whose keys are all listed.
   */
  public Optional<KeyLimitCounts> findCounts(KeyspaceStats scan) {
    List<KeyLimitCounts> recordedCounts = scan.largestKeys().limitCounts();
    return recordedCounts == null
        ? Optional.empty()
        : recordedCounts.stream()
            .filter(counts -> counts.limit().equals(definition) || listsAllKeys(counts))
            .findFirst();
  }

  private boolean listsAllKeys(KeyLimitCounts counts) {
    return counts.lengthsKnown()
        && counts.unlisted().isEmpty()
        && counts.limit().overrides().isEmpty()
        && counts.limit().thresholds().includes(strictest);
  }
}
