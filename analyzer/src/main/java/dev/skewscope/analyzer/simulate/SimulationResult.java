package dev.skewscope.analyzer.simulate;

import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.Labelled;
import dev.skewscope.model.text.UnitFormat;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The same keys under several placements. Byte values are null if no key size was measured.
 *
 * @param answer the main result, in a sentence or two
 * @param scenarios the first is the current deployment
 * @param clusterFit null if it is a cluster already, or no scenario is one
 * @param notes the assumptions and limitations of the results, as sentences
 */
public record SimulationResult(
    Instant observedAt,
    long keys,
    @Nullable Long bytes,
    int sampledKeys,
    String answer,
    List<Scenario> scenarios,
    @Nullable ClusterCompatibility clusterFit,
    List<String> notes) {
  /**
   * The data behind a scenario's values, apart from the big keys and tags that are placed by name.
   */
  public enum Basis implements Labelled {
    /** The scan's own totals by node or slot. */
    COUNTED,
    /** The sampled keys' own hashes. */
    SAMPLE,
    /**
     * The sampled keys' sizes, with a uniform random hash in place of one that the sample lacks.
     */
    EVEN_HASH
  }

  /**
   * One placement.
   *
   * @param name such as {@code ketama, 5 nodes}
   * @param keySkew the highest ratio of a node's keys to its even share; likewise {@code byteSkew}
   * @param movedKeys the fraction of all keys that change node; likewise {@code movedBytes}
   * @param resize null unless both the scheme and the number of nodes change
   * @param limit the key or tag that dominates the most loaded node
   */
  public record Scenario(
      String name,
      Basis basis,
      IntervalEstimate keySkew,
      @Nullable IntervalEstimate byteSkew,
      IntervalEstimate movedKeys,
      @Nullable IntervalEstimate movedBytes,
      @Nullable Resize resize,
      @Nullable DominantItem limit,
      List<SimulatedNodeLoad> nodes) {
    /** By bytes if key sizes were measured, otherwise by keys. */
    public IntervalEstimate selectSkew() {
      return byteSkew == null ? keySkew : byteSkew;
    }

    /** By bytes if key sizes were measured, otherwise by keys. */
    public IntervalEstimate selectMovedFraction() {
      return movedBytes == null ? movedKeys : movedBytes;
    }
  }

  /** What would move if the keys were already under that scheme, on {@code fromNodes} nodes. */
  public record Resize(
      int fromNodes, IntervalEstimate movedKeys, @Nullable IntervalEstimate movedBytes) {}

  /** {@code evenShare} is the node's fraction of the total weight. */
  public record SimulatedNodeLoad(
      String node,
      boolean added,
      double evenShare,
      IntervalEstimate keys,
      @Nullable IntervalEstimate bytes) {}

  /** {@code shareOfNode} is the ratio of {@code bytes} to a node's even share. */
  public record DominantItem(boolean tag, String name, long bytes, double shareOfNode) {
    /** {@code 40 MiB in the hash tag {tenant42}}. */
    public String formatDescription() {
      String shortName = KeyEscaping.abbreviate(name, 80);
      return UnitFormat.formatBytes(bytes)
          + (tag ? " in the hash tag {" + shortName + "}" : " in the key " + shortName);
    }
  }

  /**
   * The application behaviour that Redis Cluster rejects.
   *
   * @param commands how many were observed; 0 if traffic was not sampled
   * @param crossSlot commands and transactions whose keys are in several slots, most frequent first
   * @param otherDatabases databases other than 0 that have keys or received commands
   */
  public record ClusterCompatibility(
      long commands, List<TrafficStats.CrossSlot> crossSlot, List<DatabaseUse> otherDatabases) {}

  public record DatabaseUse(int index, long keys, long commands) {}
}
