package dev.skewscope.model.text;

import java.util.regex.Pattern;

/** Quotes arguments for a POSIX shell. */
public final class ShellQuoting {
  private static final Pattern SAFE_WORD_PATTERN = Pattern.compile("[A-Za-z0-9_@%+:,./-]+");

  private ShellQuoting() {}

  /** One word that the shell passes on unchanged. */
  public static String quote(String word) {
    return SAFE_WORD_PATTERN.matcher(word).matches()
        ? word
        : "'" + word.replace("'", "'\\''") + "'";
  }
}
