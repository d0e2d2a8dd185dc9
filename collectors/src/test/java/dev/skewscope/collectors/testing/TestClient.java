package dev.skewscope.collectors.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A plain RESP2 client that shares no code with the product. An argument is a {@code byte[]} or
 * anything with a {@code toString}. A reply is a {@code Long}, a {@code byte[]}, a list or null.
 */
public final class TestClient implements AutoCloseable {
  private static final int BATCH_SIZE = 1_000;

  /** An error reply. */
  public static final class ServerError extends RuntimeException {
    ServerError(String message) {
      super(message);
    }
  }

  private final Socket socket;
  private final InputStream in;

  public TestClient(int port) {
    socket = TestEnvironment.callUnchecked(() -> new Socket(TestEnvironment.LOOPBACK, port));
    in =
        TestEnvironment.callUnchecked(() -> {
          socket.setTcpNoDelay(true);
          socket.setSoTimeout(120_000);
          return new BufferedInputStream(socket.getInputStream());
        });
  }

  public static List<Object> command(Object... arguments) {
    return List.of(arguments);
  }

  public static byte[] toBytes(Object argument) {
    return argument instanceof byte[] raw ? raw : argument.toString().getBytes(UTF_8);
  }

  /** This connection's address in CLIENT LIST. */
  public String getAddress() {
    return "127.0.0.1:" + socket.getLocalPort();
  }

  public Object call(Object... arguments) {
    return sendPipeline(Stream.of(command(arguments))).get(0);
  }

  public String callForString(Object... arguments) {
    return new String((byte[]) call(arguments), UTF_8);
  }

  public long callForLong(Object... arguments) {
    return (Long) call(arguments);
  }

  /** Returns all replies. Throws the first error reply. */
  public List<Object> sendPipeline(Stream<List<Object>> commands) {
    List<Object> replies = new ArrayList<>();
    sendPipeline(commands, replies::add);
    return replies;
  }

  /** Streams the replies to {@code onReply}, in constant memory. */
  public synchronized void sendPipeline(Stream<List<Object>> commands, Consumer<Object> onReply) {
    for (Iterator<List<Object>> iterator = commands.iterator(); iterator.hasNext(); ) {
      ByteArrayOutputStream batch = new ByteArrayOutputStream();
      int count = 0;
      for (; count < BATCH_SIZE && iterator.hasNext(); count++) {
        batch.writeBytes(encode(iterator.next()));
      }
      send(batch.toByteArray());
      for (Object reply : Stream.generate(this::readReply).limit(count).toList()) {
        if (reply instanceof ServerError error) {
          throw error;
        }
        onReply.accept(reply);
      }
    }
  }

  /** The next reply, such as a line of MONITOR. An error is returned, not thrown. */
  public Object readReply() {
    return TestEnvironment.callUnchecked(() -> {
      int typeByte = in.read();
      byte[] line = readLine();
      String text = new String(line, UTF_8);
      return switch (typeByte) {
        case ':' -> Long.valueOf(text);
        case '-' -> new ServerError(text);
        case '$' -> text.equals("-1") ? null : readBulkString(Integer.parseInt(text));
        case '*' ->
            text.equals("-1")
                ? null
                : Stream.generate(this::readReply).limit(Long.parseLong(text)).toList();
        default -> line;
      };
    });
  }

  static byte[] encode(List<Object> createCommand) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.writeBytes(toBytes("*" + createCommand.size() + "\r\n"));
    for (Object argument : createCommand) {
      byte[] raw = toBytes(argument);
      out.writeBytes(toBytes("$" + raw.length + "\r\n"));
      out.writeBytes(raw);
      out.writeBytes(toBytes("\r\n"));
    }
    return out.toByteArray();
  }

  private void send(byte[] request) {
    TestEnvironment.callUnchecked(() -> {
      socket.getOutputStream().write(request);
      return request;
    });
  }

  private byte[] readBulkString(int length) throws IOException {
    byte[] value = in.readNBytes(length);
    in.skipNBytes(2);
    return value;
  }

  private byte[] readLine() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int next = in.read(); next != '\r'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("Closed by the server");
      }
      line.write(next);
    }
    in.skipNBytes(1);
    return line.toByteArray();
  }

  @Override
  public void close() {
    TestEnvironment.callUnchecked(() -> {
      socket.close();
      return socket;
    });
  }
}
