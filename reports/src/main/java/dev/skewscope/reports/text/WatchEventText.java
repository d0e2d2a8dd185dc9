package dev.skewscope.reports.text;

import dev.skewscope.analyzer.watch.WatchEvent;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.reports.json.Json;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Formats an event of {@code watch} as one line. */
public final class WatchEventText {
  private WatchEventText() {}

  public static String formatLine(WatchEvent event) {
    return event.time().truncatedTo(ChronoUnit.SECONDS) + " " + formatDescription(event);
  }

  public static String formatJson(WatchEvent event) {
    return Json.MAPPER.writeValueAsString(event);
  }

  /** The line without its time. */
  static String formatDescription(WatchEvent event) {
    String labels =
        Stream.of(
                event.event().getLabel(),
                event.severity() == null ? null : event.severity().getLabel(),
                event.rule(),
                event.report())
            .filter(Objects::nonNull)
            .collect(Collectors.joining(" "));
    return KeyEscaping.toPrintable(labels + ": " + event.message());
  }
}
