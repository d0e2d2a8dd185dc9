package dev.skewscope.cli.command;

import dev.skewscope.cli.process.ProcessContext;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/**
 * The base class of subcommands: provides the process context and --help, and returns an exit code.
 */
abstract class Subcommand implements Callable<Integer> {
  @ParentCommand private @Nullable RootCommand parent;

  // No -h, which is the host option of the commands that connect.
  @Option(names = "--help", usageHelp = true, description = "Show this help.")
  boolean help;

  final ProcessContext getContext() {
    return Objects.requireNonNull(parent).getContext();
  }
}
