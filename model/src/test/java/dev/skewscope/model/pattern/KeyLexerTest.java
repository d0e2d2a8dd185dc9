package dev.skewscope.model.pattern;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.model.text.KeyEscaping;
import java.util.Arrays;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyLexerTest {
  private final KeyLexer lexer = new KeyLexer();

  @ParameterizedTest
  @CsvSource({
    "user:42:profile, user:*:profile",
    "order_12_34, order_*_*",
    "order10482, order*",
    "cache9e107d9d372bb6826bd81d3542a419d6:x, cache*:x",
    "SampleInstance123e4567-e89b-12d3-a456-426614174000, SampleInstance*",
    "job:deadbeef-abcd-face-cafe-abcdefabcdef:log, job:*:log",
    "log:2026-03-01T10:20:30.123+02:00:errors, log:*:errors",
    "geo:-12.5:+3, geo:*:*",
    "ip:10.0.0.1:hits, ip:*:hits",
    "ip:fe80::1:hits, ip:*:hits",
    "feed::17, feed::*",
    "otp:ann.lee+x@mail.example.co.uk:tries, otp:*:tries",
    "user.ann@example.com.profile, user.*.profile",
    "sess_Xk-q9ZpT2mW8vB4nR_7c-, sess_*",
    "blob:/Q+x9ZpT2mW8vB4nR/7c==:meta, blob:*:meta",
    ":1:page.7, :1:page.*",
    "订单：17, 订单：*",
    "obj:A:\\x90\\x00z:meta, obj:*:meta",
    "row\\x1f17\\x1fname, row\\x1f*\\x1fname",
    "\\xac\\xed\\x00\\x05t\\x00:user:17, \\xac\\xed\\x00\\x05t*user:*",
    "acl:*:17, acl:\\*:*"
  })
  void replacesEachIdWithWildcard(String key, String shape) {
    assertThat(computeShape(key)).isEqualTo(shape);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "v2:oauth2:s3:i18n:k8s:ec2:sha256:2fa:v1beta2:base64Image:oauth2refreshtoken",
        "getUserByIdOrEmailAddress:HTTPResponseCache:FindByIndexNameSessionRepository",
        "internationalization:subscriptionstrengths:geschwindigkeitsbegrenzung:PHPREDIS_SESSION",
        "face:feed:cafe:added"
      })
  void keepsWords(String key) {
    assertThat(computeShape(key)).isEqualTo(key);
  }

  @Test
  void truncatesLongKey() {
    assertThat(computeShape("query:" + "some words ".repeat(1000)))
        .hasSizeLessThan(210)
        .endsWith(" *");
    assertThat(computeShape("query:" + "户".repeat(1000))).isEqualTo("query:*");
  }

  @Provide
  static Arbitrary<byte[]> generateKeys() {
    Arbitrary<String> fragment =
        Arbitraries.oneOf(
            Arbitraries.of(
                ":",
                "::",
                "-",
                "_",
                ".",
                "/",
                "+",
                "=",
                "@",
                "{",
                "}",
                "*",
                "?",
                "\\\\",
                "~",
                "user",
                "example.com",
                "2026-03-01T10:20",
                "fe80",
                "ab",
                "7",
                "Xk9ZpT2mW8vB4nR",
                "户",
                "：",
                "\\xac\\xed\\x00\\x05t",
                "\\xac\\xed\\x00\\x05sr",
                "\\x00",
                "a".repeat(400)),
            Arbitraries.bytes().map(value -> KeyEscaping.escape(new byte[] {value})));
    return fragment
        .list()
        .ofMaxSize(12)
        .map(fragments -> KeyEscaping.unescape(String.join("", fragments)));
  }

  @Property(seed = "6", tries = 20_000)
  void shapeIsGlobThatMatchesItsKey(@ForAll("generateKeys") byte[] key) {
    String shape = ShapeCodec.encode(lexer.toSkeleton(key));
    assertThat(Glob.of(shape).matches(key, 0, key.length)).as(shape).isTrue();
    assertThat(ShapeCodec.encode(ShapeCodec.decode(shape))).isEqualTo(shape);
  }

  @Property(seed = "7", tries = 5000)
  void ignoresBytesOutsideKeySlice(@ForAll("generateKeys") byte[] key, @ForAll byte paddingByte) {
    byte[] buffer = new byte[key.length + 20];
    Arrays.fill(buffer, paddingByte);
    System.arraycopy(key, 0, buffer, 10, key.length);
    String inBuffer = new String(lexer.output, 0, lexer.lex(buffer, 10, key.length), ISO_8859_1);
    byte[] prefix = Arrays.copyOf(key, Math.min(key.length, ShapeAggregator.SIGNIFICANT_KEY_BYTES));
    assertThat(inBuffer).isEqualTo(new KeyLexer().toSkeleton(prefix));
  }

  private String computeShape(String key) {
    return ShapeCodec.encode(lexer.toSkeleton(KeyEscaping.unescape(key)));
  }
}
