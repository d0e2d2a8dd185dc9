package dev.skewscope.collectors.rdb.format;

import static dev.skewscope.collectors.rdb.format.PackedEncoding.INTSET;
import static dev.skewscope.collectors.rdb.format.PackedEncoding.LISTPACK;
import static dev.skewscope.collectors.rdb.format.PackedEncoding.ZIPLIST;
import static dev.skewscope.collectors.rdb.format.PackedEncoding.ZIPMAP;

import dev.skewscope.collectors.source.KeyRecord;
import java.util.HashMap;
import java.util.Map;

/** Reads a value of any type, and reports its structure to a {@link ValueVisitor}. */
final class RdbValueReader {
  private static final int TIME_BYTES = 8;
  private static final int MAX_INTEGER_LENGTH = 20;
  private static final int MAX_TEMPLATES = 1 << 20;
  private static final int PLAIN_LIST_NODE = 1;
  private static final String MODULE_NAME_ALPHABET =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

  private final RdbInput in;
  private final RdbStringReader strings;
  private final StreamValueReader streams;
  private final Map<Long, Long> templateFieldCounts = new HashMap<>();
  private long packedBytes;
  private String moduleName = "";

  RdbValueReader(RdbInput in) {
    this.in = in;
    strings = new RdbStringReader(in);
    streams = new StreamValueReader(in, strings);
  }

  /** The type name of the last module value. */
  String getModuleName() {
    return moduleName;
  }

  /** Returns a collection's element count, a string's length, or {@link KeyRecord#UNKNOWN}. */
  long readValue(RdbValueType type, ValueVisitor visitor) {
    return switch (type) {
      case STRING -> readString(visitor);
      case LIST -> readPlainList(visitor);
      case LIST_QUICKLIST, LIST_QUICKLIST_2 -> readQuicklist(type, visitor);
      case SET, SET_METADATA -> readSet(type == RdbValueType.SET_METADATA, visitor);
      case ZSET, ZSET_2 -> readSortedSet(type == RdbValueType.ZSET_2, visitor);
      case HASH, HASH_METADATA, HASH_METADATA_PRE_GA, VALKEY_HASH_2 -> readHash(type, visitor);
      case HASH_ZIPMAP -> readPacked(ZIPMAP, false, visitor);
      case LIST_ZIPLIST -> readPacked(ZIPLIST, false, visitor);
      case SET_INTSET -> readPacked(INTSET, false, visitor);
      case SET_LISTPACK -> readPacked(LISTPACK, false, visitor);
      case ZSET_ZIPLIST, HASH_ZIPLIST -> readPacked(ZIPLIST, false, visitor) / 2;
      case ZSET_LISTPACK, HASH_LISTPACK -> readPacked(LISTPACK, false, visitor) / 2;
      case HASH_LISTPACK_EX_PRE_GA -> readPacked(LISTPACK, true, visitor) / 3;
      case HASH_LISTPACK_EX, SET_LISTPACK_EX -> {
        in.skipBytes(TIME_BYTES);
        yield readPacked(LISTPACK, true, visitor) / (type == RdbValueType.SET_LISTPACK_EX ? 2 : 3);
      }
      case STREAM_LISTPACKS -> streams.readStream(1, visitor);
      case STREAM_LISTPACKS_2 -> streams.readStream(2, visitor);
      case STREAM_LISTPACKS_3 -> streams.readStream(3, visitor);
      case STREAM_LISTPACKS_4 -> streams.readStream(4, visitor);
      case STREAM_LISTPACKS_5 -> streams.readStream(5, visitor);
      case HASH_TEMPLATE_LISTPACK -> {
        long fieldCount = readInlineTemplate();
        readPacked(LISTPACK, false, visitor);
        yield fieldCount;
      }
      // The first entry is the template's id.
      case HASH_TEMPLATE_LISTPACK_REFERENCE ->
          Math.max(0, readPacked(LISTPACK, false, visitor) - 1);
      case HASH_TEMPLATE_ARRAY -> readTemplateValues(readInlineTemplate(), visitor);
      case HASH_TEMPLATE_ARRAY_REFERENCE -> readTemplateValues(readTemplateReference(), visitor);
      case ARRAY -> readArray(visitor);
      case BITMAP -> {
        in.readLength();
        visitor.visitOpaque(strings.skipString());
        yield KeyRecord.UNKNOWN;
      }
      case VALKEY_PATH_HASH -> readPathHash(visitor);
      case MODULE_2 -> readModuleValue(visitor);
    };
  }

