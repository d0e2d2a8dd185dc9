package dev.skewscope.model.snapshot;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One key's load on one node, by one source. A value is null if that source does not measure it.
 *
 * @param bytesPerSecond requests and replies together
 * @param requestBytesPerSecond the part of {@code bytesPerSecond} that is requests
 * @param timeShare the key's fraction of the execution time of the commands that have keys
 */
public record KeyLoad(
    NamedKey key,
    SourceInfo.Kind source,
    @Nullable Double opsPerSecond,
    @Nullable Double bytesPerSecond,
    @Nullable Double requestBytesPerSecond,
    @Nullable Double timeShare,
    List<ClientShare> clients) {
  /** A lower bound on the request and reply bytes of one access. */
  private static final double MIN_BYTES_PER_ACCESS = 16;

  public KeyLoad withKey(NamedKey newKey) {
    return new KeyLoad(
        newKey, source, opsPerSecond, bytesPerSecond, requestBytesPerSecond, timeShare, clients);
  }

  /** {@code opsPerSecond}, or else the rate of average commands that take {@code timeShare}. */
  public double estimateCommandRate(CounterDeltas activity) {
    if (opsPerSecond != null) {
      return opsPerSecond;
    }
    double rate = Objects.requireNonNullElse(timeShare, 0.0) * activity.computeKeyedOpsPerSecond();
    return bytesPerSecond == null ? rate : Math.min(rate, bytesPerSecond / MIN_BYTES_PER_ACCESS);
  }
}
