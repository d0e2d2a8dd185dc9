package dev.skewscope.collectors.rdb.format;

import java.nio.ByteBuffer;

/** Reads a value of type stream. */
record StreamValueReader(RdbInput in, RdbStringReader strings) {
  private static final int ID_BYTES = 16;
  private static final int TIME_BYTES = 8;

  /**
   * Returns the entry count. {@code revision} is from 1 to 5, as in RDB_TYPE_STREAM_LISTPACKS_n.
   */
  long readStream(int revision, ValueVisitor visitor) {
    RadixTreeShape nodeIndex = new RadixTreeShape();
    for (long count = in.readLength(); count > 0; count--) {
      if (strings.readPrefix(ID_BYTES, 0) != ID_BYTES) {
        throw in.createError("a stream id does not have 16 bytes");
      }
      ByteBuffer id = ByteBuffer.wrap(strings.getBuffer());
      nodeIndex.addId(id.getLong(), id.getLong());
      visitor.visitStreamListpack(strings.skipString());
    }
    long length = in.readLength();
    in.skipNumbers(revision >= 2 ? 7 : 2);
    for (long count = in.readLength(); count > 0; count--) {
      readConsumerGroup(revision, visitor);
    }
    if (revision >= 4) {
      skipIdempotencyState();
    }
    visitor.visitStream(nodeIndex);
    return length;
  }

  private void readConsumerGroup(int revision, ValueVisitor visitor) {
    strings.skipString();
    in.skipNumbers(revision >= 2 ? 3 : 2);
    visitor.visitConsumerGroup(readPendingEntries(true));
    for (long count = in.readLength(); count > 0; count--) {
      long nameLength = strings.skipString();
      in.skipBytes(revision >= 3 ? 2 * TIME_BYTES : TIME_BYTES);
      visitor.visitConsumer(nameLength, readPendingEntries(false));
    }
    if (revision >= 5) {
      in.skipBytes(in.readLength() * ID_BYTES);
    }
  }

  private RadixTreeShape readPendingEntries(boolean hasDeliveryState) {
    RadixTreeShape entries = new RadixTreeShape();
    for (long count = in.readLength(); count > 0; count--) {
      entries.addId(in.readBigEndian(8), in.readBigEndian(8));
      if (hasDeliveryState) {
        in.skipBytes(TIME_BYTES);
        in.readNumber();
      }
    }
    return entries;
  }

  private void skipIdempotencyState() {
    in.skipNumbers(2);
    for (long producerCount = in.readLength(); producerCount > 0; producerCount--) {
      strings.skipString();
      for (long entryCount = in.readLength(); entryCount > 0; entryCount--) {
        strings.skipString();
        in.skipNumbers(2);
      }
    }
    in.skipNumbers(2);
  }
}
