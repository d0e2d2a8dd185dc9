package dev.skewscope.collectors.monitorlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.collectors.testing.TestClient;
import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandTable;
import dev.skewscope.model.redis.KeyAccessType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Records everything that a parser reports, as values that tests can compare. */
public final class RecordingMonitorListener implements MonitorListener {
  public record ParsedCommand(
      long micros,
      int database,
      String origin,
      String command,
      List<String> keys,
      List<KeyAccessType> accesses,
      long requestBytes) {}

  public final List<ParsedCommand> commands = new ArrayList<>();
  final List<String> otherLines = new ArrayList<>();

  public static RecordingMonitorListener parse(String text) {
    return parse(text.getBytes(UTF_8), Integer.MAX_VALUE);
  }

  static RecordingMonitorListener parse(byte[] text, int chunkSize) {
    RecordingMonitorListener listener = new RecordingMonitorListener();
    MonitorParser parser = new MonitorParser(CommandTable.createWithBuiltIns(), listener);
    for (long offset = 0; offset < text.length; offset += chunkSize) {
      parser.feed(text, (int) offset, (int) Math.min(text.length, offset + chunkSize));
    }
    parser.finish(false);
    return listener;
  }

  /** Parses one line with {@code arguments}. */
  public static ParsedCommand call(Object... arguments) {
    return parse("1.000000 [0 a:1] " + quoteArguments(List.of(arguments))).commands.get(0);
  }

  /** Quotes {@code arguments} as MONITOR does. */
  public static String quoteArguments(List<?> arguments) {
    return arguments.stream()
        .map(TestClient::toBytes)
        .map(argument ->
            IntStream.range(0, argument.length).mapToObj(offset -> escapeByte(argument[offset])))
        .map(parts -> parts.collect(Collectors.joining("", "\"", "\"")))
        .collect(Collectors.joining(" "));
  }

  private static String escapeByte(byte value) {
    int special = "\\\"\n\r\t\007\b".indexOf(value);
    if (special >= 0) {
      return "\\" + "\\\"nrtab".charAt(special);
    }
    return value >= ' ' && value < 127 ? Character.toString(value) : "\\x%02x".formatted(value);
  }

  @Override
  public void onCommand(CommandEvent event) {
    commands.add(
        new ParsedCommand(
            event.getTimestampMicros(),
            event.getDatabase(),
            event.getOrigin(),
            event.getCommand().name(),
            IntStream.range(0, event.getKeyCount()).mapToObj(event::getKeyText).toList(),
            IntStream.range(0, event.getKeyCount()).mapToObj(event::getAccessType).toList(),
            event.getRequestBytes()));
  }

  @Override
  public void onPlainLine(long line, String text) {
    otherLines.add(line + " " + text);
  }

  @Override
  public void onUnreadableLine(long line, LineError error) {
    otherLines.add(line + " " + error);
  }
}
