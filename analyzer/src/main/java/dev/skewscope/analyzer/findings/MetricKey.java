package dev.skewscope.analyzer.findings;

import dev.skewscope.model.text.Unit;

/** A metric of a finding, with its unit. Baselines store {@code jsonName}, so it never changes. */
public enum MetricKey {
  BYTES("bytes", Unit.BYTES, "size"),
  KEYS("keys", Unit.NUMBER, "keys"),
  ELEMENTS("elements", Unit.NUMBER, "elements"),
  SLOTS("slots", Unit.NUMBER, "slots"),
  NODES("nodes", Unit.NUMBER, "nodes"),
  FINDINGS("findings", Unit.NUMBER, "findings"),
  ISSUES("troubles", Unit.NUMBER, "issues"),
  FREQUENCY("frequency", Unit.NUMBER, "LFU counter"),
  OPS_PER_SECOND("opsPerSecond", Unit.PER_SECOND, "commands"),
  OPS_PER_SECOND_ERROR("opsPerSecondError", Unit.PER_SECOND, "sampling error"),
  READS_PER_SECOND("readsPerSecond", Unit.PER_SECOND, "reads"),
  WRITES_PER_SECOND("writesPerSecond", Unit.PER_SECOND, "writes"),
  CONNECTIONS_PER_SECOND("connectionsPerSecond", Unit.PER_SECOND, "connections"),
  BYTES_PER_SECOND("bytesPerSecond", Unit.BYTES_PER_SECOND, "throughput"),
  CPU("cpu", Unit.SHARE, "CPU"),
  SHARE("share", Unit.SHARE, "share"),
  SKEW("skew", Unit.SHARE, "excess over peers"),
  RATIO("ratio", Unit.RATIO, "ratio to peers"),
  SECONDS_TO_MAXMEMORY("secondsToMaxmemory", Unit.SECONDS, "time to maxmemory"),
  EXCESS_BYTES("excessBytes", Unit.BYTES, "excess memory"),
  EXCESS_KEYS("excessKeys", Unit.NUMBER, "excess keys"),
  EXCESS_SLOTS("excessSlots", Unit.NUMBER, "excess slots"),
  EXCESS_OPS_PER_SECOND("excessOpsPerSecond", Unit.PER_SECOND, "excess commands"),
  EXCESS_BYTES_PER_SECOND("excessBytesPerSecond", Unit.BYTES_PER_SECOND, "excess throughput"),
  CPU_EXCESS("cpuExcess", Unit.SHARE, "excess CPU"),
  EVICTION_EXCESS("evictionExcess", Unit.PER_SECOND, "excess evictions"),
  EVICTED_EXCESS("evictedExcess", Unit.NUMBER, "excess evictions since startup"),
  MISSING_KEYS("missingKeys", Unit.NUMBER, "missing keys"),
  MISSING_SLOTS("missingSlots", Unit.NUMBER, "missing slots"),
  CRITICAL_KEYS("criticalKeys", Unit.NUMBER, "critical keys"),
  UNLISTED_KEYS("unlistedKeys", Unit.NUMBER, "unlisted keys"),
  MAX_UNLISTED_BYTES("maxUnlistedBytes", Unit.BYTES, "largest unlisted key"),
  ERRORS_PER_SECOND("errorsPerSecond", Unit.PER_SECOND, "errors"),
  REDIRECTS_PER_SECOND("redirectsPerSecond", Unit.PER_SECOND, "redirects"),
  FRAGMENTED_BYTES("fragmentedBytes", Unit.BYTES, "fragmentation"),
  FULL_SYNCS("fullSyncs", Unit.NUMBER, "full syncs"),
  LAG_BYTES("lagBytes", Unit.BYTES, "replication lag"),
  LAG_SECONDS("lagSeconds", Unit.SECONDS, "time since the last acknowledgement"),
  BUDGET_BYTES("budgetBytes", Unit.BYTES, "budget"),
  ALLOWED("allowed", Unit.NUMBER, "budget");

  private final String jsonName;
  private final Unit unit;
  private final String title;

  MetricKey(String jsonName, Unit unit, String title) {
    this.jsonName = jsonName;
    this.unit = unit;
    this.title = title;
  }

  public String getJsonName() {
    return jsonName;
  }

  public Unit getUnit() {
    return unit;
  }

  /** Formats {@code value} with this metric's title and unit: {@code excess memory 47 MiB}. */
  public String formatWithTitle(double value) {
    return title + " " + unit.format(value);
  }
}
