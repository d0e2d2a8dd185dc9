package dev.skewscope.analyzer.findings;

import dev.skewscope.model.text.Labelled;

/** What a finding is about. */
public enum SubjectKind implements Labelled {
  NODE,
  KEY,
  PATTERN,
  TAG,
  CLIENT,
  COMMAND,
  SETTING
}
