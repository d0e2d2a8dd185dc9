package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.aggregate.sampling.StratifiedSampleDesign;
import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.RespValue;
import dev.skewscope.model.redis.HashSlots;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;

/** Reads what the scan needs to choose its cursor ranges. Keys read here are not aggregated. */
final class ScanPreflight {
  private static final int PROBE_KEYS = 64;

  /** Above any server's default. Only bounds the search if INFO is refused. */
  private static final int MAX_PROBED_DATABASES = 256;

  private ScanPreflight() {}

  /** The key count of each database that has keys. */
  static SortedMap<Integer, Long> readDatabaseSizes(RequestPipeline pipeline, InfoReply info) {
    SortedMap<Integer, Long> keyCounts = new TreeMap<>();
    info.fields().keySet().stream()
        .filter(name -> name.matches("db\\d{1,9}"))
        .forEach(name ->
            keyCounts.put(
                Integer.valueOf(name.substring(2)), info.getSubfields(name).getLong("keys")));
    for (int index = 0; info.fields().isEmpty() && index < MAX_PROBED_DATABASES; index++) {
      if (!pipeline.trySelectDatabase(index)) {
        break;
      }
      RespValue size = pipeline.call(AllowedCommand.DBSIZE);
      keyCounts.put(index, size.isError() ? 1 : size.asLong());
    }
    keyCounts.values().removeIf(count -> count == 0);
    // A proxy's INFO may have no keyspace section.
    keyCounts.putIfAbsent(0, 0L);
    return keyCounts;
  }

  /** From the first and the last page of the selected database. */
  static CursorOrder detectCursorOrder(RequestPipeline pipeline, long databaseKeys) {
    ScanRequest probe = new ScanRequest(new KeyBuffer(), _ -> {});
    probe.add(CursorRange.ofEntireDatabase(), PROBE_KEYS);
    pipeline.send(probe);
    pipeline.drain();
    ScanRequest.RangeScan first = probe.scans.getFirst();
    if (first.nextCursor == 0 || first.dropped) {
      return CursorOrder.UNKNOWN;
    }
    List<Integer> slots =
        IntStream.range(0, first.toIndex).mapToObj(probe.keyBuffer::getSlot).toList();
    CursorOrder order =
        CursorOrder.of(pipeline.getCapabilities(), databaseKeys, slots, first.nextCursor);
    return order != CursorOrder.UNKNOWN && matchesTailPage(pipeline, order, databaseKeys)
        ? order
        : CursorOrder.UNKNOWN;
  }

  private static boolean matchesTailPage(
      RequestPipeline pipeline, CursorOrder order, long databaseKeys) {
    long position = order.getTailPosition(databaseKeys, PROBE_KEYS);
    // In hash order, COUNT must exceed the remaining keys for one call to reach the end.
    int count = order == CursorOrder.HASH ? 4 * PROBE_KEYS : PROBE_KEYS;
    RespValue keyBuffer =
        pipeline.call(
            AllowedCommand.SCAN,
            Long.toUnsignedString(order.positionToCursor(position)),
            "COUNT",
            Integer.toString(count));
    if (keyBuffer.isError() || !keyBuffer.get(0).asString().matches("\\d{1,18}")) {
      return false;
    }
    List<Integer> slots =
        keyBuffer.get(1).asList().stream()
            .map(RespValue::asBytes)
            .map(name -> HashSlots.of(name, 0, name.length))
            .toList();
    return order.isTailPage(
        databaseKeys, position, slots, Long.parseLong(keyBuffer.get(0).asString()));
  }

  /** The sizes of the selected database's first keys. */
  static SummaryStatistics readPilotSample(
      ThrottledExecutor executor, KeyInspectionPolicy policy, Random random) {
    SummaryStatistics sizes = new SummaryStatistics();
    int keyCount = StratifiedSampleDesign.PILOT_KEYS;
    StratifiedSampleDesign pilotDesign = new StratifiedSampleDesign(keyCount, keyCount, 0, random);
    executor.execute(
        new DatabaseScan(
            CursorRangePartitioner.sampleByHash(pilotDesign, keyCount),
            1,
            random,
            keyBuffer -> new MemoryUsageRequest(keyBuffer, policy.getUsageCommand(), false),
            request ->
                Arrays.stream(request.bytes).filter(bytes -> bytes >= 0).forEach(sizes::addValue)));
    return sizes;
  }
}
