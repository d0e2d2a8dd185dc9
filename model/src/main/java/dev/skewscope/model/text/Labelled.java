package dev.skewscope.model.text;

import java.util.Locale;

/** An enum whose constants users read and type in lower case with hyphens: {@code no-evidence}. */
public interface Labelled {
  String name();

  default String getLabel() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
