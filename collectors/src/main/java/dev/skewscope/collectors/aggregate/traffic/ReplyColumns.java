package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandReply;
import dev.skewscope.model.snapshot.ReplyTotals;
import java.util.function.IntToLongFunction;

/** The layout of {@link ReplyTotals} in a row of counters, and one reply's amounts for it. */
final class ReplyColumns {
  static final int BYTES = 0;
  static final int COUNT = 5;

  private static final int REPLIES = 1;
  private static final int MISSES = 2;
  private static final int ERRORS = 3;
  private static final int REDIRECTS = 4;

  private final long[] amounts = new long[COUNT];

  /** {@code columnValue} returns the counter of a column, numbered from 0. */
  static ReplyTotals buildTotals(IntToLongFunction columnValue) {
    return new ReplyTotals(
        columnValue.applyAsLong(REPLIES),
        columnValue.applyAsLong(BYTES),
        columnValue.applyAsLong(MISSES),
        columnValue.applyAsLong(ERRORS),
        columnValue.applyAsLong(REDIRECTS));
  }

  /** Sets the amounts to the part of {@code reply} that belongs to one key. */
  void setForKey(CommandEvent event, CommandReply reply, int keyIndex) {
    setAmounts(
        reply, reply.getBytes(keyIndex, event.getKeyCount()), countMiss(event, reply, keyIndex));
  }

  void setForCommand(CommandEvent event, CommandReply reply) {
    int missCount = 0;
    for (int keyIndex = 0; keyIndex < event.getKeyCount(); keyIndex++) {
      missCount += countMiss(event, reply, keyIndex);
    }
    setAmounts(reply, reply.bytes(), missCount);
  }

  long getAmount(int column) {
    return amounts[column];
  }

  private void setAmounts(CommandReply reply, long bytes, int missCount) {
    boolean isError = reply.kind() == CommandReply.Kind.ERROR;
    amounts[BYTES] = bytes;
    amounts[REPLIES] = 1;
    amounts[MISSES] = missCount;
    amounts[REDIRECTS] = isError && reply.isRedirect() ? 1 : 0;
    amounts[ERRORS] = isError ? 1 - amounts[REDIRECTS] : 0;
  }

  private static int countMiss(CommandEvent event, CommandReply reply, int keyIndex) {
    return reply.isMiss(keyIndex, event.getKeyCount(), event.getAccessType(keyIndex)) ? 1 : 0;
  }
}
