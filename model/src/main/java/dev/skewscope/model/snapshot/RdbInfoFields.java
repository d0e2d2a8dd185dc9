package dev.skewscope.model.snapshot;

/** The names in {@link ServerInfo#figures} that only a node read from an RDB file has. */
public final class RdbInfoFields {
  /** The keys that had expired when the dump was made, which are not in the keyspace. */
  public static final String EXPIRED_KEYS = "dump_expired_keys";

  public static final String EXPIRED_BYTES = "dump_expired_bytes";

  /** The size of the write commands that follow an AOF's base. */
  public static final String UNAPPLIED_BYTES = "dump_unapplied_bytes";

  /** The other dumps of the same shard, which were not read. */
  public static final String DUPLICATE_FILES = "dump_duplicate_files";

  private RdbInfoFields() {}
}
