package dev.skewscope.collectors.live.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.Credentials;
import dev.skewscope.model.error.BadInputException;
import java.net.URLEncoder;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TargetUriTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          db                                    | db:6379          |     |       | false
          ' my_host.internal:7000 '             | my_host.internal:7000 | |      | false
          [::1]:7000                            | [::1]:7000       |     |       | false
          redis://[fe80::1]                     | [fe80::1]:6379   |     |       | false
          REDISS://db:1/                        | db:1             |     |       | true
          valkeys://app:pw@db:1/3               | db:1             | app | pw    | true
          redis://:pw@db                        | db:6379          |     | pw    | false
          redis://pw@db                         | db:6379          |     | pw    | false
          redis://app:a%40b+c@db                | db:6379          | app | a@b+c | false
          redis://app:1/2#?@ :%@db:1            | db:1             | app | 1/2#?@ :% | false
          app:pw@db:1                           | db:1             | app | pw    | false
          redis://db:1/0?ssl=true&password=a@b  | db:1             |     | a@b   | true
          redis://db:1?dial_timeout=3           | db:1             |     |       | false
          /run/redis.sock                       | /run/redis.sock  |     |       | false
          unix:/run/redis.sock                  | /run/redis.sock  |     |       | false
          unix://app:pw@/run/redis.sock?db=1    | /run/redis.sock  | app | pw    | false
          """)
  void parsesCommonTargetFormats(
      String text, String address, String user, String password, boolean tls) {
    assertThat(TargetUri.parse(text))
        .extracting(target -> target.address().toString(), TargetUri::credentials, TargetUri::tls)
        .containsExactly(tuple(address, new Credentials(user, password), tls));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "redis-sentinel://:pw@a,b:5000/0#cache",
        "redis+sentinel://:pw@a,b:5000/cache/0",
        "redis+sentinel://:pw@a,b:5000/cache",
        "redis-sentinel://:pw@a,b:5000?timeout=1#cache"
      })
  void parsesSentinelUris(String text) {
    assertThat(TargetUri.parse(text))
        .extracting(
            target -> target.address().toString(), TargetUri::sentinel, TargetUri::sentinelMasters)
        .containsExactly(
            tuple("a:26379", true, List.of("cache")), tuple("b:5000", true, List.of("cache")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://app:s3cret          | port must be a number
          redis://app:s3cret@         | needs a host
          redis://:s3cret@db:70000    | port must be a number
          redis://app:1/s3cret        | database index
          https://:s3cret@db          | scheme
          ::1:7000                    | brackets
          """)
  void rejectsInvalidTargetWithoutEchoingPassword(String text, String cause) {
    assertThatThrownBy(() -> TargetUri.parse(text))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("s3cret")
        .hasNoCause();
  }

  @Property(seed = "11")
  void encodedPasswordRoundTrips(@ForAll @StringLength(min = 1, max = 20) String password) {
    String encoded = URLEncoder.encode(password, UTF_8).replace("+", "%20");
    assertThat(TargetUri.parse("redis://app:" + encoded + "@db").get(0).credentials())
        .isEqualTo(new Credentials("app", password));
  }

  @Property(seed = "12")
  void unencodedPasswordRoundTrips(
      @ForAll
          @StringLength(min = 1, max = 12)
          @Chars({'@', ':', '/', '#', '?', '%', '+', ' ', ',', '&', '=', 'z', '['})
          String password) {
    TargetUri target = TargetUri.parse("redis://app:" + password + "@db:1/0").get(0);
    assertThat(target.credentials()).isEqualTo(new Credentials("app", password));
    assertThat(target.address()).isEqualTo(new Address("db", 1));
  }

  @Test
  void addressMapPrefersMostSpecificEntry() {
    AddressMap map =
        AddressMap.parse(
            List.of("10.0.0.1:7000=a:1", "10.0.0.1 = b", "*:7002=c:3", "*=d", "[::2]=e"));
    assertThat(
            Stream.of("10.0.0.1:7000", "10.0.0.1:7002", "x:7002", "x:9", "[::2]:5")
                .map(text -> map.findMapping(List.of(Address.parse(text, 1).orElseThrow())))
                .map(mappedAddress -> mappedAddress.orElseThrow().toString()))
        .containsExactly("a:1", "b:7002", "c:3", "d:9", "e:5");
    assertThatThrownBy(() -> AddressMap.parse(List.of("a:1"))).hasMessageContaining("FROM=TO");
    assertThatThrownBy(() -> AddressMap.parse(List.of("a=b", "a=c")))
        .hasMessageContaining("conflicting");
  }
}
