package dev.skewscope.analyzer.attribution;

import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.model.snapshot.NamedKey;
import org.jspecify.annotations.Nullable;

/**
 * Identifies a cause of excess load: a key, hash tag, pattern, buffer, command, script, channel or
 * overhead.
 *
 * @param subject null if the sources show that the cause exists but not its name
 * @param rule the id of the rule that reports details about it
 * @param slot its hash slot, if it is confined to one
 * @param overhead set for the kind OVERHEAD only
 */
public record CauseId(
    Cause.Kind kind,
    @Nullable String subject,
    @Nullable String rule,
    @Nullable Integer slot,
    int database,
    @Nullable OverheadKind overhead) {
  CauseId(
      Cause.Kind kind,
      @Nullable String subject,
      @Nullable String rule,
      @Nullable Integer slot,
      int database) {
    this(kind, subject, rule, slot, database, null);
  }

  static final CauseId EXPIRED_KEYS = of(Cause.Kind.EXPIRED_KEYS, null, null);
  static final CauseId SLOT_COUNT = of(Cause.Kind.SLOT_COUNT, null, "slot-imbalance");
  static final CauseId UNEXPLAINED = of(Cause.Kind.UNEXPLAINED, null, null);

  static CauseId of(Cause.Kind kind, @Nullable String subject, @Nullable String rule) {
    return new CauseId(kind, subject, rule, null, 0);
  }

  static CauseId ofOverhead(OverheadKind overhead) {
    String rule = overhead == OverheadKind.CONNECTION_SETUP ? "connection-churn" : null;
    return new CauseId(Cause.Kind.OVERHEAD, overhead.getSubject(), rule, null, 0, overhead);
  }

  static CauseId ofKey(Cause.Kind kind, NamedKey key) {
    return new CauseId(kind, key.name(), kind.getLabel(), key.slot(), key.database());
  }

  static CauseId ofHashTag(@Nullable String tag, int slot) {
    return new CauseId(Cause.Kind.HASH_TAG, tag, "hash-tag-concentration", slot, 0);
  }
}
