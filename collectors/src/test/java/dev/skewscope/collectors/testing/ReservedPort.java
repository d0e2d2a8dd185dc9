package dev.skewscope.collectors.testing;

import java.io.IOException;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A port below the ephemeral range. A listener on a second port acts as a lock against test
 * environments in other processes, also while the server is down.
 */
record ReservedPort(int number, ServerSocket lock) implements AutoCloseable {
  private static final int FIRST_PORT = 7_100;
  private static final int PORT_COUNT = 2_000;
  private static final int BUS_OFFSET = 10_000;

  static ReservedPort reserve() {
    IOException lastFailure = null;
    for (int attempt = 0; attempt < PORT_COUNT; attempt++) {
      int number = FIRST_PORT + ThreadLocalRandom.current().nextInt(PORT_COUNT);
      try {
        ServerSocket lock = listen(number + PORT_COUNT);
        try {
          listen(number).close();
          listen(number + BUS_OFFSET).close();
          return new ReservedPort(number, lock);
        } catch (IOException bindFailure) {
          lock.close();
          throw bindFailure;
        }
      } catch (IOException bindFailure) {
        lastFailure = bindFailure;
      }
    }
    throw new IllegalStateException("No free port on loopback", lastFailure);
  }

  private static ServerSocket listen(int port) throws IOException {
    return new ServerSocket(port, 1, TestEnvironment.LOOPBACK);
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
