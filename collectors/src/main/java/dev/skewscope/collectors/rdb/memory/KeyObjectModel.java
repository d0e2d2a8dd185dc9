package dev.skewscope.collectors.rdb.memory;

/** The size of a key's name, its object header, and a string value. */
record KeyObjectModel(ServerLayout layout) {
  private static final int OBJECT_BYTES = 16;
  private static final int POINTER_BYTES = 8;
  private static final int EXPIRY_BYTES = 8;
  private static final int DICT_ENTRY_BYTES = 24;
  private static final int MAX_EMBSTR_LENGTH = 44;
  private static final int CACHE_LINE_BYTES = 64;

  /** An embedded value has an SDS header of type 8 and a terminator. */
  private static final int EMBEDDED_VALUE_OVERHEAD = 4;

  /** From this name length, the object reserves the expiry time even without a TTL. */
  private static final int MIN_NAME_LENGTH_WITH_EXPIRY = 128;

  /** Returns the size of a key whose value is an integer, or is allocated separately. */
  long sizeKey(int nameLength, boolean hasTtl) {
    if (!layout.embedsKeyInObject()) {
      return sizeDictEntry(nameLength) + OBJECT_BYTES;
    }
    long bytes = measureObject(nameLength, hasTtl || nameLength >= MIN_NAME_LENGTH_WITH_EXPIRY);
    return !layout.isValkey() && layout.release() == 804
        ? bytes
        : layout.allocator().roundUp(bytes);
  }

  /** Returns the size of a key whose value is a string of {@code length} and not an integer. */
  long sizeStringKey(int nameLength, boolean hasTtl, long length) {
    Allocator allocator = layout.allocator();
    long valueBytes = length + EMBEDDED_VALUE_OVERHEAD;
    if (layout.isValkeyAtLeast(901)) {
      // The value replaces the object's pointer.
      long objectBytes = measureObject(nameLength, hasTtl) - POINTER_BYTES;
      if (objectBytes + valueBytes <= 2 * CACHE_LINE_BYTES) {
        return allocator.roundUp(objectBytes + Math.max(POINTER_BYTES, valueBytes));
      }
    } else if (layout.embedsKeyInObject()) {
      long expiryBytes = layout.isValkey() && hasTtl ? EXPIRY_BYTES : 0;
      if (OBJECT_BYTES + nameLength + 3 + expiryBytes + valueBytes <= CACHE_LINE_BYTES) {
        return allocator.roundUp(measureObject(nameLength, hasTtl) + valueBytes);
      }
    } else if (length <= MAX_EMBSTR_LENGTH) {
      return sizeDictEntry(nameLength)
          + (layout.release() < 700
              ? OBJECT_BYTES + length + 2
              : allocator.roundUp(OBJECT_BYTES + valueBytes));
    }
    return sizeKey(nameLength, hasTtl) + layout.sizeString(length);
  }

  private static long measureObject(int nameLength, boolean hasExpiry) {
    return OBJECT_BYTES + (hasExpiry ? EXPIRY_BYTES : 0) + 1 + Allocator.measureString(nameLength);
  }

  private long sizeDictEntry(int nameLength) {
    if (layout.isValkeyAtLeast(800)) {
      // The name is embedded in an entry of two pointers and a header length.
      return layout
          .allocator()
          .roundUp(2 * POINTER_BYTES + 1 + Allocator.measureString(nameLength));
    }
    // Before 7.4, a cluster node links the keys of each slot through dict metadata.
    int slotLinkBytes = layout.release() == 700 ? 16 : layout.release() == 702 ? 8 : 0;
    return DICT_ENTRY_BYTES
        + layout.sizeString(nameLength)
        + (layout.isCluster() ? slotLinkBytes : 0);
  }
}
