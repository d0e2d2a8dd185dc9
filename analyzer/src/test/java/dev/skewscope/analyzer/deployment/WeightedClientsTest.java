package dev.skewscope.analyzer.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.findings.ClientText;
import dev.skewscope.model.snapshot.ClientShare;
import java.util.List;
import org.junit.jupiter.api.Test;

class WeightedClientsTest {
  private static final ClientShare WEB = new ClientShare("10.0.0.1", "web", "default", "", 1, 1);
  private static final ClientShare RECS =
      new ClientShare("10.0.0.2", "recs", "svc", "ioredis", 1, 1);

  @Test
  void weighsEachPartAndLeavesUnknownClientsUnassigned() {
    assertThat(
            WeightedClients.combine(
                List.of(
                    new WeightedClients(100, List.of(WEB)),
                    new WeightedClients(800, List.of(RECS.withShare(0.75), WEB.withShare(0.25))),
                    new WeightedClients(100, null))))
        .containsExactly(RECS.withShare(0.6), WEB.withShare(0.3));
  }

  @Test
  void formatsHostsOfOneApplicationTogether() {
    var otherHost = new ClientShare("10.0.0.3", "recs", "svc", "ioredis", 4, 0.3);
    assertThat(
            ClientText.formatClients(List.of(WEB.withShare(0.4), RECS.withShare(0.3), otherHost)))
        .isEqualTo(
            "recs at 10.0.0.2 and 4 other hosts (user svc, ioredis) 60%, web at 10.0.0.1 40%");
  }
}
