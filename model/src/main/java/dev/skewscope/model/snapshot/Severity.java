package dev.skewscope.model.snapshot;

import dev.skewscope.model.text.Labelled;

/** In ascending order. Critical requires action the same day. */
public enum Severity implements Labelled {
  INFO,
  WARNING,
  CRITICAL;

  public boolean isAtLeast(Severity other) {
    return compareTo(other) >= 0;
  }
}
