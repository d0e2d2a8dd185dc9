package dev.skewscope.cli.training;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.collectors.resp.RespReader;
import dev.skewscope.collectors.resp.RespValue;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A RESP2 server on a loopback port, which lets the training run work without a Redis. */
final class StubServer implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.ofLiteral("127.0.0.1"));

  /**
   * @param handler maps a command's words to a String, Number or List, or to null for an unknown
   *     command
   */
  StubServer(Function<List<String>, @Nullable Object> handler) throws IOException {
    Thread.ofPlatform().daemon().start(() -> acceptClients(handler));
  }

  int getPort() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void acceptClients(Function<List<String>, @Nullable Object> handler) {
    try {
      while (true) {
        Socket socket = listener.accept();
        Thread.ofPlatform().daemon().start(() -> serveClient(socket, handler));
      }
    } catch (IOException listenerClosed) {
      // The training run is over.
    }
  }

  private static void serveClient(Socket socket, Function<List<String>, @Nullable Object> handler) {
    try (socket) {
      socket.setTcpNoDelay(true);
      InputStream in = socket.getInputStream();
      RespReader reader =
          new RespReader((buffer, offset, length) -> readBytes(in, buffer, offset, length));
      while (true) {
        List<String> command = reader.read().asList().stream().map(RespValue::asString).toList();
        socket.getOutputStream().write(encodeReply(handler.apply(command)).getBytes(UTF_8));
      }
    } catch (IOException | UncheckedIOException disconnected) {
      // The command has closed its connection.
    }
  }

  private static int readBytes(InputStream in, byte[] buffer, int offset, int length) {
    try {
      int count = in.read(buffer, offset, length);
      if (count < 0) {
        throw new EOFException();
      }
      return count;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String encodeReply(@Nullable Object reply) {
    return switch (reply) {
      case null -> "-ERR unknown command\r\n";
      case Number number -> ":" + number + "\r\n";
      case List<?> items ->
          items.stream()
              .map(StubServer::encodeReply)
              .collect(Collectors.joining("", "*" + items.size() + "\r\n", ""));
      case String status when status.equals("OK") -> "+OK\r\n";
      default -> "$" + reply.toString().length() + "\r\n" + reply + "\r\n";
    };
  }
}
