package dev.skewscope.collectors.live.hotkeys;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.RespValue;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.model.redis.KeyId;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.KeyLoad;
import dev.skewscope.model.snapshot.ServerKeyStats;
import dev.skewscope.model.snapshot.SourceInfo;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Averages Valkey's HOTKEYS GET over the observation. Each reply has the rates of the last complete
 * window, from a Space-Saving summary of a sample of the accesses.
 */
final class ValkeyTopKeysReader implements KeyLoadReader {
  /** Fewer sampled accesses give a rate with a 95% error of over 40%. */
  private static final double MIN_SAMPLED_ACCESSES = 25;

  private final Map<KeyId, Double> rateSums = new LinkedHashMap<>();
  private @Nullable Settings settings;
  private double errorSum;
  private int windowCount;
  private long lastReadMicros;

  /** {@code topKeyCount} is -1 if CONFIG GET is refused; the others are then Valkey's defaults. */
  private record Settings(long topKeyCount, long samplingPercentage, long windowSeconds) {}

  boolean isDisabled() {
    return settings != null && settings.topKeyCount == 0;
  }

  @Override
  public void poll(Connection connection, InfoReply info) {
    if (settings == null) {
      settings = readSettings(connection);
    }
    long nowMicros = info.getLong("server_time_usec");
    // A window is counted once, or its sampling error would be understated.
    if (isDisabled()
        || (windowCount > 0 && nowMicros - lastReadMicros < settings.windowSeconds * 1e6)) {
      return;
    }
    lastReadMicros = nowMicros;
    Map<KeyId, Long> rates = new LinkedHashMap<>();
    for (RespValue entry : connection.call(AllowedCommand.HOTKEYS_GET).asList()) {
      Map<String, RespValue> fields = entry.asMap();
      RespValue key = fields.get("key");
      RespValue database = fields.get("db");
      RespValue rate = fields.get("qps");
      if (key != null && database != null && rate != null) {
        rates.put(
            new KeyId(
                Math.clamp(database.asLong(), 0, Integer.MAX_VALUE),
                KeyEscaping.escape(key.asBytes())),
            rate.asLong());
      }
    }
    // qps is the midpoint of a range. In a full summary, the lowest qps bounds half of any range.
    double error =
        rates.isEmpty() || rates.size() < settings.topKeyCount
            ? 0
            : Collections.min(rates.values());
    rates.forEach((key, rate) -> rateSums.merge(key, rate - error, Double::sum));
    errorSum += error;
    windowCount++;
  }

  @Override
  public ServerKeyStats buildStats(CounterDeltas activity) {
    if (settings == null || rateSums.isEmpty()) {
      return ServerKeyStats.EMPTY;
    }
    double minRate =
        MIN_SAMPLED_ACCESSES
            / (settings.samplingPercentage / 100.0 * settings.windowSeconds * windowCount);
    double maxUnlistedRate = minRate;
    List<KeyLoad> loads = new ArrayList<>();
    for (Map.Entry<KeyId, Double> entry : rateSums.entrySet()) {
      double rate = entry.getValue() / windowCount;
      if (rate >= minRate && TrackedKeys.qualifiesByRate(rate, activity)) {
        loads.add(
            new KeyLoad(
                TrackedKeys.createUnresolvedKey(entry.getKey().database(), entry.getKey().name()),
                SourceInfo.Kind.HOTKEYS,
                rate,
                null,
                null,
                null,
                List.of()));
      } else {
        maxUnlistedRate = Math.max(maxUnlistedRate, rate);
      }
    }
    return new ServerKeyStats(loads, maxUnlistedRate + 2 * errorSum / windowCount, null);
  }

  private static Settings readSettings(Connection connection) {
    try {
      long topKeyCount = readSetting(connection, "hotkeys-top-k", -1);
      return new Settings(
          topKeyCount,
          Math.max(1, readSetting(connection, "hotkeys-sampling-percentage", 1)),
          Math.max(1, readSetting(connection, "hotkeys-window-seconds", 1)));
    } catch (ServerException e) {
      if (e.getKind() != ErrorKind.REFUSED) {
        throw e;
      }
      return new Settings(-1, 1, 1);
    }
  }

  private static long readSetting(Connection connection, String name, long defaultValue) {
    RespValue value = connection.call(AllowedCommand.CONFIG_GET, name).asMap().get(name);
    return value != null && value.asString().matches("\\d{1,9}")
        ? Long.parseLong(value.asString())
        : defaultValue;
  }
}
