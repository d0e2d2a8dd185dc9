package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.live.scan.ServerCapabilities.NoTouchState;
import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.resp.RespValue;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.collectors.source.KeyRecord;
import dev.skewscope.model.snapshot.BigKeyThresholds;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.stats.KeyBytes;
import dev.skewscope.model.text.KeyEscaping;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * State machine for one key: MEMORY USAGE, TYPE, PTTL, OBJECT ENCODING and the length command, each
 * only if needed.
 */
final class KeyInspection {
  /**
   * A string of this size is always reported, so its type is read immediately in case the scan is
   * aborted.
   */
  private static final long ALWAYS_REPORTED_BYTES = BigKeyThresholds.DEFAULT.stringBytes() / 4;

  enum InspectionPurpose {
    /** Reads the accurate size, and the length if the key may have many elements. */
    COUNT,
    /** Reads every detail that is safe to read. */
    DESCRIBE,
    /** As {@link #DESCRIBE}, with the idle time or the LFU counter. */
    EXPORT,
    TYPE_AND_TTL
  }

  enum InspectionStep {
    SIZE,
    TYPE,
    /** CLIENT NO-TOUCH, if it was deferred. */
    NO_TOUCH,
    DEEP_SIZE,
    TTL,
    ENCODING,
    /** OBJECT IDLETIME or OBJECT FREQ, before a length command can change its result. */
    ACCESS_CLOCK,
    LENGTH,

    CONSUMER_GROUPS,
    /** INFO memory, to cap a size that exceeds the node's last known memory. */
    NODE_MEMORY
  }

  final byte[] key;
  private final InspectionPurpose purpose;
  private final KeyInspectionPolicy policy;
  private final BigKeyThresholds thresholds;
  private final Consumer<KeyInspection> onComplete;
  private int nextStepIndex;
  private long bytes;
  private String type = "";
  private String encoding = "";
  private @Nullable Long length;
  private @Nullable Long ttlMillis;
  private KeyDetail.@Nullable ConsumerGroups consumerGroups;
  private boolean ttlFailed;
  private long accessClock = KeyRecord.UNKNOWN;
  private boolean asking;
  private boolean isRestarted;
  private boolean keyMissing;
  private @Nullable ServerException failure;

  /** {@code bytes} is negative if the key has not been sized. */
  KeyInspection(
      byte[] key,
      long bytes,
      InspectionPurpose purpose,
      KeyInspectionPolicy policy,
      Consumer<KeyInspection> onComplete) {
    this.key = key;
    this.bytes = bytes;
    this.purpose = purpose;
    this.policy = policy;
    thresholds = policy.getThresholds(key);
    this.onComplete = onComplete;
  }

  /** Null when no step remains. */
  @Nullable InspectionStep getNextStep() {
    InspectionStep[] allSteps = InspectionStep.values();
    while (nextStepIndex < allSteps.length && !needsStep(allSteps[nextStepIndex])) {
      nextStepIndex++;
    }
    return nextStepIndex == allSteps.length || keyMissing ? null : allSteps[nextStepIndex];
  }

  AllowedCommand getCommand(InspectionStep step) {
    return switch (step) {
      case SIZE, DEEP_SIZE -> AllowedCommand.MEMORY_USAGE;
      case TYPE -> AllowedCommand.TYPE;
      case NO_TOUCH -> AllowedCommand.CLIENT_NO_TOUCH;
      case TTL -> AllowedCommand.PTTL;
      case CONSUMER_GROUPS -> AllowedCommand.XINFO_GROUPS;
      case NODE_MEMORY -> AllowedCommand.INFO;
      case ENCODING -> AllowedCommand.OBJECT_ENCODING;
      case ACCESS_CLOCK ->
          policy.usesLfu() ? AllowedCommand.OBJECT_FREQ : AllowedCommand.OBJECT_IDLETIME;
      case LENGTH -> Objects.requireNonNull(KeyInspectionPolicy.getLengthCommand(type));
    };
  }

  int getStepCount(InspectionStep step) {
    return 1 + (step == InspectionStep.DEEP_SIZE ? policy.getDeepSamplingSteps(type, bytes) : 0);
  }

  /** Whether each command must be preceded by ASKING, as for a key that is being imported. */
  boolean needsAsking() {
    return asking;
  }

  void handleReply(InspectionStep step, RespValue reply) {
    nextStepIndex++;
    if (reply.isNil()) {
      keyMissing = true;
      return;
    }
    switch (step) {
      case SIZE, DEEP_SIZE -> bytes = reply.asLong();
      case TYPE -> {
        type = KeyEscaping.toPrintable(reply.asString());
        keyMissing = type.equals("none");
      }
      case TTL -> {
        ttlMillis = reply.asLong() < 0 ? null : reply.asLong();
        keyMissing = reply.asLong() == -2;
      }
      case NO_TOUCH -> policy.setNoTouch(NoTouchState.ON);
      case ENCODING -> encoding = reply.asString();
      case ACCESS_CLOCK -> accessClock = reply.asLong();
      case LENGTH -> length = reply.asLong();
      case CONSUMER_GROUPS -> consumerGroups = parseConsumerGroups(reply);
      case NODE_MEMORY -> {
        policy.updateMaxKeyBytes(ServerCapabilities.parseInfo(reply));
        bytes = Math.min(bytes, policy.getMaxKeyBytes());
      }
    }
  }

