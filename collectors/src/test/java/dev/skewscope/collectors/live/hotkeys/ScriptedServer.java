package dev.skewscope.collectors.live.hotkeys;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A RESP2 server on loopback for one connection, whose replies come from a function. */
final class ScriptedServer implements AutoCloseable {
  /** A reply that is sent without encoding, such as an error. */
  record RawReply(String text) {
    static final RawReply OK = new RawReply("+OK\r\n");
    static final RawReply NIL = new RawReply("$-1\r\n");
    static final RawReply NOPERM = new RawReply("-NOPERM no permissions\r\n");
  }

  private final ServerSocket listener = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"));
  private final List<String> commands = new CopyOnWriteArrayList<>();

  /** {@code responder} receives a command's words, joined by spaces. */
  ScriptedServer(Function<String, Object> responder) throws IOException {
    Thread.startVirtualThread(() -> serve(responder));
  }

  int getPort() {
    return listener.getLocalPort();
  }

  /** The commands so far, without those that set up the connection. */
  List<String> getCommands() {
    return commands;
  }

  private void serve(Function<String, Object> responder) {
    try (Socket socket = listener.accept()) {
      socket.setTcpNoDelay(true);
      var input = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      for (String header; (header = input.readLine()) != null; ) {
        List<String> words = new ArrayList<>();
        for (int remaining = Integer.parseInt(header.substring(1)); remaining > 0; remaining--) {
          input.readLine();
          words.add(input.readLine());
        }
        Object reply = RawReply.OK;
        if (!List.of("CLIENT", "PING").contains(words.getFirst())) {
          commands.add(String.join(" ", words));
          reply = responder.apply(commands.getLast());
        }
        socket.getOutputStream().write(encodeReply(reply).getBytes(UTF_8));
      }
    } catch (IOException _) {
      // The test has ended, and closed the listener or the connection.
    }
  }

  private static String encodeReply(Object reply) {
    return switch (reply) {
      case RawReply rawReply -> rawReply.text();
      case Number number -> ":" + number.longValue() + "\r\n";
      case List<?> items ->
          "*"
              + items.size()
              + "\r\n"
              + items.stream().map(ScriptedServer::encodeReply).collect(Collectors.joining());
      default -> "$" + reply.toString().length() + "\r\n" + reply + "\r\n";
    };
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
