package dev.skewscope.collectors.rdb.format;

/** Receives the structure of a value, without its content. Every length is in bytes. */
public interface ValueVisitor {
  /** {@code isInteger} is whether the string is the canonical form of a 64-bit integer. */
  void visitString(long length, boolean isInteger);

  /** A collection that is stored as one listpack, ziplist, zipmap or intset. */
  void visitPacked(long length, boolean hasElementTtls);

  void visitListNode(long length);

  void visitSetMember(long length, boolean hasTtl);

  void visitSortedSetMember(long length);

  void visitHashField(long fieldLength, long valueLength, boolean hasTtl);

  /** An element of an array or of a templated hash. {@code length} is 0 if it is stored inline. */
  void visitArrayElement(long length);

  /** A stream, after its listpacks and consumer groups. */
  void visitStream(RadixTreeShape nodeIndex);

  void visitStreamListpack(long length);

  void visitConsumerGroup(RadixTreeShape pendingEntries);

  void visitConsumer(long nameLength, RadixTreeShape pendingEntries);

  /** A value whose layout in memory is unknown, such as a module's, by its size in the file. */
  void visitOpaque(long length);
}
