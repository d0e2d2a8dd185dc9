package dev.skewscope.cli.pipeline;

import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.reports.files.RunFailure;

/** One output of a run. It is written on failure too, so that no earlier verdict remains in it. */
public interface ReportWriter {
  /** Validates the destination and creates its directory, before the collection starts. */
  void prepare();

  void write(AnalysisResult result);

  /** Replaces the output with an incomplete verdict. Does not throw if the write fails. */
  void writeFailure(RunFailure failure);
}
