package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.live.scan.ServerCapabilities.NoTouchState;
import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.CommandBatch;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.model.snapshot.BigKeyThresholds;
import dev.skewscope.model.snapshot.KeyLimit;
import dev.skewscope.model.text.KeyEscaping;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides which keys need more than one command on this server, and which commands are safe to
 * send.
 */
final class KeyInspectionPolicy {
  /** At 16 or more bytes per element, this samples every element of a key under 4 KiB. */
  static final int INITIAL_SAMPLES = 256;

  /** Sampling this many elements takes a few milliseconds at most. */
  static final int DEEP_SAMPLES = 10_000;

  static final CommandBatch.KeyCommand DEEP_USAGE = getUsageCommand(DEEP_SAMPLES);

  /** The entries in one node of a list or stream, which MEMORY USAGE samples as a unit. */
  private static final int ENTRIES_PER_NODE = 100;

  private static final int BYTES_PER_NODE = 4096;

  /** A small integer in a listpack or an intset. */
  private static final double PACKED_ELEMENT_BYTES = 2;

  private static final double COMPRESSED_ELEMENT_BYTES = 0.02;
  private static final double STREAM_ENTRY_BYTES = 8;
  private static final double ARRAY_ENTRY_BYTES = 8;

  private static final CommandBatch.KeyCommand PLAIN_USAGE =
      new CommandBatch.KeyCommand(AllowedCommand.MEMORY_USAGE);
  private static final CommandBatch.KeyCommand SAMPLED_USAGE = getUsageCommand(INITIAL_SAMPLES);
  private static final Map<String, AllowedCommand> LENGTH_COMMANDS =
      Map.of(
          "string", AllowedCommand.STRLEN,
          "hash", AllowedCommand.HLEN,
          "list", AllowedCommand.LLEN,
          "set", AllowedCommand.SCARD,
          "zset", AllowedCommand.ZCARD,
          "stream", AllowedCommand.XLEN,
          "array", AllowedCommand.ARCOUNT);

  private final boolean usesLfu;
  private final boolean shouldInspectExamples;
  private final boolean shouldReadTtl;
  private final boolean shouldSampleIdleTimes;
  private final boolean hasExactSizes;
  private final double listElementBytes;
  private final double tableElementBytes;
  private final long thresholdBytes;
  private final List<KeyLimit> limits;
  private final BigKeyThresholds strictestThresholds;
  private long maxKeyBytes;
  private NoTouchState noTouch;

  KeyInspectionPolicy(ServerCapabilities capabilities) {
    this(capabilities, List.of());
  }

  KeyInspectionPolicy(ServerCapabilities capabilities, List<KeyLimit> limits) {
    shouldReadTtl = !capabilities.isFullWithoutTtls();
    shouldInspectExamples = shouldReadTtl || !capabilities.evictsAnyKey();
    shouldSampleIdleTimes = capabilities.hasUsableIdleTimes();
    this.limits = limits;
    strictestThresholds =
        limits.stream()
            .map(KeyLimit::strictest)
            .reduce(BigKeyThresholds.DEFAULT, BigKeyThresholds::min);
    updateMaxKeyBytes(capabilities.info());
    noTouch = capabilities.noTouch();
    usesLfu = capabilities.usesLfu();
    hasExactSizes = capabilities.hasExactSizes();
    boolean compresses = Boolean.TRUE.equals(capabilities.compressesLists());
    listElementBytes = compresses ? COMPRESSED_ELEMENT_BYTES : PACKED_ELEMENT_BYTES;
    tableElementBytes = capabilities.isVersionAtLeast(7, 2) ? 16 : 40;
    if (compresses) {
      thresholdBytes = 900;
    } else {
      thresholdBytes = hasExactSizes && capabilities.compressesLists() != null ? 10_000 : 4096;
    }
  }

  /** Redis 7 allocates 24 KiB at the first PTTL, which a full node pays for with evictions. */
  boolean shouldReadTtl() {
    return shouldReadTtl;
  }

  /**
   * On a full cache without TTLs, an example key yields only its type, and TYPE would evict keys.
   */
  boolean shouldInspectExamples() {
    return shouldInspectExamples;
  }

  boolean isNoTouchDeferred() {
    return noTouch == NoTouchState.DEFERRED;
  }

  void setNoTouch(NoTouchState state) {
    noTouch = state;
  }

  boolean usesLfu() {
    return usesLfu;
  }

  boolean shouldSampleIdleTimes() {
    return shouldSampleIdleTimes;
  }

  /** The MEMORY USAGE command that is sent for every key. */
  CommandBatch.KeyCommand getUsageCommand() {
    return hasExactSizes ? PLAIN_USAGE : SAMPLED_USAGE;
  }

  /** A key below this size in bytes is already sized accurately, and has few elements. */
  long getInspectionThreshold() {
    return thresholdBytes;
  }

