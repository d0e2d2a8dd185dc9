package dev.skewscope.cli.command;

import dev.skewscope.cli.process.ExitCode;
import dev.skewscope.reports.config.PolicyFile;
import dev.skewscope.reports.config.PolicyTemplate;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "policy", description = "Print the default policy, as a file to start from.")
final class PolicyCommand extends Subcommand {
  @Option(
      names = "--check",
      paramLabel = "FILE",
      description = "Validate this policy file instead, and exit 2 if it is not valid.")
  private @Nullable Path file;

  @Override
  public Integer call() {
    if (file == null) {
      getContext().out().print(PolicyTemplate.render());
    } else {
      PolicyFile.read(file);
      getContext().out().println("The policy " + file + " is valid.");
    }
    return ExitCode.PASS;
  }
}
