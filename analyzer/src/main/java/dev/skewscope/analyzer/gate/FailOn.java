package dev.skewscope.analyzer.gate;

import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.Labelled;

/** The lowest severity that fails the gate. */
public enum FailOn implements Labelled {
  WARNING,
  CRITICAL,
  NEVER;

  boolean isTriggeredBy(Severity severity) {
    return this != NEVER
        && severity.isAtLeast(this == WARNING ? Severity.WARNING : Severity.CRITICAL);
  }
}
