package dev.skewscope.reports.html.view;

import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.Labelled;

/** The visual style of a status. Each has a shape as well as a colour. */
public enum StatusStyle implements Labelled {
  CRITICAL,
  WARNING,
  INFO,
  GOOD,
  /** Not known, or not checked. */
  UNKNOWN,
  PLAIN;

  public static StatusStyle of(Severity severity) {
    return switch (severity) {
      case CRITICAL -> CRITICAL;
      case WARNING -> WARNING;
      case INFO -> INFO;
    };
  }
}
