package dev.skewscope.model.snapshot;

import dev.skewscope.model.text.Labelled;
import dev.skewscope.model.text.UnitFormat;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One poll of a node by {@code watch}. Rates are over the second before {@code at}, without
 * skewscope's own commands. A value is null if the server does not report it.
 *
 * @param bytesPerSecond network input and output
 * @param cpuShare the fraction of one core that the main thread used
 */
public record NodeReading(
    Instant at,
    @Nullable Long usedMemory,
    @Nullable Double opsPerSecond,
    @Nullable Double cpuShare,
    @Nullable Double bytesPerSecond,
    @Nullable Double evictionsPerSecond,
    @Nullable Long largestBufferBytes) {

  public enum Metric implements Labelled {
    MEMORY,
    COMMANDS,
    CPU,
    NETWORK,
    EVICTIONS,
    OUTPUT_BUFFER;

    public @Nullable Double findValue(NodeReading reading) {
      Number value =
          switch (this) {
            case MEMORY -> reading.usedMemory;
            case COMMANDS -> reading.opsPerSecond;
            case CPU -> reading.cpuShare;
            case NETWORK -> reading.bytesPerSecond;
            case EVICTIONS -> reading.evictionsPerSecond;
            case OUTPUT_BUFFER -> reading.largestBufferBytes;
          };
      return value == null ? null : value.doubleValue();
    }

    /** Formats {@code value} for a column whose heading names the metric. */
    public String formatValue(double value) {
      return switch (this) {
        case MEMORY, OUTPUT_BUFFER -> UnitFormat.formatBytes(value);
        case COMMANDS, EVICTIONS -> UnitFormat.formatCount(value);
        case CPU -> UnitFormat.formatPercent(value);
        case NETWORK -> UnitFormat.formatBytes(value) + "/s";
      };
    }

    public String formatWithUnit(double value) {
      return formatValue(value)
          + switch (this) {
            case MEMORY -> " of memory";
            case COMMANDS -> " commands/s";
            case CPU -> " of a core";
            case NETWORK -> "";
            case EVICTIONS -> " evictions/s";
            case OUTPUT_BUFFER -> " in one output buffer";
          };
    }
  }
}
