package dev.skewscope.analyzer.rules.remediation;

import static dev.skewscope.model.snapshot.SnapshotBuilder.newShards;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.model.snapshot.SnapshotBuilder;
import dev.skewscope.model.snapshot.SnapshotMetadata;
import java.util.List;
import org.junit.jupiter.api.Test;

class RemediationBuilderTest {
  private static RemediationBuilder createBuilder(String address) {
    return new RemediationBuilder(newStandalone().build(), address);
  }

  @Test
  void supportsIpv6AndUnixSocketAddresses() {
    assertThat(createBuilder("[::1]:7000").addCommand("PING").build().commands())
        .containsExactly("redis-cli -h ::1 -p 7000 PING");
    assertThat(createBuilder("/run/my redis.sock").addCommand("PING").build().commands())
        .containsExactly("redis-cli -s '/run/my redis.sock' PING");
  }

  @Test
  void neverKillsEveryClientOfUnixSocket() {
    assertThat(createBuilder("h:1").addClientKill("/run/redis.sock:0").build().commands())
        .containsExactly("redis-cli -h h -p 1 CLIENT LIST");
  }

  @Test
  void omitsCommandsWithRedactedNames() {
    var redactedMetadata =
        new SnapshotMetadata(
            "0.1.0",
            SnapshotBuilder.START,
            SnapshotBuilder.START,
            List.of(1),
            1,
            List.of(),
            "1f2e",
            null);
    var remediation =
        new RemediationBuilder(newShards(1, 1).setMetadata(redactedMetadata).build(), "h:1");
    assertThat(
            remediation
                .addKeyCommand(0, "a1b2", "TYPE")
                .addPatternListing("c3:*")
                .addTagListing("d4", 5)
                .addCommand("INFO")
                .build()
                .commands())
        .containsExactly("redis-cli -h h -p 1 INFO");
  }
}
