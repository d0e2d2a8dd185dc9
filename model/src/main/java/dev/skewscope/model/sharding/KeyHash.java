package dev.skewscope.model.sharding;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.text.KeyEscaping;
import java.util.List;

/**
 * A named hash of keys.
 *
 * @param bits the width of its values, which are unsigned unless that is 64
 */
public record KeyHash(String name, int bits, HashFunction function) {
  /** The name suffix for a hash as twemproxy computes it where C's {@code char} is unsigned. */
  public static final String ARM_SUFFIX = "-arm";

  /** The hashes that a twemproxy pool can name. */
  public static final List<String> TWEMPROXY_HASH_NAMES =
      List.of(
          "fnv1a_64",
          "fnv1_64",
          "fnv1a_32",
          "fnv1_32",
          "md5",
          "crc16",
          "crc32",
          "crc32a",
          "murmur",
          "hsieh",
          "jenkins",
          "one_at_a_time");

  // Of 64-bit FNV, twemproxy keeps the low half, which depends on the constants' low halves alone.
  private static final int FNV64_BASIS = 0x84222325;
  private static final int FNV64_PRIME = 0x1B3;
  private static final int FNV32_BASIS = 0x811C9DC5;
  private static final int FNV32_PRIME = 0x01000193;

  /** A hash of a slice of bytes. */
  public interface HashFunction {
    long hashKey(byte[] key, int offset, int length);
  }

  private interface HashFunction32 {
    int hashKey(byte[] key, int offset, int length);
  }

  public static KeyHash fromName(String name) {
    boolean isArm = name.endsWith(ARM_SUFFIX);
    String baseName = isArm ? name.substring(0, name.length() - ARM_SUFFIX.length()) : name;
    if (baseName.equals("murmur64a")) {
      return new KeyHash(name, 64, HashFunctions::murmur64);
    } else if (baseName.equals("xxhash64")) {
      return new KeyHash(name, 64, HashFunctions::xxHash64);
    }
    HashFunction32 function32 = findHashFunction32(baseName, isArm ? 0xFF : -1);
    // Twemproxy gives the empty key 0 without hashing it, and so does CRC-32.
    return new KeyHash(
        name,
        baseName.equals("crc32") ? 15 : 32,
        (key, offset, length) ->
            length == 0 ? 0 : Integer.toUnsignedLong(function32.hashKey(key, offset, length)));
  }

  /** FNV maps similar names to nearby values, so a random hash cannot approximate it. */
  public static boolean isWellDistributed(String name) {
    return !name.startsWith("fnv");
  }

  private static HashFunction32 findHashFunction32(String name, int charMask) {
    return switch (name) {
      case "fnv1a_64" ->
          (key, offset, length) ->
              HashFunctions.fnv1a(key, offset, length, FNV64_BASIS, FNV64_PRIME, charMask);
      case "fnv1_64" ->
          (key, offset, length) ->
              HashFunctions.fnv1(key, offset, length, FNV64_BASIS, FNV64_PRIME, charMask);
      case "fnv1a_32" ->
          (key, offset, length) ->
              HashFunctions.fnv1a(key, offset, length, FNV32_BASIS, FNV32_PRIME, charMask);
      case "fnv1_32" ->
          (key, offset, length) ->
              HashFunctions.fnv1(key, offset, length, FNV32_BASIS, FNV32_PRIME, charMask);
      case "md5" -> HashFunctions::md5;
      case "crc16" -> HashSlots::computeCrc16Register;
      case "crc32" ->
          (key, offset, length) -> (HashFunctions.crc32(key, offset, length) >>> 16) & 0x7FFF;
      case "crc32a" -> HashFunctions::crc32;
      case "murmur" -> HashFunctions::murmur;
      case "hsieh" -> (key, offset, length) -> HashFunctions.hsieh(key, offset, length, charMask);
      case "jenkins" -> HashFunctions::jenkins;
      case "one_at_a_time" ->
          (key, offset, length) -> HashFunctions.oneAtATime(key, offset, length, charMask);
      default ->
          throw new BadInputException(
              "The hash '%s' is not supported. Choose from %s."
                  .formatted(
                      KeyEscaping.toPrintable(name), String.join(", ", TWEMPROXY_HASH_NAMES)));
    };
  }

  /** The hash of the key's tag, or of the whole key if it has none. */
  long hashKey(HashTagSyntax tagSyntax, byte[] key, int offset, int length) {
    long tag = tagSyntax.findTag(key, offset, length);
    return tag < 0
        ? function.hashKey(key, offset, length)
        : function.hashKey(key, HashSlots.getTagOffset(tag), HashSlots.getTagLength(tag));
  }
}
