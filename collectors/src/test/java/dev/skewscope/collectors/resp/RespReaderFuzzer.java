package dev.skewscope.collectors.resp;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;

/** For bin/fuzz: any input decodes identically for every chunk size, or throws ServerException. */
public final class RespReaderFuzzer {
  private RespReaderFuzzer() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    assertThat(decode(bytes, 1)).isEqualTo(decode(bytes, Integer.MAX_VALUE));
  }

  private static List<String> decode(byte[] bytes, int chunkSize) {
    List<String> decoded = new ArrayList<>();
    RespReader reader = RespReaderTest.createReader(bytes, chunkSize);
    try {
      while (true) {
        decoded.add(describe(reader.read()));
      }
    } catch (ServerException e) {
      decoded.add(e.getKind().name());
    }
    return decoded;
  }

  private static String describe(RespValue reply) {
    return switch (reply.getType()) {
      case STRING -> reply.asString();
      case ERROR -> ServerException.of(AllowedCommand.PING, reply.asString()).getMessage();
      case INTEGER -> ":" + reply.asLong();
      case NIL -> "nil";
      case ARRAY -> reply.asList().stream().map(RespReaderFuzzer::describe).toList().toString();
    };
  }
}
