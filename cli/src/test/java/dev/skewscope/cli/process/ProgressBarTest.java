package dev.skewscope.cli.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.text.TerminalStyle;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class ProgressBarTest {
  private final StringWriter output = new StringWriter();
  private long nanos;
  private final ProgressBar progress =
      new ProgressBar(new PrintWriter(output), new TerminalStyle(false, 100), false, () -> nanos);

  @Test
  void printsNothingToLogWithoutLongScan() {
    progress.beginPhase("Scanning keys", 1_000);
    advanceSeconds(100);
    progress.end();
    assertThat(output.toString()).isEmpty();
  }

  @Test
  void logsEstimateAndThenTimeLeftEachMinute() {
    progress.showEstimate(
        SnapshotBuilder.newStandalone()
            .addKeys("session:*", 100_000, 100)
            .configureAllNodes(node -> node.setCoverage(KeyspaceStats.Coverage.SAMPLED))
            .build());
    assertThat(output.toString()).contains("session:*", "±");
    output.getBuffer().setLength(0);

    progress.beginPhase("Scanning keys", 10_000);
    advanceSeconds(70);

    assertThat(output.toString().lines()).hasSize(2);
    assertThat(output.toString()).contains(UnitFormat.formatSeconds(9_995)).doesNotContain("\r");
  }

  /** Advances by one unit each second. */
  private void advanceSeconds(int seconds) {
    for (int second = 0; second < seconds; second++) {
      nanos += 1_000_000_000;
      progress.advance(1);
    }
  }
}
