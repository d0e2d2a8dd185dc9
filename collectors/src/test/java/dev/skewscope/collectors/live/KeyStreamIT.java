package dev.skewscope.collectors.live;

import static dev.skewscope.collectors.testing.TestClient.command;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.live.scan.KeyExporter;
import dev.skewscope.collectors.source.CollectionContext;
import dev.skewscope.collectors.source.KeyRecord;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.CollectionGap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class KeyStreamIT {
  private record ExportedKey(String name, String type, long length, long ttl, long idleSeconds) {}

  @AutoClose private final TestEnvironment env = new TestEnvironment();
  private final List<ExportedKey> exportedKeys = new ArrayList<>();

  @Test
  void streamsEachMatchingKeyOnceWithoutTouchingOrdinaryKeys() {
    TestServer node = env.startServer();
    node.load(IntStream.range(0, 15_000).mapToObj(index -> command("SET", "other:" + index, "v")));
    node.load(
        IntStream.range(0, 500)
            .mapToObj(index -> command("SET", "match:" + index, "v".repeat(900))));
    node.call("SET", "match:small", "v");
    node.call("SET", "match:big", "v".repeat(2 << 20));
    node.call("RESTORE", "match:idle", 500_000, node.call("DUMP", "match:0"), "IDLETIME", 7_000);

    assertThat(streamKeys(node.getUri(), 500)).isEmpty();

    assertThat(exportedKeys).extracting(ExportedKey::name).hasSize(502).doesNotHaveDuplicates();
    assertThat(exportedKeys).extracting(ExportedKey::type).containsOnly("string");
    assertThat(findKey("match:big").length()).isEqualTo(2 << 20);
    assertThat(findKey("match:big").ttl()).isEqualTo(KeyRecord.NO_TTL);
    assertThat(findKey("match:idle").ttl()).isBetween(1L, 500_000L);
    assertThat(findKey("match:idle").idleSeconds()).isGreaterThan(6_990);
    assertThat((Long) node.call("OBJECT", "IDLETIME", "match:idle")).isGreaterThan(6_990);
    assertThat(node.countCalls("memory")).isLessThan(600);
  }

  @Test
  void reportsKeysThatAclHides() {
    TestServer node = env.startServer();
    node.call("MSET", "match:open", "v", "match:hidden", "v");
    node.call("ACL", "SETUSER", "limited", "on", ">pw", "~match:open", "+@all");

    assertThat(streamKeys("limited:pw@" + node.getAddress(), 0)).containsKey(node.getAddress());
    assertThat(exportedKeys).extracting(ExportedKey::name).containsExactly("match:open");
  }

  private Map<String, List<CollectionGap>> streamKeys(String target, long minBytes) {
    var request =
        new KeyExporter.ExportRequest(
            key -> getName(key).startsWith("match:"),
            minBytes,
            key ->
                exportedKeys.add(
                    new ExportedKey(
                        getName(key),
                        key.getType(),
                        key.getLength(),
                        key.getTtlMillis(),
                        key.getIdleSeconds())));
    return new LiveSnapshotSource(TestCollections.createConfigSkipping(target, 0))
        .streamKeys(CollectionContext.createSilent("dev"), _ -> Optional.of(request));
  }

  private ExportedKey findKey(String name) {
    return exportedKeys.stream().filter(key -> key.name().equals(name)).findFirst().orElseThrow();
  }

  private static String getName(KeyRecord key) {
    return new String(key.getNameBuffer(), key.getNameOffset(), key.getNameLength(), UTF_8);
  }
}
