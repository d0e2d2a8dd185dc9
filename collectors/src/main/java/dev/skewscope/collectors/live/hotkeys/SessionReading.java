package dev.skewscope.collectors.live.hotkeys;

import dev.skewscope.collectors.resp.RespValue;
import dev.skewscope.model.text.KeyEscaping;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One reply to Redis's HOTKEYS GET. Values are totals since the session began; those by key are of
 * its sample.
 *
 * @param startMillis the server's time at HOTKEYS START, which identifies the session
 * @param coversAllSlots false if the session was started with SLOTS
 * @param totalMicros the execution time of all commands that have keys
 * @param byteScale the ratio of all bytes to those in the sample
 * @param microsByKey null unless the session tracks CPU
 * @param bytesByKey null unless the session tracks NET
 */
record SessionReading(
    long startMillis,
    long durationMillis,
    boolean coversAllSlots,
    long totalMicros,
    double sampleRatio,
    double byteScale,
    @Nullable Map<String, Double> microsByKey,
    @Nullable Map<String, Double> bytesByKey) {

  /** Empty if the server has no session. */
  static Optional<SessionReading> parse(RespValue reply) {
    if (reply.isNil()) {
      return Optional.empty();
    }
    Map<String, RespValue> fields = reply.get(0).asMap();
    boolean coversAllSlots = !fields.containsKey("all-commands-selected-slots-us");
    long selectedBytes =
        getLong(
            fields,
            coversAllSlots
                ? "net-bytes-all-commands-all-slots"
                : "net-bytes-all-commands-selected-slots");
    long listedBytes = getLong(fields, "total-net-bytes");
    double sampleRatio = Math.max(1, getLong(fields, "sample-ratio"));
    double byteScale = listedBytes > 0 ? (double) selectedBytes / listedBytes : sampleRatio;
    return Optional.of(
        new SessionReading(
            getLong(fields, "collection-start-time-unix-ms"),
            getLong(fields, "collection-duration-ms"),
            coversAllSlots,
            getLong(fields, "all-commands-all-slots-us"),
            sampleRatio,
            byteScale,
            parseTopList(fields.get("by-cpu-time-us")),
            parseTopList(fields.get("by-net-bytes"))));
  }

  /** Releases up to 8.12 report the sample as it is. Redis's development branch scales it up. */
  double getTimeScale() {
    return byteScale < Math.sqrt(sampleRatio) ? 1 : sampleRatio;
  }

  private static long getLong(Map<String, RespValue> fields, String name) {
    RespValue value = fields.get(name);
    return value == null ? 0 : value.asLong();
  }

  private static @Nullable Map<String, Double> parseTopList(@Nullable RespValue list) {
    if (list == null) {
      return null;
    }
    Map<String, Double> values = new LinkedHashMap<>();
    for (int index = 0; index < list.asList().size(); index += 2) {
      values.put(
          KeyEscaping.escape(list.get(index).asBytes()), (double) list.get(index + 1).asLong());
    }
    return values;
  }
}
