package dev.skewscope.model.redis;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a packet capture shows of a reply, without its values.
 *
 * @param bytes its size on the wire
 * @param latencyMicros from the request's last byte to the reply's last; negative for a command
 *     inside a transaction
 * @param errorCode such as {@code MOVED}; null unless {@code kind} is {@code ERROR}
 * @param keyReplies one for each key of an MGET; otherwise empty
 */
public record CommandReply(
    Kind kind,
    long bytes,
    long latencyMicros,
    @Nullable String errorCode,
    List<CommandReply> keyReplies) {
  public enum Kind {
    VALUE,
    NULL,
    /** An array, map or set with no elements. */
    EMPTY,
    ERROR
  }

  /** The bytes of one key's part of the reply. Keys without a part of their own share evenly. */
  public long getBytes(int keyIndex, int keyCount) {
    return keyReplies.size() == keyCount ? keyReplies.get(keyIndex).bytes : bytes / keyCount;
  }

  /** Whether a read of the key, with access type {@code access}, found nothing. */
  public boolean isMiss(int keyIndex, int keyCount, KeyAccessType access) {
    Kind keyKind = keyReplies.size() == keyCount ? keyReplies.get(keyIndex).kind : kind;
    return keyKind == Kind.EMPTY
        ? access == KeyAccessType.READ_COLLECTION
        : keyKind == Kind.NULL
            && (access.returnsFullValue() || (access == KeyAccessType.READ && keyCount == 1));
  }

  public boolean isRedirect() {
    return "MOVED".equals(errorCode) || "ASK".equals(errorCode) || "REDIRECT".equals(errorCode);
  }
}
