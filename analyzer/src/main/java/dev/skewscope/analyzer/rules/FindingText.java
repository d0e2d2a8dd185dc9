package dev.skewscope.analyzer.rules;

import dev.skewscope.analyzer.attribution.ShardTraffic.AccessRate;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.ClientShare;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import java.util.List;

/** Formats names and values for the text of findings. */
public final class FindingText {
  private static final int MAX_NAME_LENGTH = 80;
  private static final int MAX_LISTED_ITEMS = 4;

  private FindingText() {}

  public static String formatName(String name) {
    return KeyEscaping.formatName(name, MAX_NAME_LENGTH);
  }

  public static String formatKey(String name, int database) {
    return formatName(name) + (database == 0 ? "" : " in database " + database);
  }

  public static String formatHashTag(String tag) {
    return "{" + formatName(tag) + "}";
  }

  /** {@code a, b and c}, or the first few and how many more. */
  public static String formatList(List<String> items) {
    if (items.size() > MAX_LISTED_ITEMS) {
      int listedCount = MAX_LISTED_ITEMS - 1;
      return String.join(", ", items.subList(0, listedCount))
          + " and "
          + (items.size() - listedCount)
          + " more";
    }
    int lastIndex = items.size() - 1;
    return lastIndex < 1
        ? String.join("", items)
        : String.join(", ", items.subList(0, lastIndex)) + " and " + items.get(lastIndex);
  }

  /** A rate below 0.75 per second is written as an interval. */
  public static String formatRate(double perSecond, String noun) {
    return perSecond >= 0.75 || perSecond == 0
        ? UnitFormat.formatCount(perSecond, noun) + "/s"
        : "1 " + noun + " every " + UnitFormat.formatSeconds(1 / perSecond);
  }

  /** States the source of a rate, with its 95% confidence interval. */
  public static String formatSampleEvidence(AccessRate access) {
    if (access.getSamplingError() == 0) {
      return "The capture has " + UnitFormat.formatCount(access.count()) + " accesses.";
    }
    return "MONITOR sampled "
        + UnitFormat.formatCount(access.count())
        + " accesses. Scaled to INFO's command count, that is "
        + (access.total().getTotalError() > access.getTotalRate() / 2
            ? "roughly "
                + UnitFormat.formatCount(access.getTotalRate())
                + "/s (at most "
                + UnitFormat.formatCount(access.getTotalRate() + access.total().getTotalError())
                + ", at 95% confidence)."
            : UnitFormat.formatCount(access.getTotalRate())
                + " ± "
                + UnitFormat.formatCount(access.total().getTotalError())
                + "/s (95% confidence interval).");
  }

  public static String formatReadWriteRatio(AccessRate access) {
    if (access.reads() == 0 || access.writes() == 0) {
      return access.reads() == 0 ? "All accesses are writes." : "All accesses are reads.";
    }
    return access.reads() >= access.writes()
        ? UnitFormat.formatPercent(access.reads() / access.getTotalRate())
            + " of the accesses are reads."
        : UnitFormat.formatPercent(access.writes() / access.getTotalRate())
            + " of the accesses are writes.";
  }

  public static String formatClient(ClientBufferStats.Buffer buffer) {
    return formatClient(buffer.address(), buffer.name());
  }

  public static String formatClient(String address, String name) {
    return address + (name.isEmpty() ? "" : " (" + formatName(name) + ")");
  }

  /** {@code 10.0.0.7 (orders-api) with 90% and 10.0.0.8 with 10%}. */
  public static String formatClients(List<ClientShare> clients) {
    return formatList(
        clients.stream()
            .map(client ->
                formatClient(
                        client.host()
                            + (client.hostCount() > 1
                                ? " and "
                                    + UnitFormat.formatCount(client.hostCount() - 1, "more host")
                                : ""),
                        client.name())
                    + (clients.size() > 1
                        ? " with " + UnitFormat.formatNonzeroPercent(client.share())
                        : ""))
            .toList());
  }

  /** {@code 84.7 MiB of 100 MiB (85%)}, or only {@code usedBytes} if {@code maxMemory} is 0. */
  public static String formatMemoryUse(double usedBytes, long maxMemory) {
    return UnitFormat.formatBytes(usedBytes)
        + (maxMemory == 0
            ? ""
            : " of %s (%s)"
                .formatted(
                    UnitFormat.formatBytes((double) maxMemory),
                    UnitFormat.formatPercent(usedBytes / maxMemory)));
  }
}