  void handleError(InspectionStep step, ServerException error) {
    ErrorKind errorKind = error.getKind();
    if (step == InspectionStep.NO_TOUCH) {
      policy.setNoTouch(NoTouchState.UNAVAILABLE);
      nextStepIndex++;
    } else if (errorKind == ErrorKind.MOVED && !asking) {
      asking = true;
    } else if (errorKind == ErrorKind.WRONG_TYPE && !isRestarted) {
      isRestarted = true;
      nextStepIndex = 0;
      bytes = -1;
    } else if (errorKind == ErrorKind.ASK) {
      keyMissing = true;
    } else if (step == InspectionStep.SIZE
        || (step == InspectionStep.TYPE && purpose == InspectionPurpose.EXPORT)) {
      failure = error;
      nextStepIndex++;
    } else {
      ttlFailed |= step == InspectionStep.TTL;
      nextStepIndex++;
    }
  }

  void finish() {
    onComplete.accept(this);
  }

  /** Whether the key expired, was deleted or has migrated. */
  boolean isKeyMissing() {
    return keyMissing;
  }

  /** The error that prevented sizing the key, if any. */
  @Nullable ServerException getFailure() {
    return failure;
  }

  /** Empty if it was not read. */
  String getType() {
    return type;
  }

  long getBytes() {
    return Math.max(0, bytes);
  }

  /** An upper bound on the element count if the length was not read; otherwise 0. */
  long getMaxUnmeasuredElements() {
    return length == null ? policy.estimateMaxElements(type, encoding, getBytes()) : 0;
  }

  @Nullable KeyDetail getDetail() {
    return keyMissing || !needsDetail()
        ? null
        : new KeyDetail(
            type,
            getBytes(),
            length,
            ttlMillis,
            isExtrapolated() ? true : null,
            consumerGroups,
            accessClock < 0 || policy.usesLfu() ? null : accessClock);
  }

  private static KeyDetail.ConsumerGroups parseConsumerGroups(RespValue reply) {
    List<Map<String, RespValue>> groups = reply.asList().stream().map(RespValue::asMap).toList();
    ToLongFunction<String> sumField =
        field ->
            groups.stream()
                .map(group -> group.get(field))
                .filter(Objects::nonNull)
                .mapToLong(RespValue::asLong)
                .sum();
    return new KeyDetail.ConsumerGroups(
        groups.size(), sumField.applyAsLong("consumers"), sumField.applyAsLong("pending"));
  }

  /** Resets {@code keyRecord} to this key of {@code database}, with all that was read. */
  KeyRecord copyTo(KeyRecord keyRecord, int database) {
    keyRecord.reset(database, key, 0, key.length, getBytes()).setDetail(getDetail());
    if (ttlFailed) {
      keyRecord.setTtlMillis(KeyRecord.UNKNOWN);
    }
    return policy.usesLfu()
        ? keyRecord.setLfuCounter((int) accessClock)
        : keyRecord.setIdleSeconds(accessClock);
  }

  private boolean isExtrapolated() {
    boolean isCompact =
        encoding.equals("listpack") || encoding.equals("ziplist") || encoding.equals("intset");
    return !isCompact
        && policy.isExtrapolated(type, length == null ? getMaxUnmeasuredElements() : length, bytes);
  }

  private boolean hasLength() {
    return KeyInspectionPolicy.getLengthCommand(type) != null;
  }

  private boolean needsStep(InspectionStep step) {
    boolean needsSize = purpose != InspectionPurpose.TYPE_AND_TTL;
    return switch (step) {
      case SIZE -> needsSize && bytes < 0;
      case TYPE ->
          switch (purpose) {
            case DESCRIBE, EXPORT -> true;
            case TYPE_AND_TTL -> policy.shouldInspectExamples();
            case COUNT ->
                bytes >= policy.getInspectionThreshold()
                    || (bytes >= 0 && policy.mayBeBig(thresholds, "", "", bytes));
          };
      case NO_TOUCH -> needsSize && hasLength() && policy.isNoTouchDeferred();
      // A large key is always sized again, in case it was replaced before TYPE was read.
      case DEEP_SIZE ->
          needsSize
              && hasLength()
              && (bytes >= ALWAYS_REPORTED_BYTES || policy.needsDeepSampling(type, bytes));
      case TTL -> needsDetail() && policy.shouldReadTtl();
      case ENCODING -> needsSize && policy.needsEncoding(thresholds, type, bytes);
      case ACCESS_CLOCK ->
          purpose == InspectionPurpose.EXPORT
              || (!needsSize && ttlMillis == null && policy.shouldSampleIdleTimes());
      case LENGTH ->
          needsSize
              && needsDetail()
              && hasLength()
              && policy.canReadLength(thresholds, type, encoding, bytes);
      case CONSUMER_GROUPS ->
          needsSize
              && type.equals("stream")
              && bytes
                  >= Math.min(thresholds.collectionBytes(), BigKeyThresholds.DEFAULT.findMinBytes())
              && length != null;
      case NODE_MEMORY ->
          needsSize && KeyInspectionPolicy.isCollection(type) && bytes > policy.getMaxKeyBytes();
    };
  }

  /**
   * Other keys' details are read after the scan if they are reported. That is impossible for a key
   * whose name the aggregator truncates.
   */
  private boolean needsDetail() {
    return !type.isEmpty()
        && (purpose != InspectionPurpose.COUNT
            || bytes >= ALWAYS_REPORTED_BYTES
            || policy.mayBeBig(thresholds, type, "", bytes)
            || key.length > KeyBytes.MAX_BYTES
            || (policy.estimateMaxElements(type, "", bytes)
                    >= BigKeyThresholds.DEFAULT.elements() / 10
                && policy.canReadLength(thresholds, type, "", bytes)));
  }
}
