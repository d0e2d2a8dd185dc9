package dev.skewscope.analyzer.attribution;

import dev.skewscope.model.snapshot.ClientShare;
import java.util.List;

/**
 * The pub/sub load of one channel on one shard. A null subject stands for the unlisted channels.
 *
 * @param messagesPerSecond the messages that reach the shard, from any node
 * @param localMessagesPerSecond those that were published on the shard itself
 * @param subscribers the shard's counted subscribers
 * @param maxSubscribers an upper bound, which is higher where PUBSUB NUMSUB was not read or there
 *     are pattern subscriptions
 */
public record ChannelLoad(
    CauseId causeId,
    boolean sharded,
    double messagesPerSecond,
    double localMessagesPerSecond,
    double bytesPerMessage,
    long subscribers,
    long maxSubscribers,
    List<ClientShare> clients)
    implements CauseDetail {
  /** The RESP framing of a message, without its channel and payload. */
  private static final int FRAMING_BYTES = 32;

  double getBytesPerDelivery() {
    String name = causeId.subject();
    return bytesPerMessage + FRAMING_BYTES + (name == null ? 0 : name.length());
  }
}
