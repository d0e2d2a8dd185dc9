package dev.skewscope.collectors.pcap.session;

import dev.skewscope.model.redis.ArgumentBuffer;
import dev.skewscope.model.redis.CommandReply;
import dev.skewscope.model.redis.CommandSpec;
import org.jspecify.annotations.Nullable;

/** A request, retained until its reply arrives or is known to be missing. */
final class Exchange {
  /** The approximate heap size of an exchange and its reply, without the arguments. */
  private static final int OVERHEAD_BYTES = 320;

  final ArgumentBuffer arguments = new ArgumentBuffer();
  CommandSpec spec;

  /** The capture time of the request's last byte. */
  long timestampMicros;

  /** The TCP sequence number after the request's last byte. */
  int endSequence;

  /** The size of the buffer for an inline request that is not complete yet. */
  int partialLineBytes;

  int fileIndex;
  boolean isInline;
  boolean expectsReply = true;

  /** The part of the {@link SessionContext} budget that this exchange holds. */
  int reservedBytes;

  @Nullable CommandReply reply;
  @Nullable Exchange next;

  Exchange(CommandSpec spec) {
    this.spec = spec;
  }

  String getName() {
    return spec.command().name();
  }

  int estimateHeapBytes() {
    return OVERHEAD_BYTES + partialLineBytes + arguments.getCapacityBytes();
  }
}
