package dev.skewscope.collectors.resp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RespReaderTest {
  /**
   * Supplies {@code bytes} in chunks of at most {@code chunkSize}, and then reports a closed
   * connection.
   */
  static RespReader createReader(byte[] bytes, int chunkSize) {
    ByteArrayInputStream in = new ByteArrayInputStream(bytes);
    return new RespReader((destination, offset, length) -> {
      int count = in.read(destination, offset, Math.min(length, chunkSize));
      if (count < 0) {
        throw ConnectionErrorMapper.mapClosedConnection(null);
      }
      return count;
    });
  }

  @Property(seed = "31", tries = 300)
  void decodesEncodedBatchForAnyChunkSize(
      @ForAll @Size(max = 8) List<byte[]> keys,
      @ForAll @IntRange(min = 1, max = 300) int chunkSize) {
    CommandBatch batch = new CommandBatch();
    keys.forEach(key ->
        batch.add(new CommandBatch.KeyCommand(AllowedCommand.MEMORY_USAGE, "SAMPLES", "5"), key));
    RespReader reader =
        createReader(Arrays.copyOf(batch.getBytes(), batch.getByteCount()), chunkSize);
    for (byte[] key : keys) {
      RespValue arguments = reader.read();
      assertThat(arguments.asList()).hasSize(5);
      assertThat(arguments.get(1).asString()).isEqualTo("USAGE");
      assertThat(arguments.get(2).asBytes()).isEqualTo(key);
    }
  }

  @Property(seed = "32")
  void readsAnyInteger(@ForAll long number) {
    assertThat(createReader((":" + number + "\r\n").getBytes(UTF_8), 3).read().asLong())
        .isEqualTo(number);
  }

  @Test
  void truncatesLongString() {
    RespReader reader =
        createReader(
            ("$1000000\r\n" + "k".repeat(1_000_000) + "\r\n$-1\r\n").getBytes(UTF_8), 9999);
    reader.next(4);
    assertThat(reader.getText()).isEqualTo("kkkk");
    assertThat(reader.getNumber()).isEqualTo(1_000_000);
    assertThat(reader.next()).isEqualTo(RespReader.RespType.NIL);
    assertThat(reader.getBuffer().length).isLessThan(100_000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"HTTP/1.1 400 Bad", "$-2\r\n", ":1x\r\n", ":\r\n", "*99999999999\r\n"})
  void rejectsInvalidResp(String text) {
    assertThatThrownBy(createReader(text.getBytes(UTF_8), 99)::read)
        .hasMessageContaining("not a Redis server");
  }

  @Test
  void rejectsExcessiveDepthAndSize() {
    for (String text : List.of("*1\r\n".repeat(10_000), "$2000000000\r\nabc")) {
      assertThatThrownBy(createReader(text.getBytes(UTF_8), 99)::read)
          .hasMessageContaining("limit");
    }
  }

  @Test
  void stripsQuotedArgumentsFromErrors() {
    assertThat(ServerException.of(AllowedCommand.TYPE, "ERR bad \033[2J key 'session:1'"))
        .hasMessage("TYPE failed: ERR bad \\x1b[2J key");
    assertThat(ConnectionErrorMapper.mapAuthError("ERR what is hunter2"))
        .hasMessageNotContaining("hunter2");
  }
}
