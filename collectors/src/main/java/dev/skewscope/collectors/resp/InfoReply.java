package dev.skewscope.collectors.resp;

import dev.skewscope.model.redis.FreeMemory;
import dev.skewscope.model.redis.ServerVersion;
import dev.skewscope.model.text.KeyEscaping;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A reply of INFO. A field that is missing, or is no number, reads as empty or 0, so check {@link
 * #isInteger} before a value is stored or reported.
 */
public record InfoReply(Map<String, String> fields, boolean hasKeyspaceSection) {
  public static final InfoReply EMPTY = new InfoReply(Map.of());

  private static final Pattern DATABASE_FIELD_PATTERN = Pattern.compile("db\\d{1,9}");
  private static final Pattern REPLICA_FIELD_PATTERN = Pattern.compile("(slave|replica)\\d+");
  private static final Pattern INTEGER_PATTERN = Pattern.compile("-?\\d{1,18}");
  private static final Pattern DECIMAL_PATTERN = Pattern.compile("-?\\d{1,18}(\\.\\d{1,18})?");

  public InfoReply(Map<String, String> fields) {
    this(fields, false);
  }

  /** Reads the default sections, or one {@code section}: Redis 6.2 accepts at most one. */
  public static InfoReply read(Connection connection, String... section) {
    return parse(connection.call(AllowedCommand.INFO, section).asString());
  }

  public static InfoReply parse(String text) {
    Map<String, String> fields = new LinkedHashMap<>();
    for (String line : text.lines().toList()) {
      int colonIndex = line.indexOf(':');
      if (colonIndex > 0 && !line.startsWith("#")) {
        fields.put(
            KeyEscaping.toPrintable(line.substring(0, colonIndex)),
            KeyEscaping.toPrintable(line.substring(colonIndex + 1)));
      }
    }
    return new InfoReply(fields, text.contains("# Keyspace"));
  }

  public boolean hasField(String name) {
    return fields.containsKey(name);
  }

  public String getString(String name) {
    return fields.getOrDefault(name, "");
  }

  public boolean isInteger(String name) {
    return INTEGER_PATTERN.matcher(getString(name)).matches();
  }

  public long getLong(String name) {
    return isInteger(name) ? Long.parseLong(getString(name)) : 0;
  }

  public @Nullable Long findLong(String name) {
    return isInteger(name) ? Long.valueOf(getString(name)) : null;
  }

  public FreeMemory getFreeMemory() {
    return new FreeMemory(this::findLong);
  }

  public double getDouble(String name) {
    return DECIMAL_PATTERN.matcher(getString(name)).matches()
        ? Double.parseDouble(getString(name))
        : 0;
  }

  /** The parts of a field such as {@code db0:keys=5,expires=0}. */
  public InfoReply getSubfields(String name) {
    return parsePairs(getString(name), ",");
  }

  /** Valkey and Kvrocks also report a {@code redis_version}, which is not their own. */
  public ServerVersion getVersion() {
    String product = isKvrocks() ? "kvrocks" : hasField("valkey_version") ? "valkey" : "redis";
    return new ServerVersion(product, getString(product + "_version"));
  }

  /** The rows of INFO replication that describe the connected replicas. */
  public List<InfoReply> getReplicaRows() {
    return fields.keySet().stream()
        .filter(name -> REPLICA_FIELD_PATTERN.matcher(name).matches())
        .map(this::getSubfields)
        .toList();
  }

  public boolean isKvrocks() {
    return hasField("kvrocks_version");
  }

  /** Whether the {@code dbN} rows are current. Kvrocks updates them only on {@code DBSIZE scan}. */
  public boolean hasKeyCounts() {
    List<String> rows =
        fields.keySet().stream()
            .filter(name -> DATABASE_FIELD_PATTERN.matcher(name).matches())
            .toList();
    return !isKvrocks()
        && (rows.isEmpty()
            ? hasKeyspaceSection
            : rows.stream().allMatch(name -> getSubfields(name).isInteger("keys")));
  }

  /**
   * Whether {@link #getCpuSeconds} is usable over a short interval. Kvrocks counts whole seconds.
   */
  public boolean hasCpuTime() {
    return !isKvrocks() && hasField("used_cpu_user") && hasField("used_cpu_sys");
  }

  public boolean hasLfuPolicy() {
    return getString("maxmemory_policy").endsWith("lfu");
  }

  public boolean isReplica() {
    return getString("role").equals("slave") || getString("role").equals("replica");
  }

  /** Throws while the server is loading, since INFO then understates its memory and keys. */
  public void requireLoaded() {
    if (getLong("loading") == 1) {
      throw ServerException.of(AllowedCommand.INFO, "LOADING");
    }
  }

  /** CPU time of the main thread, or of the whole process if the server does not report that. */
  public double getCpuSeconds() {
    String suffix = hasField("used_cpu_user_main_thread") ? "_main_thread" : "";
    return getDouble("used_cpu_user" + suffix) + getDouble("used_cpu_sys" + suffix);
  }

  public static InfoReply parsePairs(String text, String separator) {
    Map<String, String> parts = new LinkedHashMap<>();
    for (String part : text.split(separator)) {
      int equalsIndex = part.indexOf('=');
      if (equalsIndex > 0) {
        parts.putIfAbsent(part.substring(0, equalsIndex), part.substring(equalsIndex + 1));
      }
    }
    return new InfoReply(parts);
  }
}
