package dev.skewscope.cli.command;

import dev.skewscope.cli.option.ReportOptions;
import org.jspecify.annotations.Nullable;

/** A command whose output files hold a verdict, which a failed run must replace. */
interface GateCommand {
  ReportOptions getReportOptions();

  /** The deployment's name without {@code --name}; null if only the input can tell. */
  default @Nullable String getDefaultDeploymentName() {
    return null;
  }
}
