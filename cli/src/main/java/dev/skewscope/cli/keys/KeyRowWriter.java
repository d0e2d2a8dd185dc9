package dev.skewscope.cli.keys;

import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.KeyRecord;
import dev.skewscope.collectors.source.KeySink;
import dev.skewscope.model.pattern.KeyPatternNamer;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.text.KeyEscaping;
import java.io.PrintWriter;
import java.util.List;

/** Writes the keys of one node as rows. Writers of several nodes can share {@code out}. */
public final class KeyRowWriter implements KeySink {
  public enum Format {
    CSV,
    NDJSON
  }

  private static final List<String> COLUMNS =
      List.of(
          "key",
          "database",
          "type",
          "bytes",
          "length",
          "ttlMillis",
          "idleSeconds",
          "slot",
          "node",
          "pattern");
  private static final int FLUSH_CHARS = 32 << 10;
  private static final String FORMULA_PREFIXES = "=+-@";

  private final Format format;
  private final PrintWriter out;
  private final String nodeCell;
  private final CancellationToken cancellation;
  private final String[] jsonPrefixes = new String[COLUMNS.size()];
  private final KeyPatternNamer patterns = new KeyPatternNamer(this::formatText);
  private final StringBuilder rows = new StringBuilder();
  private int columnIndex;

  /** Cancels {@code cancellation} when {@code out} fails, as after {@code | head}. */
  public KeyRowWriter(Format format, PrintWriter out, String node, CancellationToken cancellation) {
    this.format = format;
    this.out = out;
    nodeCell = formatText(node);
    this.cancellation = cancellation;
    for (int index = 0; index < jsonPrefixes.length; index++) {
      jsonPrefixes[index] = (index == 0 ? "{\"" : ",\"") + COLUMNS.get(index) + "\":";
    }
  }

  public static void writeHeader(Format format, PrintWriter out) {
    if (format == Format.CSV) {
      out.print(String.join(",", COLUMNS) + "\n");
    }
  }

  @Override
  public void accept(KeyRecord key) {
    byte[] name = key.getNameBuffer();
    String type = key.getType();
    columnIndex = 0;
    appendCell(formatText(KeyEscaping.escape(name, key.getNameOffset(), key.getNameLength())));
    appendNumber(key.getDatabase());
    appendCell(formatText(type == null ? "unknown" : type));
    appendNumber(key.getBytes());
    appendNumber(key.getLength());
    appendNumber(key.getTtlMillis());
    appendNumber(key.getIdleSeconds());
    appendNumber(HashSlots.of(name, key.getNameOffset(), key.getNameLength()));
    appendCell(nodeCell);
    appendCell(patterns.getPattern(name, key.getNameOffset(), key.getNameLength()));
    rows.append(format == Format.CSV ? "\n" : "}\n");
    if (rows.length() >= FLUSH_CHARS) {
      flush();
    }
  }

  public void flush() {
    out.write(rows.toString());
    rows.setLength(0);
    if (out.checkError()) {
      cancellation.cancel("standard output was closed");
    }
  }

  /** A negative value is absent. */
  private void appendNumber(long value) {
    startColumn();
    if (value >= 0) {
      rows.append(value);
    } else if (format == Format.NDJSON) {
      rows.append("null");
    }
  }

  private void appendCell(String cell) {
    startColumn();
    rows.append(cell);
  }

  private void startColumn() {
    if (format == Format.NDJSON) {
      rows.append(jsonPrefixes[columnIndex]);
    } else if (columnIndex > 0) {
      rows.append(',');
    }
    columnIndex++;
  }

  /** {@code text} has no control character, since it is in {@link KeyEscaping} form. */
  private String formatText(String text) {
    if (format == Format.NDJSON) {
      return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
    // A spreadsheet would evaluate a cell that starts with one of these characters.
    String cell =
        !text.isEmpty() && FORMULA_PREFIXES.indexOf(text.charAt(0)) >= 0
            ? "\\x" + Integer.toHexString(text.charAt(0)) + text.substring(1)
            : text;
    boolean needsQuotes =
        cell.indexOf(',') >= 0 || cell.indexOf('"') >= 0 || cell.indexOf(';') >= 0;
    return needsQuotes ? '"' + cell.replace("\"", "\"\"") + '"' : cell;
  }
}
