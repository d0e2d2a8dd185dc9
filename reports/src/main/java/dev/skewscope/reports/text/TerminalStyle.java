package dev.skewscope.reports.text;

import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.List;

/**
 * The colour and width settings of terminal output.
 *
 * @param width in columns
 */
public record TerminalStyle(boolean colour, int width) {
  private static final String PARTIAL_BLOCKS = "▏▎▍▌▋▊▉";

  public String formatBold(String text) {
    return applyAnsiCode("1", text);
  }

  public String formatDim(String text) {
    return applyAnsiCode("2", text);
  }

  public String formatSuccess(String text) {
    return applyAnsiCode("1;32", text);
  }

  public String formatSeverity(Severity severity, String text) {
    return applyAnsiCode(
        switch (severity) {
          case CRITICAL -> "1;31";
          case WARNING -> "1;33";
          case INFO -> "36";
        },
        text);
  }

  /** Renders a bar that fills {@code fraction} of {@code columns}, padded to the full width. */
  public static String renderBar(double fraction, int columns) {
    int eighths = (int) Math.round(Math.clamp(fraction, 0, 1) * columns * 8);
    String bar =
        "█".repeat(eighths / 8) + (eighths % 8 == 0 ? "" : PARTIAL_BLOCKS.charAt(eighths % 8 - 1));
    return bar + " ".repeat(columns - bar.length());
  }

  /**
   * Wraps {@code text} to the width after {@code indent}. A long word is truncated, never split.
   */
  public List<String> wrapText(String text, int indent) {
    List<String> lines = new ArrayList<>();
    StringBuilder line = new StringBuilder();
    for (String fullWord : KeyEscaping.toPrintable(text).split(" ", -1)) {
      String word = KeyEscaping.abbreviate(fullWord, 2 * width - indent);
      if (!line.isEmpty() && indent + line.length() + word.length() > width) {
        lines.add(" ".repeat(indent) + line.toString().stripTrailing());
        line.setLength(0);
      }
      line.append(word).append(' ');
    }
    lines.add(" ".repeat(indent) + line.toString().stripTrailing());
    return lines;
  }

  private String applyAnsiCode(String code, String text) {
    return colour ? "\033[" + code + "m" + text + "\033[0m" : text;
  }
}
