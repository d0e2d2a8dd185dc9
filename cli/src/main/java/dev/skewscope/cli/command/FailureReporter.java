package dev.skewscope.cli.command;

import dev.skewscope.cli.process.ToolVersion;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.error.RunFailedException;
import dev.skewscope.reports.files.RunFailure;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/** Replaces the verdict in a failed run's output files with {@code incomplete}. */
final class FailureReporter {
  private FailureReporter() {}

  /**
   * Parses {@code arguments} past their errors with an unused {@code line}, to find the outputs.
   */
  static void reportUsageError(CommandLine line, String[] arguments, ParameterException error) {
    line.getCommandSpec().parser().collectErrors(true);
    line.getSubcommands()
        .values()
        .forEach(command -> command.getCommandSpec().parser().collectErrors(true));
    report(
        line.parseArgs(
            removeOptionsWithoutValue(error.getCommandLine().getCommandSpec(), arguments)),
        error);
  }

  /** Picocli would consume the following option, as in {@code --policy $UNSET --junit FILE}. */
  private static String[] removeOptionsWithoutValue(CommandSpec command, String[] arguments) {
    Map<String, OptionSpec> options = command.optionsMap();
    return IntStream.range(0, arguments.length)
        .filter(index -> {
          OptionSpec option = options.get(arguments[index]);
          return option == null
              || option.arity().min() == 0
              || (index + 1 < arguments.length
                  && !options.containsKey(arguments[index + 1].split("=", 2)[0]));
        })
        .mapToObj(index -> arguments[index])
        .toArray(String[]::new);
  }

  static void report(@Nullable ParseResult parsedResult, Throwable error) {
    ParseResult subcommand = parsedResult == null ? null : parsedResult.subcommand();
    if (subcommand == null
        || !(subcommand.commandSpec().userObject() instanceof GateCommand command)) {
      return;
    }
    boolean usageError = error instanceof ParameterException;
    RunFailure failure =
        new RunFailure(
            findDeploymentName(command, usageError),
            formatMessage(error),
            Instant.now().truncatedTo(ChronoUnit.MILLIS),
            ToolVersion.CURRENT,
            switch (error) {
              case ParameterException _ -> RunFailure.Kind.USAGE_ERROR;
              case BadInputException _ -> RunFailure.Kind.BAD_INPUT;
              default -> RunFailure.Kind.RUN_FAILED;
            });
    command.getReportOptions().getWriters().forEach(writer -> writer.writeFailure(failure));
  }

  private static @Nullable String findDeploymentName(GateCommand command, boolean usageError) {
    try {
      String name = command.getReportOptions().getExplicitDeploymentName();
      // After a mistyped option, its value is parsed as a target, and may be a password.
      if (name == null && !usageError) {
        name = command.getDefaultDeploymentName();
      }
      return name == null || name.isEmpty() ? null : name;
    } catch (BadInputException invalidNameOrTarget) {
      return null;
    }
  }

  /** These files are published, and any other message could contain a key or an argument. */
  private static String formatMessage(Throwable error) {
    return switch (error) {
      case BadInputException _, RunFailedException _ -> String.valueOf(error.getMessage());
      case ParameterException _ -> "The command line is invalid. Standard error has the cause.";
      case OutOfMemoryError _ -> "skewscope ran out of memory.";
      default -> "skewscope failed unexpectedly.";
    };
  }
}
