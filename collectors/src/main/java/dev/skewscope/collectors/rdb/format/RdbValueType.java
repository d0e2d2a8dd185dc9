package dev.skewscope.collectors.rdb.format;

import org.jspecify.annotations.Nullable;

/** The value encodings of RDB files, named as in the servers' rdb.h. */
enum RdbValueType {
  STRING(0, "string"),
  LIST(1, "list"),
  SET(2, "set"),
  ZSET(3, "zset"),
  HASH(4, "hash"),
  ZSET_2(5, "zset"),
  MODULE_2(7, "module"),
  HASH_ZIPMAP(9, "hash"),
  LIST_ZIPLIST(10, "list"),
  SET_INTSET(11, "set"),
  ZSET_ZIPLIST(12, "zset"),
  HASH_ZIPLIST(13, "hash"),
  LIST_QUICKLIST(14, "list"),
  STREAM_LISTPACKS(15, "stream"),
  HASH_LISTPACK(16, "hash"),
  ZSET_LISTPACK(17, "zset"),
  LIST_QUICKLIST_2(18, "list"),
  STREAM_LISTPACKS_2(19, "stream"),
  SET_LISTPACK(20, "set"),
  STREAM_LISTPACKS_3(21, "stream"),
  HASH_METADATA_PRE_GA(22, "hash"),
  HASH_LISTPACK_EX_PRE_GA(23, "hash"),
  HASH_METADATA(24, "hash"),
  HASH_LISTPACK_EX(25, "hash"),
  STREAM_LISTPACKS_4(26, "stream"),
  STREAM_LISTPACKS_5(27, "stream"),
  ARRAY(28, "array"),
  HASH_TEMPLATE_LISTPACK(29, "hash"),
  HASH_TEMPLATE_LISTPACK_REFERENCE(30, "hash"),
  HASH_TEMPLATE_ARRAY(31, "hash"),
  HASH_TEMPLATE_ARRAY_REFERENCE(32, "hash"),
  BITMAP(33, "bitmap"),
  SET_LISTPACK_EX(34, "set"),
  SET_METADATA(35, "set"),
  VALKEY_HASH_2(22, "hash"),
  VALKEY_PATH_HASH(23, "pathhash");

  private static final int LAST_SHARED_CODE = 21;

  /** The highest type of Redis's RDB 14 to 16. The next number was GCRA, behind a compile flag. */
  private static final int[] LAST_CODES_FROM_VERSION_14 = {28, 32, 32};

  private final int code;
  private final String typeName;

  RdbValueType(int code, String typeName) {
    this.code = code;
    this.typeName = typeName;
  }

  /** The name that TYPE replies with. */
  String getTypeName() {
    return typeName;
  }

  /** Returns the types by their first byte. Redis and Valkey assign different types above 21. */
  static @Nullable RdbValueType[] createLookupTable(boolean isValkeyFormat, int version) {
    int lastCode = version >= 14 && version <= 16 ? LAST_CODES_FROM_VERSION_14[version - 14] : 255;
    @Nullable RdbValueType[] table = new RdbValueType[256];
    for (RdbValueType type : values()) {
      boolean isValkeyType = type == VALKEY_HASH_2 || type == VALKEY_PATH_HASH;
      if (type.code <= LAST_SHARED_CODE
          || (isValkeyType == isValkeyFormat && type.code <= lastCode)) {
        table[type.code] = type;
      }
    }
    return table;
  }
}
