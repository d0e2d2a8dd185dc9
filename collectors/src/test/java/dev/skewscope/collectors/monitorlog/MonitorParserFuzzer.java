package dev.skewscope.collectors.monitorlog;

import dev.skewscope.collectors.aggregate.traffic.CaptureSettings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;

/** A Jazzer target: any input parses identically for every chunk size, and can be aggregated. */
public final class MonitorParserFuzzer {
  private MonitorParserFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    RecordingMonitorListener unsplit = RecordingMonitorListener.parse(input, Integer.MAX_VALUE);
    RecordingMonitorListener chunked = RecordingMonitorListener.parse(input, 1 + input.length % 11);
    if (!unsplit.commands.equals(chunked.commands)
        || !unsplit.otherLines.equals(chunked.otherLines)) {
      throw new AssertionError("The result depends on where the input was cut");
    }
    MonitorLogReader reader =
        new MonitorLogReader(new CaptureSettings(":", 8, List.of()), input.length % 2 == 0);
    reader.read("log", new ByteArrayInputStream(input));
    reader.finish(List.of());
  }
}
