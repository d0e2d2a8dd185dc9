package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.CommandBatch;
import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.resp.RespReader;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** One SCAN for each of several cursor ranges, read into one key buffer. */
final class ScanRequest implements PipelinedRequest {
  static final int MAX_KEY_BYTES = 1 << 20;

  /** A SCAN reply that exceeds this size is dropped, and retried with a smaller COUNT. */
  private static final int MAX_BUFFER_BYTES = 8 << 20;

  /** The fixed cost of a SCAN, in addition to one step per key. */
  private static final int SCAN_OVERHEAD_STEPS = 3;

  /** One SCAN. Its keys are in the buffer from {@code fromIndex} to {@code toIndex}, exclusive. */
  static final class RangeScan {
    final CursorRange range;
    final int count;
    long nextCursor;
    int fromIndex;
    int toIndex;
    boolean dropped;

    private RangeScan(CursorRange range, int count) {
      this.range = range;
      this.count = count;
    }
  }

  final KeyBuffer keyBuffer;
  final List<RangeScan> scans = new ArrayList<>();
  private final Consumer<ScanRequest> onComplete;
  private int stepCount;

  ScanRequest(KeyBuffer keyBuffer, Consumer<ScanRequest> onComplete) {
    this.keyBuffer = keyBuffer;
    this.onComplete = onComplete;
  }

  void add(CursorRange range, int count) {
    scans.add(new RangeScan(range, count));
    stepCount += count + SCAN_OVERHEAD_STEPS;
  }

  @Override
  public void write(CommandBatch batch) {
    for (RangeScan scan : scans) {
      String cursor = Long.toUnsignedString(scan.range.getCursor());
      batch.add(AllowedCommand.SCAN, cursor, "COUNT", Integer.toString(scan.count));
    }
  }

  @Override
  public void read(RespReader reader) {
    keyBuffer.clear();
    for (RangeScan scan : scans) {
      expectType(reader, RespReader.RespType.ARRAY);
      expectType(reader, RespReader.RespType.STRING);
      scan.nextCursor = parseCursor(reader.getText());
      expectType(reader, RespReader.RespType.ARRAY);
      scan.fromIndex = keyBuffer.size();
      scan.dropped = false;
      for (long remaining = reader.getNumber(); remaining > 0; remaining--) {
        expectType(reader, RespReader.RespType.STRING);
        scan.dropped |= scan.count > 1 && keyBuffer.getNameBytes() > MAX_BUFFER_BYTES;
        if (!scan.dropped) {
          keyBuffer.add(reader.getBuffer(), reader.getOffset(), reader.getLength());
        }
      }
      scan.toIndex = keyBuffer.size();
    }
  }

  @Override
  public void finish() {
    onComplete.accept(this);
  }

  @Override
  public int getStepCount() {
    return stepCount;
  }

  private static void expectType(RespReader reader, RespReader.RespType expectedType) {
    RespReader.RespType type = reader.next(MAX_KEY_BYTES);
    if (type == RespReader.RespType.ERROR) {
      throw ServerException.of(AllowedCommand.SCAN, reader.getText());
    } else if (type != expectedType) {
      throw createProtocolException();
    } else if (type == RespReader.RespType.STRING && reader.getNumber() > MAX_KEY_BYTES) {
      throw new ServerException(
          ErrorKind.OTHER,
          "a key name of %s exceeds the limit of %s"
              .formatted(
                  UnitFormat.formatBytes((double) reader.getNumber()),
                  UnitFormat.formatBytes(MAX_KEY_BYTES)));
    }
  }

  private static long parseCursor(String text) {
    try {
      return Long.parseUnsignedLong(text);
    } catch (NumberFormatException e) {
      throw createProtocolException();
    }
  }

  private static ServerException createProtocolException() {
    return new ServerException(
        ErrorKind.PROTOCOL, "invalid SCAN reply: expected a cursor and an array of keys");
  }
}
