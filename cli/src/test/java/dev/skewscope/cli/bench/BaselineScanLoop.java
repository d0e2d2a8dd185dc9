package dev.skewscope.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.collectors.testing.TestServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;

/** The lower bound for a full scan's time: pipelined SCAN and MEMORY USAGE, with no aggregation. */
final class BaselineScanLoop {
  private static final byte[] MEMORY_USAGE_PREFIX =
      "*3\r\n$6\r\nMEMORY\r\n$5\r\nUSAGE\r\n".getBytes(UTF_8);

  private final InputStream in;
  private final byte[] buffer = new byte[1 << 16];
  private int position;
  private int end;

  private BaselineScanLoop(InputStream in) {
    this.in = in;
  }

  static double measureSeconds(TestServer node) {
    long start = System.nanoTime();
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), node.getPort())) {
      socket.setTcpNoDelay(true);
      new BaselineScanLoop(socket.getInputStream()).scan(socket.getOutputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return (System.nanoTime() - start) / 1e9;
  }

  /** Requests the next page first, so that the server is never idle. */
  private void scan(OutputStream out) throws IOException {
    ByteArrayOutputStream batch = new ByteArrayOutputStream();
    out.write("SCAN 0 COUNT 1000\r\n".getBytes(UTF_8));
    String cursor;
    int pendingReplies = 0;
    do {
      readLine(null);
      readLine(null);
      batch.reset();
      readLine(batch);
      cursor = batch.toString(UTF_8).strip();
      if (!cursor.equals("0")) {
        out.write(("SCAN " + cursor + " COUNT 1000\r\n").getBytes(UTF_8));
      }
      batch.reset();
      readLine(batch);
      int keyCount = Integer.parseInt(batch.toString(UTF_8).strip().substring(1));
      batch.reset();
      for (int key = 0; key < keyCount; key++) {
        batch.write(MEMORY_USAGE_PREFIX);
        readLine(batch);
        readLine(batch);
      }
      batch.writeTo(out);
      skipLines(pendingReplies);
      pendingReplies = keyCount;
    } while (!cursor.equals("0"));
    skipLines(pendingReplies);
  }

  private void skipLines(int lineCount) throws IOException {
    for (int remaining = lineCount; remaining > 0; remaining--) {
      readLine(null);
    }
  }

  /** The benchmark's keys hold no line ends. */
  private void readLine(ByteArrayOutputStream copy) throws IOException {
    for (boolean complete = false; !complete; ) {
      if (position == end) {
        position = 0;
        end = in.read(buffer);
      }
      int start = position;
      while (position < end && !complete) {
        complete = buffer[position++] == '\n';
      }
      if (copy != null) {
        copy.write(buffer, start, position - start);
      }
    }
  }
}
