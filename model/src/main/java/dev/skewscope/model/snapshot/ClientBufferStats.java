package dev.skewscope.model.snapshot;

import dev.skewscope.model.text.Labelled;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * CLIENT LIST results over the observation, excluding skewscope's own connections.
 *
 * @param buffers every MONITOR client, and the clients with the largest output buffers
 * @param bytesFloor upper bound on the output buffer of any unlisted client
 * @param queryBuffers the clients with at least 1 MiB of input, largest first; null if there are
 *     none
 * @param subscriptions the subscribers of the channels that were published to; null if they were
 *     not read
 */
public record ClientBufferStats(
    int connected,
    List<Buffer> buffers,
    long bytesFloor,
    @Nullable List<QueryBuffer> queryBuffers,
    @Nullable List<Subscription> subscriptions) {
  /** Clients with output buffers only. */
  public ClientBufferStats(int connected, List<Buffer> buffers, long bytesFloor) {
    this(connected, buffers, bytesFloor, null, null);
  }

  /**
   * A client's unparsed input, the arguments of its current command, and the commands that it has
   * queued in MULTI.
   */
  public record QueryBuffer(String address, String name, String lastCommand, long bytes) {}

  /** From PUBSUB NUMSUB or SHARDNUMSUB, which leave out pattern subscriptions. */
  public record Subscription(String channel, boolean sharded, long subscribers) {}

  public enum Kind implements Labelled {
    NORMAL,
    MONITOR,
    SUBSCRIBER,
    REPLICA
  }

  /**
   * One client's output buffer.
   *
   * @param bytes queued at the last poll; 0 if the client had disconnected by then
   * @param sharedBytes the part of {@code bytes} that is shared and uses no extra memory
   * @param bytesPerSecond its growth; 0 after a single poll
   */
  public record Buffer(
      String address,
      String name,
      String user,
      Kind kind,
      String lastCommand,
      @Nullable Long ageSeconds,
      boolean connected,
      long bytes,
      long sharedBytes,
      long peakBytes,
      double bytesPerSecond,
      List<Reading> timeline) {}

  public record Reading(double second, long bytes) {}

  public ClientBufferStats withSubscriptions(List<Subscription> newSubscriptions) {
    return new ClientBufferStats(connected, buffers, bytesFloor, queryBuffers, newSubscriptions);
  }
}
