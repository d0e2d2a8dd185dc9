package dev.skewscope.model.sharding;

import dev.skewscope.model.snapshot.ShardingScheme;

/**
 * At most 16 bits of one hash of a key: the bits that determine its node under one kind of scheme.
 *
 * @param modulus the hash is reduced modulo this value; if it is 0, the highest bits are kept
 */
record HashProjection(KeyHash hash, int modulus, HashTagSyntax tagSyntax) {
  private static final int BITS = 16;

  /** A multiple of every number up to 12, and of 14, 15, 16, 18, 20 and 24 among others. */
  private static final int DEFAULT_MODULUS = 55_440;

  static HashProjection of(ShardingScheme scheme) {
    ShardingAlgorithm algorithm = ShardingAlgorithm.of(scheme);
    int modulus =
        switch (algorithm.getFamily()) {
          case RING, RENDEZVOUS -> 0;
          case SLOTS -> scheme.points() <= 1 << BITS ? scheme.points() : DEFAULT_MODULUS;
          case MODULO, RANGES -> DEFAULT_MODULUS;
        };
    return new HashProjection(
        KeyHash.fromName(scheme.hash()), modulus, algorithm.createTagSyntax(scheme.hashTag()));
  }

  HashProjection withoutTags() {
    return new HashProjection(hash, modulus, HashTagSyntax.NONE);
  }

  /** Names the hash, the kept bits and the tag syntax, such as {@code crc16%16384 whole}. */
  String getName() {
    return hash.name()
        + (modulus == 0 ? ">>" + getDroppedBits() : "%" + modulus)
        + " "
        + tagSyntax.getLabel();
  }

  /**
   * Whether this projection has information on {@code requiredProjection}, for a key with or
   * without a hash tag.
   */
  boolean isCompatibleWith(HashProjection requiredProjection, boolean isTagged) {
    return hash.name().equals(requiredProjection.hash.name())
        && (modulus == 0) == (requiredProjection.modulus == 0)
        && (!isTagged || tagSyntax.equals(requiredProjection.tagSyntax));
  }

  int projectKey(byte[] key, int offset, int length) {
    long fullHash = hash.hashKey(tagSyntax, key, offset, length);
    return modulus == 0 ? (int) (fullHash >>> getDroppedBits()) : Math.floorMod(fullHash, modulus);
  }

  /** Returns a hash that projects to {@code value}, with its other bits from {@code randomBits}. */
  long reconstructHash(int value, long randomBits) {
    if (modulus == 0) {
      return ((long) value << getDroppedBits()) | (randomBits & ((1L << getDroppedBits()) - 1));
    }
    long multiples = Math.max(1, (1L << Math.min(hash.bits(), Integer.SIZE)) / modulus);
    return value + modulus * Math.floorMod(randomBits, multiples);
  }

  long generateRandomHash(long randomBits) {
    return randomBits >>> (Long.SIZE - hash.bits());
  }

  /** Whether the kept bits are sufficient to determine the key's node. */
  boolean determinesNode(int value, HashToNodeMap nodeMap) {
    return switch (nodeMap) {
      case ModuloTable table -> modulus % table.getLength() == 0;
      case HashRing ring ->
          ring.mapsToSamePoint(reconstructHash(value, 0), reconstructHash(value, -1));
      case RendezvousMap _ -> false;
    };
  }

  private int getDroppedBits() {
    return Math.max(0, hash.bits() - BITS);
  }
}