  /** Reads the definition of a hash template, which later values refer to. */
  void readTemplate() {
    long id = in.readNumber();
    templateFieldCounts.put(id, skipStringList());
    if (templateFieldCounts.size() > MAX_TEMPLATES) {
      throw in.createError("it has more than " + MAX_TEMPLATES + " hash templates");
    }
  }

  /** Skips a module's tagged items, and returns their size with strings decompressed. */
  long skipModuleItems() {
    long bytes = 0;
    for (long tag = in.readLength(); tag != 0; tag = in.readLength()) {
      long start = in.getOffset();
      switch ((int) Math.min(tag, 6)) {
        case 1, 2 -> in.readNumber();
        case 3 -> in.skipBytes(Float.BYTES);
        case 4 -> in.skipBytes(Double.BYTES);
        case 5 -> bytes += strings.skipString();
        default -> throw in.createError("unknown module opcode " + tag);
      }
      bytes += tag == 5 ? 0 : in.getOffset() - start;
    }
    return bytes;
  }

  private long readString(ValueVisitor visitor) {
    long length = strings.readUncompressedPrefix(MAX_INTEGER_LENGTH);
    visitor.visitString(
        length, length <= MAX_INTEGER_LENGTH && isInteger(strings.getBuffer(), (int) length));
    return length;
  }

  /** Whether the text is the canonical decimal form of a {@code long}. */
  static boolean isInteger(byte[] text, int length) {
    int start = length > 1 && text[0] == '-' ? 1 : 0;
    if (length == 0 || (text[start] == '0' && length > 1)) {
      return false;
    }
    long negated = 0;
    for (int index = start; index < length; index++) {
      int digit = text[index] - '0';
      if (digit < 0 || digit > 9 || negated < (Long.MIN_VALUE + digit) / 10) {
        return false;
      }
      negated = negated * 10 - digit;
    }
    return start == 1 || negated != Long.MIN_VALUE;
  }

  private long readPacked(PackedEncoding encoding, boolean hasElementTtls, ValueVisitor visitor) {
    long count = countPackedEntries(encoding);
    visitor.visitPacked(packedBytes, hasElementTtls);
    return count;
  }

  /** Reads one packed string, and sets {@link #packedBytes} to its length. */
  private long countPackedEntries(PackedEncoding encoding) {
    packedBytes = strings.readPrefix(PackedEncoding.HEADER_BYTES, encoding.getMinSaturatedBytes());
    long count = encoding.countEntries(strings.getBuffer(), packedBytes);
    if (count < 0) {
      throw in.createError("a value with the encoding " + encoding + " is corrupt");
    }
    return count;
  }

  private long readPlainList(ValueVisitor visitor) {
    long count = in.readLength();
    long bytes = 0;
    for (long index = 0; index < count; index++) {
      // A server loads each element as a packed entry, with about 2 bytes of overhead.
      bytes += strings.skipString() + 2;
    }
    visitor.visitListNode(bytes);
    return count;
  }

  private long readQuicklist(RdbValueType type, ValueVisitor visitor) {
    boolean hasListpacks = type == RdbValueType.LIST_QUICKLIST_2;
    long count = 0;
    for (long nodeCount = in.readLength(); nodeCount > 0; nodeCount--) {
      if (hasListpacks && in.readLength() == PLAIN_LIST_NODE) {
        count++;
        visitor.visitListNode(strings.skipString());
      } else {
        count += countPackedEntries(hasListpacks ? LISTPACK : ZIPLIST);
        visitor.visitListNode(packedBytes);
      }
    }
    return count;
  }

