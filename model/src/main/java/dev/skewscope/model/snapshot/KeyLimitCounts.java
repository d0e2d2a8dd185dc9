package dev.skewscope.model.snapshot;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys of one node that exceed one limit of the policy and are not among its largest keys.
 *
 * @param lengthsKnown false if a key that may have too many elements has no length
 * @param unlisted has no row for a shape whose keys over the limit are all listed
 * @param requiredLengthRefused true if such a key is not an array, whose ARCOUNT is optional in an
 *     ACL; else null
 */
public record KeyLimitCounts(
    Definition limit,
    boolean lengthsKnown,
    List<UnlistedKeys> unlisted,
    @Nullable Boolean requiredLengthRefused) {
  /**
   * Identifies a limit: counts are valid only for a policy that gives an equal definition.
   *
   * @param thresholds for keys that match no override
   */
  public record Definition(BigKeyThresholds thresholds, List<PatternSettings> overrides) {}

  /** An override. {@code settings} is canonical text that is only compared, and has no name. */
  public record PatternSettings(String pattern, String settings) {}

  /** {@code keys} is not scaled in a sampled scan. */
  public record UnlistedKeys(String shape, Severity severity, long keys) {}
}
