package dev.skewscope.model.sharding;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Consistent hashing: each shard has many points, and a key maps to the point next to its hash. */
final class HashRing implements HashToNodeMap {
  private final long[] points;
  private final int[] owners;
  private final boolean clockwise;

  private record Point(long position, int node) {}

  /**
   * @param ringPoints of several points at one position, the first wins
   * @param clockwise whether a key maps to the point at or above its hash, rather than at or below
   */
  private HashRing(List<Point> ringPoints, boolean clockwise) {
    ringPoints.sort(Comparator.comparingLong(Point::position));
    long[] positions = new long[ringPoints.size()];
    this.owners = new int[ringPoints.size()];
    int count = 0;
    for (Point point : ringPoints) {
      if (count == 0 || positions[count - 1] != point.position) {
        positions[count] = point.position;
        owners[count++] = point.node;
      }
    }
    this.points = Arrays.copyOf(positions, count);
    this.clockwise = clockwise;
  }

  static HashRing of(ShardingScheme scheme) {
    ShardingAlgorithm algorithm = ShardingAlgorithm.of(scheme);
    List<String> addresses = scheme.getAddresses();
    List<ShardingScheme.Shard> shards = ModuloTable.sortShards(scheme);
    long totalWeight = shards.stream().mapToLong(ShardingScheme.Shard::weight).sum();
    List<Point> ringPoints = new ArrayList<>();
    for (int step = 0; step < shards.size(); step++) {
      // Where points collide, twemproxy keeps the first shard and the clients keep the last.
      int index = algorithm == ShardingAlgorithm.KETAMA ? step : shards.size() - 1 - step;
      ShardingScheme.Shard shard = shards.get(index);
      int node = addresses.indexOf(shard.address());
      byte[] prefix = KeyEscaping.unescape(getPointPrefix(algorithm, shard, index));
      long count = computePointCount(algorithm, scheme, shard.weight(), totalWeight);
      if (ringPoints.size() + count > Placement.MAX_POINTS) {
        throw Placement.createTooManyPointsException();
      }
      long end = ringPoints.size() + count;
      for (int number = 0; ringPoints.size() < end; number++) {
        for (long position : computePositions(algorithm, prefix, number)) {
          ringPoints.add(new Point(position, node));
        }
      }
    }
    if (ringPoints.isEmpty()) {
      throw new BadInputException("The ring has no points. Give it more virtual nodes.");
    }
    boolean clockwise =
        switch (algorithm) {
          case KETAMA, PREDIS_KETAMA, JEDIS, JEDIS_MD5 -> true;
          default -> false;
        };
    return new HashRing(ringPoints, clockwise);
  }

  @Override
  public int findNodeByHash(long hash) {
    return owners[Math.floorMod(findPointIndex(hash), points.length)];
  }

  /** Whether every hash in the range {@code from} to {@code to} maps to the same point. */
  boolean mapsToSamePoint(long from, long to) {
    return findPointIndex(from) == findPointIndex(to);
  }

  @Override
  public double[] computeHashShares(int nodeCount, int hashBits) {
    double hashSpaceSize = Math.pow(2, hashBits);
    double from = hashBits == Long.SIZE ? -hashSpaceSize / 2 : 0;
    double end = from + hashSpaceSize;
    double[] shares = new double[nodeCount];
    for (int arc = 0; arc <= points.length; arc++) {
      double to = arc == points.length ? end : Math.min(end, (double) points[arc]);
      shares[owners[Math.floorMod(clockwise ? arc : arc - 1, points.length)]] +=
          (to - from) / hashSpaceSize;
      from = to;
    }
    return shares;
  }

  private int findPointIndex(long hash) {
    int searchResult = Arrays.binarySearch(points, hash);
    return searchResult >= 0 ? searchResult : -searchResult - (clockwise ? 1 : 2);
  }

  private static long computePointCount(
      ShardingAlgorithm algorithm, ShardingScheme scheme, int weight, long totalWeight) {
    int shardCount = scheme.shards().size();
    return switch (algorithm) {
      // In single precision as twemproxy does it, where some even pools get 156 points each.
      case KETAMA ->
          4 * (long) ((float) weight / (float) totalWeight * scheme.points() / 4 * shardCount);
      case PREDIS -> Math.round((double) weight / totalWeight * shardCount * scheme.points());
      case PREDIS_KETAMA ->
          4 * (long) ((double) weight / totalWeight * shardCount * (scheme.points() / 4.0));
      case JEDIS, JEDIS_MD5 -> (long) scheme.points() * weight;
      default -> scheme.points();
    };
  }

  /** The text that is hashed for each of a shard's points, before the point's number. */
  private static String getPointPrefix(
      ShardingAlgorithm algorithm, ShardingScheme.Shard shard, int index) {
    return switch (algorithm) {
      case KETAMA, PREDIS_KETAMA -> shard.name() + "-";
      case JEDIS, JEDIS_MD5 ->
          shard.name().equals(shard.address()) ? "SHARD-" + index + "-NODE-" : shard.name() + "*";
      default -> shard.name() + ":";
    };
  }

  /** Ketama derives four points from each hash, and the other algorithms one. */
  private static long[] computePositions(ShardingAlgorithm algorithm, byte[] prefix, int number) {
    String digits = Integer.toString(number);
    byte[] text = Arrays.copyOf(prefix, prefix.length + digits.length());
    for (int index = 0; index < digits.length(); index++) {
      text[prefix.length + index] = (byte) digits.charAt(index);
    }
    return switch (algorithm) {
      case JEDIS -> new long[] {HashFunctions.murmur64(text, 0, text.length)};
      case JEDIS_MD5 -> toUnsignedLongs(HashFunctions.md5(text, 0, text.length));
      case KETAMA, PREDIS_KETAMA -> toUnsignedLongs(HashFunctions.md5Words(text));
      case REDIS_RB, REDIS_RB5 ->
          toUnsignedLongs(Integer.reverseBytes(HashFunctions.md5(text, 0, text.length)));
      default -> toUnsignedLongs(HashFunctions.crc32(text, 0, text.length));
    };
  }

  private static long[] toUnsignedLongs(int... words) {
    long[] positions = new long[words.length];
    Arrays.setAll(positions, index -> Integer.toUnsignedLong(words[index]));
    return positions;
  }
}