  private long readSet(boolean hasTtls, ValueVisitor visitor) {
    in.skipBytes(hasTtls ? TIME_BYTES : 0);
    long count = in.readLength();
    for (long index = 0; index < count; index++) {
      boolean hasTtl = hasTtls && in.readNumber() != 0;
      visitor.visitSetMember(strings.skipString(), hasTtl);
    }
    return count;
  }

  private long readSortedSet(boolean hasBinaryScores, ValueVisitor visitor) {
    long count = in.readLength();
    for (long index = 0; index < count; index++) {
      visitor.visitSortedSetMember(strings.skipString());
      int scoreBytes = hasBinaryScores ? Double.BYTES : in.readByte();
      // The text lengths 253 to 255 mean NaN and the infinities.
      in.skipBytes(scoreBytes < 253 ? scoreBytes : 0);
    }
    return count;
  }

  private long readHash(RdbValueType type, ValueVisitor visitor) {
    in.skipBytes(type == RdbValueType.HASH_METADATA ? TIME_BYTES : 0);
    boolean hasLeadingTtls =
        type == RdbValueType.HASH_METADATA || type == RdbValueType.HASH_METADATA_PRE_GA;
    long count = in.readLength();
    for (long index = 0; index < count; index++) {
      boolean hasTtl = hasLeadingTtls && in.readNumber() != 0;
      long fieldLength = strings.skipString();
      long valueLength = strings.skipString();
      hasTtl |= type == RdbValueType.VALKEY_HASH_2 && in.readLittleEndian(TIME_BYTES) != -1;
      visitor.visitHashField(fieldLength, valueLength, hasTtl);
    }
    return count;
  }

  private long readInlineTemplate() {
    return in.readLength() == 0 ? countPackedEntries(LISTPACK) : skipStringList();
  }

  private long readTemplateReference() {
    long id = in.readNumber();
    Long fieldCount = templateFieldCounts.get(id);
    if (fieldCount == null) {
      throw in.createError("undefined hash template " + Long.toUnsignedString(id));
    }
    return fieldCount;
  }

  private long readTemplateValues(long count, ValueVisitor visitor) {
    for (long index = 0; index < count; index++) {
      visitor.visitArrayElement(strings.skipString());
    }
    return count;
  }

  private long skipStringList() {
    long count = in.readLength();
    for (long index = 0; index < count; index++) {
      strings.skipString();
    }
    return count;
  }

  private long readArray(ValueVisitor visitor) {
    long count = in.readLength();
    in.skipNumbers(in.readLength() == 1 ? 1 : 0);
    for (long index = 0; index < count; index++) {
      in.readNumber();
      long tag = in.readLength();
      long length = 0;
      switch ((int) Math.min(tag, 4)) {
        case 0 -> length = strings.skipString();
        case 1, 2 -> in.skipBytes(Long.BYTES);
        case 3 -> strings.skipString();
        default -> throw in.createError("unknown array element tag " + tag);
      }
      visitor.visitArrayElement(length);
    }
    return count;
  }

  private long readPathHash(ValueVisitor visitor) {
    long count = in.readLength();
    long bytes = 0;
    for (long index = 0; index < count; index++) {
      bytes += strings.skipString();
      for (long fields = in.readLength(); fields > 0; fields--) {
        bytes += strings.skipString() + strings.skipString();
      }
    }
    visitor.visitOpaque(bytes);
    return count;
  }

  private long readModuleValue(ValueVisitor visitor) {
    // The id is a name of 9 characters of 6 bits each, then 10 bits of encoding version.
    long id = in.readNumber();
    StringBuilder name = new StringBuilder();
    for (int shift = 58; shift >= 10; shift -= 6) {
      name.append(MODULE_NAME_ALPHABET.charAt((int) (id >>> shift) & 63));
    }
    moduleName = name.toString();
    visitor.visitOpaque(skipModuleItems());
    return KeyRecord.UNKNOWN;
  }
}
