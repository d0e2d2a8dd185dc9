package dev.skewscope.model.sharding;

import static java.lang.Integer.rotateLeft;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.security.DigestException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.codec.digest.MurmurHash2;

/**
 * The hash functions of proxies and clients, over a slice of bytes. Where one takes a {@code
 * charMask}, twemproxy reads bytes as C's {@code char}: -1 keeps their sign, and 0xFF drops it.
 */
final class HashFunctions {
  private static final Hasher64 XXH64 = Hashing.xxh64();
  private static final int[] JENKINS_MIX = {4, 6, 8, 16, 19, 4};
  private static final int[] JENKINS_FINAL = {14, 11, 25, 16, 4, 14, 24};
  private static final ThreadLocal<MessageDigest> MD5 =
      ThreadLocal.withInitial(DigestUtils::getMd5Digest);
  private static final ThreadLocal<byte[]> SCRATCH = ThreadLocal.withInitial(() -> new byte[1024]);

  private HashFunctions() {}

  static int crc32(byte[] key, int offset, int length) {
    CRC32 crc = new CRC32();
    crc.update(key, offset, length);
    return (int) crc.getValue();
  }

  /** The first little-endian word of the MD5. */
  static int md5(byte[] key, int offset, int length) {
    return readLittleEndian(md5Digest(key, offset, length), 0, 4);
  }

  /** All four little-endian words of the MD5. */
  static int[] md5Words(byte[] text) {
    byte[] digest = md5Digest(text, 0, text.length);
    int[] words = new int[4];
    Arrays.setAll(words, word -> readLittleEndian(digest, word * 4, word * 4 + 4));
    return words;
  }

  private static byte[] md5Digest(byte[] key, int offset, int length) {
    MessageDigest md5 = MD5.get();
    byte[] digest = SCRATCH.get();
    md5.update(key, offset, length);
    try {
      md5.digest(digest, 0, digest.length);
    } catch (DigestException e) {
      throw new IllegalStateException(e);
    }
    return digest;
  }

  static int murmur(byte[] key, int offset, int length) {
    return MurmurHash2.hash32(
        copyToScratchBuffer(key, offset, length), length, 0xDEADBEEF * length);
  }

  static long murmur64(byte[] key, int offset, int length) {
    return MurmurHash2.hash64(copyToScratchBuffer(key, offset, length), length, 0x1234ABCD);
  }

  static long xxHash64(byte[] key, int offset, int length) {
    return XXH64.hashBytesToLong(key, offset, length);
  }

  static int fnv1(byte[] key, int offset, int length, int basis, int prime, int charMask) {
    int hash = basis;
    for (int index = offset; index < offset + length; index++) {
      hash = (hash * prime) ^ (key[index] & charMask);
    }
    return hash;
  }

  static int fnv1a(byte[] key, int offset, int length, int basis, int prime, int charMask) {
    int hash = basis;
    for (int index = offset; index < offset + length; index++) {
      hash = (hash ^ (key[index] & charMask)) * prime;
    }
    return hash;
  }

  static int oneAtATime(byte[] key, int offset, int length, int charMask) {
    int hash = 0;
    for (int index = offset; index < offset + length; index++) {
      hash = xorShiftRight((hash + (key[index] & charMask)) * 1025, 6);
    }
    return xorShiftRight(hash * 9, 11) * 32_769;
  }

  /** Paul Hsieh's SuperFastHash, started from 0 instead of the length. */
  static int hsieh(byte[] key, int offset, int length, int charMask) {
    int end = offset + length;
    int hash = 0;
    int index = offset;
    for (; index + 4 <= end; index += 4) {
      int word = readLittleEndian(key, index, end);
      hash = mixBits(hash + (word & 0xFFFF), 16, (word >>> 16) << 11, 11);
    }
    hash += readLittleEndian(key, index, Math.min(end, index + 2));
    hash =
        switch (end - index) {
          case 3 -> mixBits(hash, 16, (key[index + 2] & charMask) << 18, 11);
          case 2 -> mixBits(hash, 11, 0, 17);
          case 1 -> mixBits(hash, 10, 0, 1);
          default -> hash;
        };
    return mixBits(mixBits(mixBits(hash, 3, 0, 5), 4, 0, 17), 25, 0, 6);
  }

  /** Bob Jenkins's lookup3 with the seed 13. Each round rotates the roles of its three words. */
  static int jenkins(byte[] key, int offset, int length) {
    int end = offset + length;
    int a = 0xDEADBEEF + length + 13;
    int b = a;
    int c = a;
    for (int index = offset; index < end; index += 12) {
      a += readLittleEndian(key, index, end);
      b += readLittleEndian(key, index + 4, end);
      c += readLittleEndian(key, index + 8, end);
      for (int round = 0; index + 12 < end && round < JENKINS_MIX.length; round++) {
        int mixed = (a - c) ^ rotateLeft(c, JENKINS_MIX[round]);
        a = b;
        b += c;
        c = mixed;
      }
    }
    for (int rotation : JENKINS_FINAL) {
      int mixed = (c ^ b) - rotateLeft(b, rotation);
      c = a;
      a = b;
      b = mixed;
    }
    return b;
  }

  private static int xorShiftRight(int hash, int rightShift) {
    return hash ^ (hash >>> rightShift);
  }

  private static int mixBits(int hash, int leftShift, int input, int rightShift) {
    int mixed = hash ^ (hash << leftShift) ^ input;
    return mixed + (mixed >>> rightShift);
  }

  /** Up to four bytes; those from {@code end} on count as 0. */
  private static int readLittleEndian(byte[] bytes, int from, int end) {
    int word = 0;
    for (int index = Math.min(end, from + 4) - 1; index >= from; index--) {
      word = (word << 8) | (bytes[index] & 0xFF);
    }
    return word;
  }

  // The library hashes from the start of an array only.
  private static byte[] copyToScratchBuffer(byte[] key, int offset, int length) {
    byte[] scratch = SCRATCH.get();
    byte[] copy = length <= scratch.length ? scratch : new byte[length];
    System.arraycopy(key, offset, copy, 0, length);
    return copy;
  }
}
