package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.model.pattern.ShapeAggregator;
import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.stats.KeyBytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/**
 * A uniform sample of calls, each with its client and some of its keys. It uses reservoir sampling
 * with skips (Li's algorithm L), so a call that is not sampled costs one comparison.
 */
final class CallReservoir {
  private static final int MAX_KEYS_PER_CALL = 4;

  /** A sampled call. It is overwritten when another call replaces it. */
  static final class Call {
    int clientId;
    long operandHash;
    int keyCount;

    /** How many of the call's keys each of {@code keys} represents. */
    double keyWeight;

    final List<SampledKey> keys = new ArrayList<>(1);
  }

  /** A key's hashes, and the part of its name that determines its shape. */
  static final class SampledKey {
    long hash;

    /** 0 if the key has no hash tag. */
    long tagHash;

    private byte[] prefix = {};
    private int prefixLength;

    byte[] copyPrefix() {
      return Arrays.copyOf(prefix, prefixLength);
    }

    private void copyFrom(CommandEvent event, int keyIndex) {
      byte[] buffer = event.getKeyBuffer();
      int offset = event.getKeyOffset(keyIndex);
      int length = event.getKeyLength(keyIndex);
      long tag = HashSlots.findTag(buffer, offset, length);
      hash = KeyBytes.hash(buffer, offset, length, event.getDatabase());
      tagHash =
          tag < 0
              ? 0
              : KeyBytes.hash(buffer, HashSlots.getTagOffset(tag), HashSlots.getTagLength(tag), 0);
      prefixLength = Math.min(length, ShapeAggregator.SIGNIFICANT_KEY_BYTES);
      if (prefix.length < prefixLength) {
        prefix = new byte[prefixLength + Long.BYTES];
      }
      System.arraycopy(buffer, offset, prefix, 0, prefixLength);
    }
  }

  private final int capacity;
  private final List<Call> calls = new ArrayList<>();

  /** Seeded, so that the same input gives the same report. */
  private final SplittableRandom random = new SplittableRandom(0);

  private long offeredCount;
  private long nextSampledCount = 1;
  private double threshold = 1;

  CallReservoir(int capacity) {
    this.capacity = capacity;
  }

  void offer(CommandEvent event, int clientId, long operandHash) {
    if (++offeredCount == nextSampledCount) {
      store(event, clientId, operandHash);
    }
  }

  List<Call> getCalls() {
    return calls;
  }

  /** How many offered calls each sampled call represents. */
  double getCallWeight() {
    return (double) offeredCount / Math.max(1, calls.size());
  }

  private void store(CommandEvent event, int clientId, long operandHash) {
    boolean isFull = calls.size() == capacity;
    Call call = isFull ? calls.get(random.nextInt(capacity)) : new Call();
    if (!isFull) {
      calls.add(call);
    }
    int totalKeys = event.getKeyCount();
    call.clientId = clientId;
    call.operandHash = operandHash;
    call.keyCount = Math.min(totalKeys, MAX_KEYS_PER_CALL);
    call.keyWeight = (double) totalKeys / Math.max(1, call.keyCount);
    int firstKey = totalKeys > MAX_KEYS_PER_CALL ? random.nextInt(totalKeys) : 0;
    for (int index = 0; index < call.keyCount; index++) {
      if (index == call.keys.size()) {
        call.keys.add(new SampledKey());
      }
      call.keys.get(index).copyFrom(event, (firstKey + index) % totalKeys);
    }
    nextSampledCount++;
    if (calls.size() == capacity) {
      threshold *= Math.exp(-random.nextExponential() / capacity);
      nextSampledCount += (long) (random.nextExponential() / -Math.log1p(-threshold));
    }
  }
}
