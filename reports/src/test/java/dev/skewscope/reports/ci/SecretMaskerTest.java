package dev.skewscope.reports.ci;

import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecretMaskerTest {
  private static final String LOWER = "abcdefghijklmnopqrstuvwxyz";
  private static final String UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  private static final String BASE62 = LOWER + UPPER + "0123456789";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cart:9:items",
        "session:1234567890123456789",
        "{tenant42}:invoice:*",
        "user:*:recentlyViewedProducts",
        "cache:v2:getUserById:17",
        "stats/2027-01-08T03:17:00Z/eu-west-1",
        "report:2027Q1:i18n",
        "session:active_users",
        "client-output-buffer-limit",
        "HGETALL",
        "GEORADIUSBYMEMBER",
        "用户:42",
        "10.0.0.1:6379"
      })
  void wordsAndNumericIdsAreKept(String name) {
    assertThat(SecretMasker.maskText(name)).isEqualTo(name);
  }

  @ParameterizedTest
  @CsvSource({
    "inbox:pat.doe+tag@mail.example.co.uk:7, inbox:p•••@•••:7",
    "inbox:pat%40example.com, inbox:p•••@•••",
    "{josé@exämple.de}:cart, {j•••@•••}:cart",
    "job:12345678-1234-4321-8123-123456789012:log, job:1234•••:log",
    "limit:sk_test_Zx81Kq0PbT7mW2nV5cR9dY3h:60, limit:sk_test_Zx81•••:60",
    "user/42/9f86d081884c7d659a2feaa0c55ad015/cart, user/42/9f86•••/cart",
    "jwt:eyJhbGciOiJub25lIn0.eyJzdWIiOiI0MiJ9.c2ln-bmF0_dXJl, jwt:eyJh•••",
    "otp:K7QX2B, otp:K•••",
    "code:123456789012345678901234567890, code:1234•••"
  })
  void secretsAreMasked(String name, String expected) {
    assertThat(SecretMasker.maskText(name)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "0123456789abcdef, 32",
    LOWER + ", 24",
    LOWER + "0123456789, 20",
    UPPER + "234567, 20",
    LOWER + UPPER + ", 24",
    BASE62 + ", 20",
    BASE62 + "-_, 22",
    BASE62 + "+/, 44"
  })
  void randomTokensAreMaskedAndRarelyKeepHalfOfTheirCharacters(String alphabet, int length) {
    Random random = new Random(7);
    List<String> exposed = new ArrayList<>();
    for (int index = 0; index < 2000; index++) {
      StringBuilder token = new StringBuilder();
      random
          .ints(length, 0, alphabet.length())
          .forEach(offset -> token.append(alphabet.charAt(offset)));
      String masked = SecretMasker.maskText("item:" + token);
      assertThat(masked).doesNotContain(token);
      if (masked.replace(SecretMasker.MASK, "").length() - "item:".length() > length / 2) {
        exposed.add(masked);
      }
    }
    assertThat(exposed).hasSizeLessThan(10);
  }

  @Test
  void binaryTokensAndVeryLongNamesAreMasked() {
    byte[] token = new byte[16];
    new Random(7).nextBytes(token);
    assertThat(SecretMasker.maskText("item:" + KeyEscaping.escape(token))).isEqualTo("item:•••");
    String longName =
        IntStream.range(0, 20_000).mapToObj(index -> "aB" + index).reduce("", String::concat);
    assertThat(SecretMasker.maskText(longName)).hasSize(7);
  }

  @Test
  void nodeAddressesAreKept() {
    String address = "cache-002.x7k2q9ab4c.example.com:6379";
    SecretMasker masker =
        SecretMasker.of(PolicyGate.evaluate(newStandalone().addReplica(0, address).build()));
    assertThat(masker.mask(address + " has x7k2q9ab4c")).isEqualTo(address + " has x•••");
  }
}
