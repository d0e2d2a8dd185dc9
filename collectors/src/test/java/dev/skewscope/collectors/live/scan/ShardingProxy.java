package dev.skewscope.collectors.live.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.collectors.testing.TestClient;
import dev.skewscope.collectors.testing.TestServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A mock of a sharding proxy for one client. INFO sums the key counts, a SCAN cursor holds the
 * shard index in its high bits, and other commands go to the first shard.
 */
final class ShardingProxy implements AutoCloseable {
  private static final int SHARD_SHIFT = 48;

  private final ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  private final List<TestServer> shards;
  private final int scannedShardCount;

  /** SCAN ends after the first {@code scannedShardCount} of {@code shards}. */
  ShardingProxy(List<TestServer> shards, int scannedShardCount) throws IOException {
    this.shards = shards;
    this.scannedShardCount = scannedShardCount;
    Thread.startVirtualThread(this::serveClient);
  }

  int getPort() {
    return listener.getLocalPort();
  }

  private void serveClient() {
    try (Socket client = listener.accept()) {
      client.setTcpNoDelay(true);
      var input = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8));
      for (String header; (header = input.readLine()) != null; ) {
        List<String> arguments = new ArrayList<>();
        for (int count = Integer.parseInt(header.substring(1)); count > 0; count--) {
          input.readLine();
          arguments.add(input.readLine());
        }
        client.getOutputStream().write(executeCommand(arguments).getBytes(UTF_8));
      }
    } catch (IOException e) {
      // The client or the test closed the socket.
    }
  }

  private String executeCommand(List<String> arguments) {
    try {
      return encodeReply(
          switch (arguments.getFirst()) {
            case "SCAN" -> scanShard(Long.parseLong(arguments.get(1)), arguments.get(3));
            case "INFO" -> readSummedInfo(arguments);
            default -> shards.getFirst().call(arguments.toArray());
          });
    } catch (TestClient.ServerError e) {
      return "-ERR unknown command\r\n";
    }
  }

  private String readSummedInfo(List<String> arguments) {
    long keyCount = shards.stream().mapToLong(shard -> shard.callForLong("DBSIZE")).sum();
    String info = shards.getFirst().callForString(arguments.toArray());
    return info.replaceFirst("db0:keys=\\d+", "db0:keys=" + keyCount);
  }

  private List<Object> scanShard(long cursor, String count) {
    long index = cursor >>> SHARD_SHIFT;
    long shardCursor = cursor - (index << SHARD_SHIFT);
    List<?> page = (List<?>) shards.get((int) index).call("SCAN", shardCursor, "COUNT", count);
    long next = Long.parseLong(new String(TestClient.toBytes(page.getFirst()), UTF_8));
    long nextIndex = next == 0 ? (index + 1) % scannedShardCount : index;
    return List.of(Long.toString(nextIndex << SHARD_SHIFT | next), page.get(1));
  }

  private static String encodeReply(Object reply) {
    return switch (reply) {
      case null -> "$-1\r\n";
      case Long number -> ":" + number + "\r\n";
      case List<?> items ->
          items.stream()
              .map(ShardingProxy::encodeReply)
              .collect(Collectors.joining("", "*" + items.size() + "\r\n", ""));
      default -> {
        byte[] bytes = TestClient.toBytes(reply);
        yield "$" + bytes.length + "\r\n" + new String(bytes, UTF_8) + "\r\n";
      }
    };
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
