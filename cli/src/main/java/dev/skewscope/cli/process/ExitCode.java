package dev.skewscope.cli.process;

import dev.skewscope.analyzer.gate.Verdict;

/** The exit codes of the process. */
public final class ExitCode {
  public static final int PASS = 0;
  static final int GATE_FAILED = 1;
  public static final int BAD_INPUT = 2;
  public static final int INCOMPLETE = 3;

  private ExitCode() {}

  public static int of(Verdict verdict) {
    return switch (verdict) {
      case PASS -> PASS;
      case FAIL -> GATE_FAILED;
      case INCOMPLETE -> INCOMPLETE;
    };
  }
}
