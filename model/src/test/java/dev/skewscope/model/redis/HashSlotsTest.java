package dev.skewscope.model.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class HashSlotsTest {
  @Test
  void matchesClusterSpecification() {
    assertThat(HashSlots.crc16("123456789".getBytes(UTF_8), 0, 9)).isEqualTo(0x31C3);
    assertThat(computeSlot("user:1")).isEqualTo(10_778);
  }

  @Test
  void hashesFirstTagUnlessItIsEmptyOrUnclosed() {
    assertThat(List.of(computeSlot("a{b}{c}"), computeSlot("}{b}"))).containsOnly(computeSlot("b"));
    assertThat(computeSlot("a{{b}}")).isEqualTo(computeSlot("{b"));
    assertThat(Stream.of("a{}{b}", "a{b", "", "{", "b}"))
        .allMatch(key -> HashSlots.findTag(key.getBytes(UTF_8), 0, key.length()) < 0);
  }

  @Property(seed = "1", tries = 100)
  void matchesBytewiseResultsOnEverySlice(@ForAll @Size(min = 1, max = 26) byte[] bytes) {
    byte target = bytes[bytes.length / 2];
    for (int from = 0; from <= bytes.length; from++) {
      int crc = 0;
      int targetIndex = bytes.length;
      for (int end = from; end <= bytes.length; end++) {
        assertThat(HashSlots.crc16(bytes, from, end - from)).isEqualTo(crc);
        assertThat(HashSlots.indexOf(bytes, from, end, target))
            .isEqualTo(Math.min(end, targetIndex));
        if (end < bytes.length) {
          crc = updateCrcBitwise(crc, bytes[end]);
          targetIndex = bytes[end] == target ? Math.min(targetIndex, end) : targetIndex;
        }
      }
    }
  }

  private static int updateCrcBitwise(int initialCrc, byte value) {
    int crc = initialCrc ^ (value & 0xFF) << 8;
    for (int bit = 0; bit < 8; bit++) {
      crc = (crc & 0x8000) == 0 ? crc << 1 : (crc << 1) ^ 0x11021;
    }
    return crc;
  }

  private static int computeSlot(String key) {
    return HashSlots.of(key.getBytes(UTF_8));
  }
}
