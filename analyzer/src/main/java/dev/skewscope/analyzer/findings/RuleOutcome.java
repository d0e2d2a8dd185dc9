package dev.skewscope.analyzer.findings;

import dev.skewscope.model.text.Labelled;

/** The outcome of a rule. Missing data gives {@link #NO_EVIDENCE}, never {@link #PASSED}. */
public enum RuleOutcome implements Labelled {
  PASSED,
  FLAGGED,
  NOT_APPLICABLE,
  NO_EVIDENCE
}
