package dev.skewscope.collectors.rdb.memory;

import dev.skewscope.collectors.rdb.format.RadixTreeShape;
import dev.skewscope.collectors.rdb.format.ValueVisitor;

/** Estimates MEMORY USAGE of one key at a time, from the structure that the parser reports. */
public final class KeySizeEstimator implements ValueVisitor {
  private static final int POINTER_BYTES = 8;
  private static final int LISTPACK_EX_BYTES = 32;

  /** With the default {@code list-max-listpack-size}, a larger list is a quicklist. */
  private static final int MAX_LISTPACK_LIST_BYTES = 8192;

  /** Bounds the estimate for a corrupt file, so that sums do not overflow. */
  private static final long MAX_KEY_BYTES = 1L << 44;

  private final ServerLayout layout;
  private final KeyObjectModel objects;
  private final CollectionModel collections;

  private double valueBytes;
  private long stringLength = -1;
  private long tableElements;
  private long listNodes;
  private boolean hasSkiplist;

  public KeySizeEstimator(ServerLayout layout) {
    this.layout = layout;
    objects = new KeyObjectModel(layout);
    collections = new CollectionModel(layout);
  }

  /** Returns the size of the key whose value was just visited, and resets for the next key. */
  public long finishKey(int nameLength, boolean hasTtl) {
    if (stringLength >= 0) {
      long bytes = objects.sizeStringKey(nameLength, hasTtl, stringLength);
      stringLength = -1;
      return Math.min(MAX_KEY_BYTES, bytes);
    }
    double bytes = valueBytes + objects.sizeKey(nameLength, hasTtl);
    if (tableElements > 0) {
      bytes +=
          collections.sizeHashTable(tableElements) + (hasSkiplist ? collections.sizeSkiplist() : 0);
    } else if (listNodes > 1
        || (listNodes == 1 && (layout.release() < 702 || valueBytes > MAX_LISTPACK_LIST_BYTES))) {
      bytes += collections.sizeQuicklist(listNodes);
    }
    valueBytes = 0;
    tableElements = 0;
    listNodes = 0;
    hasSkiplist = false;
    return Math.min(MAX_KEY_BYTES, Math.round(bytes));
  }

  @Override
  public void visitString(long length, boolean isInteger) {
    stringLength = isInteger ? -1 : length;
  }

  @Override
  public void visitPacked(long length, boolean hasElementTtls) {
    valueBytes += layout.sizePacked(length) + (hasElementTtls ? LISTPACK_EX_BYTES : 0);
  }

  @Override
  public void visitListNode(long length) {
    listNodes++;
    valueBytes += layout.sizePacked(length);
  }

  @Override
  public void visitSetMember(long length, boolean hasTtl) {
    tableElements++;
    valueBytes += collections.sizeSetMember(length, hasTtl);
  }

  @Override
  public void visitSortedSetMember(long length) {
    tableElements++;
    hasSkiplist = true;
    valueBytes += collections.sizeSortedSetMember(length);
  }

  @Override
  public void visitHashField(long fieldLength, long valueLength, boolean hasTtl) {
    tableElements++;
    valueBytes += collections.sizeHashField(fieldLength, valueLength, hasTtl);
  }

  @Override
  public void visitArrayElement(long length) {
    valueBytes += POINTER_BYTES + (length == 0 ? 0 : layout.allocator().sizeString(length));
  }

  @Override
  public void visitStream(RadixTreeShape nodeIndex) {
    valueBytes += collections.sizeStream(nodeIndex);
  }

  @Override
  public void visitStreamListpack(long length) {
    valueBytes += layout.sizePacked(length);
  }

  @Override
  public void visitConsumerGroup(RadixTreeShape pendingEntries) {
    valueBytes += collections.sizeConsumerGroup(pendingEntries);
  }

  @Override
  public void visitConsumer(long nameLength, RadixTreeShape pendingEntries) {
    valueBytes += collections.sizeConsumer(nameLength, pendingEntries);
  }

  @Override
  public void visitOpaque(long length) {
    valueBytes += length;
  }
}
