package dev.skewscope.collectors.live.poll;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.resp.ClientListEntry;
import dev.skewscope.model.snapshot.ClientBufferStats;

/** For bin/fuzz: any CLIENT LIST yields printable names and consistent sizes. */
public final class ClientListFuzzer {
  private ClientListFuzzer() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    OutputBufferTracker tracker = new OutputBufferTracker(_ -> false);
    tracker.addPoll(
        0, new ClientPoller.ClientListResult(true, 1, ClientListEntry.parse("addr=a " + text)));
    tracker.addPoll(1, new ClientPoller.ClientListResult(true, 1, ClientListEntry.parse(text)));
    ClientBufferStats stats = tracker.build();
    if (stats == null) {
      return; // No entry had a buffer field.
    }
    for (ClientBufferStats.Buffer buffer : stats.buffers()) {
      assertThat(buffer.toString()).doesNotContainPattern("\\p{Cntrl}");
      assertThat(buffer.bytes())
          .isBetween(buffer.sharedBytes(), buffer.peakBytes())
          .isNotNegative();
      assertThat(buffer.bytesPerSecond()).isFinite();
    }
  }
}
