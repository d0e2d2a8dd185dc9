package dev.skewscope.analyzer.rules.budget;

import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.redact.RedactedNameResolver;
import dev.skewscope.analyzer.rules.DataKind;
import dev.skewscope.analyzer.rules.QuantityParser;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.model.pattern.Glob;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.Labelled;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A user-defined limit. It passes only if the snapshot proves that it is met.
 *
 * @param keys null for all keys
 */
public record Budget(
    String name, LimitType limit, double max, @Nullable Glob keys, Severity severity) {
  /** What a budget can limit. */
  public enum LimitType implements Labelled {
    MAX_KEY_SIZE(Unit.BYTES, SubjectKind.KEY, "the size of each matching key"),
    MAX_KEY_ELEMENTS(Unit.NUMBER, SubjectKind.KEY, "the element count of each matching key"),
    MAX_TOTAL_SIZE(Unit.BYTES, SubjectKind.PATTERN, "the total size of the matching keys"),
    MAX_KEYS(Unit.NUMBER, SubjectKind.PATTERN, "the number of matching keys"),
    MAX_MEMORY_SKEW(Unit.SHARE, SubjectKind.NODE, "a primary's excess in memory over its peers"),
    MAX_KEY_COUNT_SKEW(Unit.SHARE, SubjectKind.NODE, "a primary's excess in keys over its peers"),
    MAX_TRAFFIC_SKEW(Unit.SHARE, SubjectKind.NODE, "a shard's excess in commands over its peers"),
    MAX_MEMORY_USE(Unit.SHARE, SubjectKind.NODE, "a primary's memory as a share of maxmemory");

    private final Unit unit;
    private final SubjectKind subjectKind;
    private final String description;

    LimitType(Unit unit, SubjectKind subjectKind, String description) {
      this.unit = unit;
      this.subjectKind = subjectKind;
      this.description = description;
    }

    public Unit getUnit() {
      return unit;
    }

    public String getDescription() {
      return description;
    }

    public boolean appliesToEachKey() {
      return subjectKind == SubjectKind.KEY;
    }

    public boolean acceptsKeyPattern() {
      return subjectKind != SubjectKind.NODE;
    }
  }

  /** Its rule id, in reports and in the rest of the policy. */
  public String getId() {
    return "budget:" + name;
  }

  public Rule createRule(RedactedNameResolver nameResolver) {
    return limit.acceptsKeyPattern()
        ? new KeyBudgetRule(this, nameResolver)
        : new NodeBudgetRule(this);
  }

  RuleDescriptor createDescriptor(Set<DataKind> requiredData) {
    return new RuleDescriptor(
        getId(), limit.subjectKind, requiredData, limit.description, "", List.of());
  }

  /** Formats {@code value} in this budget's unit. */
  String formatValue(double value) {
    return switch (limit.unit) {
      case BYTES -> UnitFormat.formatBytes(value);
      case SHARE -> UnitFormat.formatPercent(value);
      default -> UnitFormat.formatCount(value, limit == LimitType.MAX_KEYS ? "key" : "element");
    };
  }

  /** Formats the limit exactly, so that 1MB in the policy is not shown as 977 KiB. */
  String formatLimit() {
    return limit.unit == Unit.NUMBER ? formatValue(max) : QuantityParser.format(limit.unit, max);
  }
}
