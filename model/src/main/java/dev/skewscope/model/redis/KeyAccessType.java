package dev.skewscope.model.redis;

/** What a command does to one of its keys. */
public enum KeyAccessType {
  /** Reads part of the value, or its metadata. */
  READ,
  /** Returns a whole string, as GET does. */
  READ_VALUE,
  /** Returns or iterates over a whole collection, as HGETALL does. */
  READ_COLLECTION,
  WRITE,
  /** Returns a whole string and changes the key, as GETDEL does. */
  READ_VALUE_AND_WRITE,
  /** Frees the whole value on the main thread, as DEL does and UNLINK does not. */
  DELETE,
  /** Declared in a script invocation. The script's own commands appear on separate lines. */
  DECLARED;

  public boolean isWrite() {
    return this == WRITE || this == READ_VALUE_AND_WRITE || this == DELETE;
  }

  public boolean returnsFullValue() {
    return this == READ_VALUE || this == READ_COLLECTION || this == READ_VALUE_AND_WRITE;
  }

  /** Whether it blocks the server for a time that grows with a collection's size. */
  public boolean isBlockingOnBigKey() {
    return this == READ_COLLECTION || this == DELETE;
  }
}
