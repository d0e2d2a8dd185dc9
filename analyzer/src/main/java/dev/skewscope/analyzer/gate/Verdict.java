package dev.skewscope.analyzer.gate;

import dev.skewscope.model.text.Labelled;

/** The outcome of a run. {@link #INCOMPLETE} takes precedence over {@link #FAIL}. */
public enum Verdict implements Labelled {
  PASS,
  FAIL,
  INCOMPLETE
}
