package dev.skewscope.model.redis;

import java.util.Arrays;

/**
 * The arguments of the line being parsed. Only those that the command's key spec needs are
 * buffered; the others are measured and dropped.
 */
public final class ArgumentBuffer {
  public static final int MAX_KEY_BYTES = 1 << 20;
  static final int MAX_BUFFERED_BYTES = 32 << 20;
  public static final int MAX_BUFFERED_INDEX = 1 << 20;

  private static final int TOO_LONG = -1;

  private byte[] buffer = new byte[48];
  private int bufferedBytes;
  private int[] offsets = new int[3];
  private int[] lengths = new int[3];
  private long[] positions = new long[3];
  private int count;
  private long totalBytes;
  private boolean buffering;
  private boolean overLimit;

  public void clear() {
    count = 0;
    bufferedBytes = 0;
    totalBytes = 0;
    overLimit = false;
  }

  public void beginArgument(boolean shouldBuffer) {
    overLimit |= shouldBuffer && count > MAX_BUFFERED_INDEX;
    buffering = shouldBuffer && !overLimit;
    if (buffering) {
      if (count >= offsets.length) {
        growIndex();
      }
      offsets[count] = bufferedBytes;
      lengths[count] = 0;
      positions[count] = totalBytes;
    }
  }

  public void append(byte[] bytes, int from, int length) {
    totalBytes += length;
    if (buffering && ensureCapacity(length)) {
      System.arraycopy(bytes, from, buffer, bufferedBytes, length);
      bufferedBytes += length;
    }
  }

  public void append(byte value) {
    totalBytes++;
    if (buffering && ensureCapacity(1)) {
      buffer[bufferedBytes++] = value;
    }
  }

  /** Counts bytes of an argument that is not buffered. */
  public void skip(long byteCount) {
    totalBytes += byteCount;
  }

  public void endArgument() {
    if (buffering) {
      lengths[count] = bufferedBytes - offsets[count];
    }
    // Saturates, so that a line of billions of arguments cannot wrap around.
    count += count < Integer.MAX_VALUE - 1 ? 1 : 0;
  }

  /** The number of complete arguments. */
  public int getCount() {
    return count;
  }

  public long getTotalBytes() {
    return totalBytes;
  }

  /** Whether the line's keys were too long or too many to buffer. */
  public boolean isOverLimit() {
    return overLimit;
  }

  /** The heap size of its arrays, which start small because a packet capture retains many. */
  public int getCapacityBytes() {
    return buffer.length + offsets.length * (2 * Integer.BYTES + Long.BYTES);
  }

  public byte[] getBuffer() {
    return buffer;
  }

  /** The length of a buffered argument; negative if it was too long. */
  public int getLength(int index) {
    return lengths[index];
  }

  /** Compares a buffered argument with {@code word}, which must be in upper case. */
  public boolean equalsIgnoreCase(int index, String word) {
    if (index >= count || lengths[index] != word.length()) {
      return false;
    }
    for (int position = 0; position < word.length(); position++) {
      if (CommandTable.toUpperCase(buffer[offsets[index] + position]) != word.charAt(position)) {
        return false;
      }
    }
    return true;
  }

  /** Parses a buffered argument as a non-negative integer; 0 if it is not one. */
  public int parseCount(int index) {
    int value = 0;
    for (int position = 0;
        index < count && lengths[index] <= 8 && position < lengths[index];
        position++) {
      int digit = buffer[offsets[index] + position] - '0';
      if (digit < 0 || digit > 9) {
        return 0;
      }
      value = value * 10 + digit;
    }
    return value;
  }

  /** Adds a buffered argument to the keys of {@code event}. */
  public void addKey(int index, KeyAccessType access, CommandEvent event) {
    if (lengths[index] == TOO_LONG) {
      overLimit = true;
    } else {
      event.addKey(offsets[index], lengths[index], positions[index], access);
    }
  }

  /** Sets a buffered argument as an operand of {@code event}, unless it is absent or too long. */
  void setOperand(int index, CommandEvent.Operand operand, CommandEvent event) {
    if (index < count && lengths[index] != TOO_LONG) {
      event.setOperand(operand, offsets[index], lengths[index]);
    }
  }

  private boolean ensureCapacity(int length) {
    if (length > MAX_KEY_BYTES - (bufferedBytes - offsets[count])) {
      // Not an error yet: a key spec buffers some arguments that turn out not to be keys.
      bufferedBytes = offsets[count];
      lengths[count] = TOO_LONG;
      buffering = false;
    } else if (bufferedBytes + length > buffer.length) {
      growBuffer(bufferedBytes + length);
    }
    return buffering;
  }

  private void growBuffer(int requiredBytes) {
    if (requiredBytes > MAX_BUFFERED_BYTES) {
      overLimit = true;
      buffering = false;
    } else {
      buffer = Arrays.copyOf(buffer, Math.min(MAX_BUFFERED_BYTES, 2 * requiredBytes));
    }
  }

  private void growIndex() {
    int size = Math.min(MAX_BUFFERED_INDEX + 1, 2 * count);
    offsets = Arrays.copyOf(offsets, size);
    lengths = Arrays.copyOf(lengths, size);
    positions = Arrays.copyOf(positions, size);
  }
}
