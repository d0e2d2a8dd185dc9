package dev.skewscope.reports.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.snapshot.SlotRange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PoolFilesTest {
  private static final String POOL =
      """
      cache:
        redis: true
        hash: md5
        redis_auth: 0123secret
        servers:
         - 10.0.0.1:11211:1
         - ::1:6379:2
         - /run/redis.sock:3
         - db.example:6379:4 four
      """;

  @TempDir private Path directory;

  @Test
  void namesServersAsTwemproxyDoes() throws IOException {
    TwemproxyPool pool = readPool(POOL);
    assertThat(pool.scheme().shards())
        .containsExactly(
            new ShardingScheme.Shard("10.0.0.1", "10.0.0.1:11211", 1),
            new ShardingScheme.Shard("::1:6379", "[::1]:6379", 2),
            new ShardingScheme.Shard("/run/redis.sock:", "/run/redis.sock", 3),
            new ShardingScheme.Shard("four", "db.example:6379", 4));
    assertThat(pool.password()).isEqualTo("0123secret");
    assertThat(readPool("\uFEFF---\r\n# pools\r\n" + POOL.replace("\n", " \r\n"))).isEqualTo(pool);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "hash: md5|hash: sha1|line 3: 'hash: sha1' is not supported",
        "hash: md5|distribution: random|line 3: 'distribution: random' is not supported",
        "hash: md5|hash_tag: {}|line 3: hash_tag takes one value",
        "hash: md5|hash_tag: '{'|line 3: hash_tag: expected two",
        "hash: md5|redis: true|line 3: redis is already set on line",
        "0123secret|*0123secret|line 4: not valid YAML",
        "0123secret|'0123secret|line 4: not valid YAML",
        "11211:1|11211:0|line 6: servers: A server's weight",
        "10.0.0.1:11211:1|secret@10.0.0.1:6379:1|line 6: servers: expected",
        "11211:1|11211:1 four|line 9: Two servers are named",
        "redis: true|redis: false|no pool with 'redis: true'"
      })
  void reportsErrorWithoutPassword(String validText, String invalidText, String expectedMessage) {
    assertThatThrownBy(() -> readPool(POOL.replace(validText, invalidText)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(expectedMessage)
        .hasMessageNotContaining("secret")
        .hasNoCause();
  }

  @Test
  void requiresPoolNameForMultipleRedisPools() throws IOException {
    assertThat(readPool(POOL + "memcached:\n  servers:\n   - a:1:1\n")).isEqualTo(readPool(POOL));
    assertThatThrownBy(() -> readPool(POOL + POOL.replace("cache", "jobs")))
        .hasMessageContaining("--pool: cache, jobs");
  }

  @Test
  void parsesBothCodisFormatsAndLeavesMigratingSlotUnowned() throws IOException {
    String status =
        buildSlotsJson(id ->
            id == 5
                ? "'backend_addr':'b:1','migrate_from':'a:1'"
                : "'backend_addr':'%s:1'".formatted(id < 512 ? "a" : "b"));
    String dump =
        "{'group':[{'id':1,'servers':[{'server':'a:1'},{'server':'replica:1'}]},"
            + "{'id':2,'servers':[{'server':'b:1'}]}],'slots':"
            + buildSlotsJson(id ->
                "'group_id':%d,'action':{%s}"
                    .formatted(1 + id / 512, id == 5 ? "'state':'migrating','target_id':2" : ""))
            + "}";

    assertThat(readCodisScheme(status)).isEqualTo(readCodisScheme(dump));
    assertThat(readCodisScheme(status).shards())
        .extracting(ShardingScheme.Shard::slots)
        .containsExactly(
            List.of(new SlotRange(0, 4), new SlotRange(6, 511)), List.of(new SlotRange(512, 1023)));
    assertThatThrownBy(() -> readCodisScheme("[{'id':0,'backend_addr':'a:1'}]"))
        .hasMessageContaining("1 of 1,024");
    assertThatThrownBy(() -> readCodisScheme(status.substring(0, 500)))
        .hasMessageContaining("not valid JSON");
    assertThatThrownBy(() -> readCodisScheme("[{'id':0,'group_id':{}}, {'id':'x'}]"))
        .hasMessageContaining("Entry 2 has no unique slot id");
    assertThatThrownBy(() -> CodisFile.read(directory)).hasMessageContaining("Is a directory");
  }

  private static String buildSlotsJson(IntFunction<String> fields) {
    return IntStream.range(0, 1024)
        .mapToObj(id -> "{'id':" + id + "," + fields.apply(id) + "}")
        .collect(joining(",", "[", "]"));
  }

  private ShardingScheme readCodisScheme(String json) throws IOException {
    return CodisFile.read(
        Files.writeString(directory.resolve("slots.json"), json.replace('\'', '"')));
  }

  private TwemproxyPool readPool(String yaml) throws IOException {
    return TwemproxyFile.read(Files.writeString(directory.resolve("pool.yml"), yaml), null, false);
  }
}
