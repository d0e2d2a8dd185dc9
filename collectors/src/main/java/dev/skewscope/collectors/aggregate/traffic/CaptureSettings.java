package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.model.snapshot.MonitorCaptureStats;
import dev.skewscope.model.text.KeyEscaping;
import java.util.List;

/**
 * How the nodes of a MONITOR log or a packet capture are aggregated.
 *
 * @param delimiter what ends a key's prefix, in {@link KeyEscaping} form and not empty
 * @param rowLimit how many rows the user asked to see; with 0, only the names that {@link
 *     KeyDisclosurePolicy} allows are listed
 */
public record CaptureSettings(String delimiter, int rowLimit, List<String> userPatterns) {
  public static final int MAX_NODES = 1024;

  private static final int MIN_LISTED = 50;

  int getListLimit() {
    return rowLimit == 0 ? 0 : Math.max(MIN_LISTED, rowLimit);
  }

  /** The number of nodes is not known in advance, so later ones get smaller tables. */
  static int getKeyCapacity(int nodeIndex) {
    return nodeIndex < 4 ? MonitorCaptureStats.MAX_EXACT_KEYS : nodeIndex < 32 ? 8192 : 2048;
  }
}
