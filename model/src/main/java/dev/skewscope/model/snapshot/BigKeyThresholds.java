package dev.skewscope.model.snapshot;

/**
 * The sizes and element counts from which a key is big, and critical. All are inclusive. A string
 * is measured by its length, because the allocator rounds it up by as much as 25%.
 *
 * @param minSeverity of a big key below the critical thresholds
 */
public record BigKeyThresholds(
    long stringBytes,
    long collectionBytes,
    long elements,
    long criticalBytes,
    long criticalElements,
    Severity minSeverity) {
  /** A threshold that no key reaches. */
  public static final long UNLIMITED = Long.MAX_VALUE;

  public static final BigKeyThresholds DEFAULT =
      new BigKeyThresholds(1 << 20, 10 << 20, 50_000, 100 << 20, 1_000_000, Severity.WARNING);

  public static final BigKeyThresholds DISABLED =
      new BigKeyThresholds(UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED, Severity.WARNING);

  public boolean isBig(KeyDetail key) {
    return key.estimateReplyBytes() >= getMinBytes(key.type()) || key.countElements() >= elements;
  }

  /** Returns the severity that {@code key} has if it is big. */
  public Severity getSeverity(KeyDetail key) {
    return key.estimateReplyBytes() >= criticalBytes || key.countElements() >= criticalElements
        ? Severity.CRITICAL
        : minSeverity;
  }

  /** The size from which a key of {@code type} is big. */
  public long getMinBytes(String type) {
    return type.equals("string") ? stringBytes : collectionBytes;
  }

  /** The size below which no type is big by its size. */
  public long findMinBytes() {
    return Math.min(stringBytes, collectionBytes);
  }

  /** Whether every key that is big under {@code other} is big under these thresholds too. */
  public boolean includes(BigKeyThresholds other) {
    return stringBytes <= other.stringBytes
        && collectionBytes <= other.collectionBytes
        && elements <= other.elements;
  }

  /** The lower value of each threshold. */
  public BigKeyThresholds min(BigKeyThresholds other) {
    return new BigKeyThresholds(
        Math.min(stringBytes, other.stringBytes),
        Math.min(collectionBytes, other.collectionBytes),
        Math.min(elements, other.elements),
        Math.min(criticalBytes, other.criticalBytes),
        Math.min(criticalElements, other.criticalElements),
        minSeverity);
  }

  /** The same thresholds, with {@code severity} for every big key. */
  public BigKeyThresholds withSeverity(Severity severity) {
    return new BigKeyThresholds(
        stringBytes, collectionBytes, elements, UNLIMITED, UNLIMITED, severity);
  }
}