  /** The lowest thresholds that apply to {@code key}. They never exceed the defaults. */
  BigKeyThresholds getThresholds(byte[] key) {
    if (BigKeyThresholds.DEFAULT.includes(strictestThresholds)) {
      return BigKeyThresholds.DEFAULT;
    }
    String name = KeyEscaping.escape(key);
    return limits.stream()
        .map(limit -> limit.getThresholds(name))
        .reduce(BigKeyThresholds.DEFAULT, BigKeyThresholds::min);
  }

  /**
   * Whether the key at {@code index} of {@code keyBuffer} needs more than its size of {@code
   * bytes}.
   */
  boolean needsInspection(KeyBuffer keyBuffer, int index, long bytes) {
    return bytes >= thresholdBytes
        || (bytes >= 0
            && mayBeBig(strictestThresholds, "", "", bytes)
            && mayBeBig(getThresholds(keyBuffer.getName(index)), "", "", bytes));
  }

  /** The type or the encoding is empty if unknown. */
  boolean mayBeBig(BigKeyThresholds thresholds, String type, String encoding, long bytes) {
    return bytes >= (type.isEmpty() ? thresholds.findMinBytes() : thresholds.getMinBytes(type))
        || estimateMaxElements(type, encoding, bytes) >= thresholds.elements();
  }

  /** Whether {@link #DEEP_USAGE} reads only a part of a key with {@code elementCount}. */
  boolean isExtrapolated(String type, long elementCount, long bytes) {
    boolean hasNodes = type.equals("list") || type.equals("stream");
    long nodeCount =
        Math.min(elementCount, Math.max(elementCount / ENTRIES_PER_NODE, bytes / BYTES_PER_NODE));
    return !hasExactSizes
        && isCollection(type)
        && (hasNodes ? nodeCount : elementCount) > DEEP_SAMPLES;
  }

  /** The node's memory above its startup level, at the last INFO; unlimited if INFO omits it. */
  long getMaxKeyBytes() {
    return maxKeyBytes;
  }

  void updateMaxKeyBytes(InfoReply info) {
    Long usedBytes = info.findLong("used_memory");
    Long startup = info.findLong("used_memory_startup");
    maxKeyBytes =
        usedBytes == null || startup == null || usedBytes <= startup
            ? Long.MAX_VALUE
            : usedBytes - startup;
  }

  /** Null for a module's type. */
  static @Nullable AllowedCommand getLengthCommand(String type) {
    return LENGTH_COMMANDS.get(type);
  }

  /** Whether elements that were not sampled may be far larger or smaller than those that were. */
  boolean needsDeepSampling(String type, long bytes) {
    return !hasExactSizes && isCollection(type) && bytes >= INITIAL_SAMPLES * 16;
  }

  /** The cost of {@link #DEEP_USAGE}, at about five elements per step. */
  int getDeepSamplingSteps(String type, long bytes) {
    return needsDeepSampling(type, bytes)
        ? (int) Math.min(DEEP_SAMPLES, bytes / tableElementBytes) / 5
        : 0;
  }

  /** Whether OBJECT ENCODING could make the length command, which touches the key, unnecessary. */
  boolean needsEncoding(BigKeyThresholds thresholds, String type, long bytes) {
    boolean hasTable = type.equals("hash") || type.equals("set") || type.equals("zset");
    return hasTable
        && noTouch != NoTouchState.ON
        && bytes < thresholds.collectionBytes()
        && canReadLength(thresholds, type, "", bytes);
  }

  /** A length command updates the key's LRU or LFU clock unless the server supports NO-TOUCH. */
  boolean canReadLength(BigKeyThresholds thresholds, String type, String encoding, long bytes) {
    return noTouch == NoTouchState.ON || mayBeBig(thresholds, type, encoding, bytes);
  }

  /**
   * The maximum element count that fits in {@code bytes}. {@code type} and {@code encoding} are
   * empty if unknown.
   */
  long estimateMaxElements(String type, String encoding, long bytes) {
    if (!type.isEmpty() && !isCollection(type)) {
      return 0;
    }
    double elementBytes =
        switch (type) {
          case "", "list" -> listElementBytes;
          case "stream" -> STREAM_ENTRY_BYTES;
          case "array" -> ARRAY_ENTRY_BYTES;
          default ->
              encoding.equals("hashtable") || encoding.equals("skiplist")
                  ? tableElementBytes
                  : PACKED_ELEMENT_BYTES;
        };
    return (long) (bytes / elementBytes);
  }

  static boolean isCollection(String type) {
    return LENGTH_COMMANDS.containsKey(type) && !type.equals("string");
  }

  private static CommandBatch.KeyCommand getUsageCommand(int sampleCount) {
    return new CommandBatch.KeyCommand(
        AllowedCommand.MEMORY_USAGE, "SAMPLES", Integer.toString(sampleCount));
  }
}
