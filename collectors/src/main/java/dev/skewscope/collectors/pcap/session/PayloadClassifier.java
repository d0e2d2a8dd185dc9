package dev.skewscope.collectors.pcap.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.skewscope.collectors.pcap.packet.TcpSegment;
import org.jspecify.annotations.Nullable;

/** Recognizes a protocol by the first bytes of a segment. */
final class PayloadClassifier {
  private static final int MAX_NAME_BYTES = 40;

  private PayloadClassifier() {}

  /** Returns the command name if the payload starts like a RESP request; otherwise null. */
  static @Nullable String findCommandName(TcpSegment segment) {
    byte[] bytes = segment.buffer();
    int end = segment.getEndOffset();
    int start = skipLengthLine(bytes, skipLengthLine(bytes, segment.offset(), end, '*'), end, '$');
    int offset = start;
    while (offset < end && offset - start <= MAX_NAME_BYTES && isNameByte(bytes[offset])) {
      offset++;
    }
    return offset > start && offset < end && bytes[offset] == '\r'
        ? new String(bytes, start, offset - start, ISO_8859_1)
        : null;
  }

  /** Whether the payload starts with the header of a TLS handshake or application data record. */
  static boolean isTlsRecord(TcpSegment segment) {
    byte[] bytes = segment.buffer();
    int offset = segment.offset();
    return segment.capturedLength() >= 5
        && (bytes[offset] == 22 || bytes[offset] == 23)
        && bytes[offset + 1] == 3
        && bytes[offset + 2] >= 1
        && bytes[offset + 2] <= 3;
  }

  /** Returns the index after a line of {@code type} and digits, or else {@code end}. */
  private static int skipLengthLine(byte[] bytes, int start, int end, char type) {
    if (start >= end || bytes[start] != type) {
      return end;
    }
    int offset = start + 1;
    while (offset < end && bytes[offset] >= '0' && bytes[offset] <= '9') {
      offset++;
    }
    return offset > start + 1 && offset + 2 <= end && bytes[offset] == '\r' ? offset + 2 : end;
  }

  private static boolean isNameByte(byte value) {
    return value > 0 && (Character.isLetterOrDigit(value) || "._-".indexOf(value) >= 0);
  }
}
