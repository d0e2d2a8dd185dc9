package dev.skewscope.model.snapshot;

import java.util.List;

/**
 * A uniform sample of a node's keys, those with the lowest hashes, without their names.
 *
 * @param hashNames the name of each of an entry's placement hashes
 */
public record KeySample(List<String> hashNames, List<Entry> entries) {
  /**
   * One key.
   *
   * @param weight the number of the node's keys that it represents
   * @param shape an index into the node's shapes
   * @param tag an index into the node's tags, or -1 if it has none of those
   * @param listed whether it is among the node's largest keys too
   * @param hashes its placement hashes, packed with too few bits to reveal its name
   */
  public record Entry(
      double weight, long bytes, int shape, int tag, boolean listed, String hashes) {}
}
