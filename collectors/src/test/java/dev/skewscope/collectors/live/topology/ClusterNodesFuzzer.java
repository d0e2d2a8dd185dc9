package dev.skewscope.collectors.live.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.model.redis.HashSlots;
import java.util.List;

/** For bin/fuzz: any CLUSTER NODES gives valid slots and printable names, or a ServerException. */
public final class ClusterNodesFuzzer {
  private ClusterNodesFuzzer() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    // A valid line prefix is supplied, so that the fuzzer does not spend its time finding one.
    for (String prefix : List.of("", "a h:1@2 myself,master - 0 0 1 connected ")) {
      try {
        assertValid(ClusterNodes.parse(prefix + new String(bytes, UTF_8), new Address("h", 1)));
      } catch (ServerException e) {
        assertThat(e.getKind()).isEqualTo(ErrorKind.PROTOCOL);
      }
    }
  }

  private static void assertValid(ClusterNodes nodes) {
    assertThat(nodes.toClusterView(true).toString()).doesNotContainPattern("\\p{Cntrl}");
    for (ClusterNodes.Entry entry : nodes.entries()) {
      assertThat(entry.slots())
          .allMatch(
              range -> range.first() >= 0 && range.size() > 0 && range.last() < HashSlots.COUNT);
    }
  }
}
