package dev.skewscope.model.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.BitSet;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The commands of one event stream, by case-insensitive name. An unknown command is treated as
 * having no keys, since its arguments could be values or passwords.
 */
public final class CommandTable {
  private static final int MAX_COMMANDS = 1536;
  private static final int BUCKET_COUNT = 4096;
  private static final int MAX_NAME_LENGTH = 40;
  private static final CommandSpec OTHER =
      new CommandSpec(
          new CommandId(0, "(OTHER)", CommandId.Role.UNKNOWN),
          KeySpec.NONE,
          KeyAccessType.READ,
          KeyAccessType.READ,
          false);
  private static final CommandTable BUILT_IN = loadBuiltIns();

  private final @Nullable CommandSpec[] buckets;
  private final BitSet unknownIds = new BitSet();
  private int size;

  private CommandTable(@Nullable CommandSpec[] buckets, int size) {
    this.buckets = buckets;
    this.size = size;
  }

  /** Returns an independent copy of the built-in table. */
  public static CommandTable createWithBuiltIns() {
    return new CommandTable(BUILT_IN.buckets.clone(), BUILT_IN.size);
  }

  /** Adds a command as a server's COMMAND describes it, unless it is built in. */
  public void register(String name, int firstKey, int lastKey, int step, boolean writes) {
    if (firstKey > 0 && step > 0) {
      KeyAccessType access = writes ? KeyAccessType.WRITE : KeyAccessType.READ;
      add(name, new KeySpec.RangeSpec(firstKey, lastKey, step), access);
    }
  }

  /** Whether a lookup has treated an unknown command as having no keys. */
  public boolean hasUnknownCommands() {
    return !unknownIds.isEmpty();
  }

  public CommandSpec find(String name) {
    byte[] bytes = name.getBytes(ISO_8859_1);
    return find(bytes, bytes.length);
  }

  /** The command whose name is the first {@code length} bytes. */
  public CommandSpec find(byte[] name, int length) {
    if (length < 1 || length > MAX_NAME_LENGTH) {
      return OTHER;
    }
    CommandSpec knownSpec = buckets[findBucketIndex(name, length)];
    if (knownSpec != null) {
      return knownSpec;
    }
    CommandSpec placeholder = OTHER;
    if (hasCommandSyntax(name, length) && size < MAX_COMMANDS) {
      String text = new String(name, 0, length, ISO_8859_1).toUpperCase(Locale.ROOT);
      var command = new CommandId(size++, text, CommandId.Role.UNKNOWN);
      placeholder =
          new CommandSpec(command, KeySpec.NONE, KeyAccessType.READ, KeyAccessType.READ, false);
      buckets[findBucketIndex(name, length)] = placeholder;
    }
    unknownIds.set(placeholder.command().id());
    return placeholder;
  }

  static int toUpperCase(byte value) {
    return value >= 'a' && value <= 'z' ? value - ('a' - 'A') : value;
  }

  private void add(String name, KeySpec keySpec, KeyAccessType access) {
    byte[] bytes = name.getBytes(ISO_8859_1);
    int bucketIndex = findBucketIndex(bytes, bytes.length);
    CommandSpec existingSpec = buckets[bucketIndex];
    if (existingSpec == null && size < MAX_COMMANDS) {
      CommandId command = CommandId.of(size++, name.toUpperCase(Locale.ROOT));
      buckets[bucketIndex] = new CommandSpec(command, keySpec, access, access, false);
    } else if (existingSpec != null && unknownIds.get(existingSpec.command().id())) {
      CommandId command = CommandId.of(existingSpec.command().id(), existingSpec.command().name());
      buckets[bucketIndex] = new CommandSpec(command, keySpec, access, access, false);
      unknownIds.clear(existingSpec.command().id());
    }
  }

  /** The index of the bucket that holds {@code name}, or else of the free bucket for it. */
  private int findBucketIndex(byte[] name, int length) {
    int hash = 0;
    for (int index = 0; index < length; index++) {
      hash = hash * 31 + (name[index] | 0x20);
    }
    for (int bucketIndex = hash & (BUCKET_COUNT - 1);
        ;
        bucketIndex = (bucketIndex + 1) & (BUCKET_COUNT - 1)) {
      CommandSpec spec = buckets[bucketIndex];
      if (spec == null || matches(spec.command().name(), name, length)) {
        return bucketIndex;
      }
    }
  }

  private static boolean matches(String knownName, byte[] name, int length) {
    if (knownName.length() != length) {
      return false;
    }
    int index = 0;
    while (index < length && knownName.charAt(index) == toUpperCase(name[index])) {
      index++;
    }
    return index == length;
  }

  /**
   * Rejects digits without a preceding module dot, which suggest a command that was renamed to a
   * secret.
   */
  private static boolean hasCommandSyntax(byte[] name, int length) {
    boolean hasDot = false;
    for (int index = 0; index < length; index++) {
      int character = toUpperCase(name[index]);
      hasDot |= character == '.';
      boolean isNameCharacter =
          (character >= 'A' && character <= 'Z') || "._-".indexOf(character) >= 0;
      if (!isNameCharacter && !(hasDot && character >= '0' && character <= '9')) {
        return false;
      }
    }
    return true;
  }

  private static CommandTable loadBuiltIns() {
    CommandTable table = new CommandTable(new CommandSpec[BUCKET_COUNT], OTHER.command().id() + 1);
    for (CommandSpec spec : CommandCatalog.getSpecs()) {
      byte[] name = spec.command().name().getBytes(ISO_8859_1);
      table.buckets[table.findBucketIndex(name, name.length)] = spec;
      table.size++;
    }
    return table;
  }
}
