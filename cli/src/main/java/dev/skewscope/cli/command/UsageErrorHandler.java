package dev.skewscope.cli.command;

import dev.skewscope.cli.option.ServerAddresses;
import dev.skewscope.model.error.BadInputException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.OverwrittenOptionException;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Formats usage errors. Never echoes an argument that may contain a password. */
final class UsageErrorHandler {
  private static final String PASSWORD_OPTION = "--password";

  /** Arguments whose valid values may look like a server address. */
  private static final Set<String> FREE_TEXT_ARGUMENTS =
      Set.of(
          "TARGET",
          "-u",
          PASSWORD_OPTION,
          "--pattern",
          "--ranges",
          "--ring-name",
          "--add",
          "--remove",
          "--prefix-delimiter");

  private UsageErrorHandler() {}

  /**
   * Rejects a server URI given as a file or a name, which would be echoed in messages, paths and
   * reports. Also rejects an empty path, such as an unset shell variable, which would mean the
   * current directory.
   */
  static void rejectMisplacedValues(ParseResult parsedResult) {
    for (ParseResult command = parsedResult; command != null; command = command.subcommand()) {
      for (ArgSpec argument : command.matchedArgs()) {
        if (!FREE_TEXT_ARGUMENTS.contains(getArgumentName(argument))
            && argument.originalStringValues().stream()
                .anyMatch(ServerAddresses::isServerAddress)) {
          throw new ParameterException(
              command.commandSpec().commandLine(), formatMisplacedAddress(argument));
        } else if (argument.auxiliaryTypes()[0] == Path.class
            && argument.originalStringValues().contains("")) {
          throw new ParameterException(
              command.commandSpec().commandLine(),
              getArgumentName(argument) + " was given an empty path.");
        }
      }
    }
  }

  static String formatError(ParameterException e, List<String> tokens) {
    return switch (e) {
      case UnmatchedArgumentException unmatchedException ->
          formatUnmatchedArgument(unmatchedException);
      case MissingParameterException missingException
          when !missingException.getMissing().isEmpty() ->
          formatMissingParameter(missingException.getMissing().getFirst());
      case OverwrittenOptionException repeatedException ->
          getArgumentName(repeatedException.getOverwritten()) + " can be given only once.";
      default -> formatInvalidValue(e, tokens);
    };
  }

  private static String formatMissingParameter(ArgSpec missingSpec) {
    return missingSpec.isOption()
        ? "%s needs its %s.".formatted(getArgumentName(missingSpec), missingSpec.paramLabel())
        : "A %s is missing.".formatted(missingSpec.paramLabel());
  }

  private static String formatInvalidValue(ParameterException e, List<String> tokens) {
    String message =
        String.valueOf(
            e.getCause() instanceof BadInputException badInput
                ? badInput.getMessage()
                : e.getMessage());
    ArgSpec argument = e.getArgSpec();
    String value = e.getValue();
    // Picocli quotes a value, or its part between commas.
    if (argument != null
        && value != null
        && tokens.stream()
            .anyMatch(token -> ServerAddresses.isServerAddress(token) && token.contains(value))) {
      return formatMisplacedAddress(argument);
    }
    if (argument != null
        && value != null
        && !(e.getCause() instanceof BadInputException)
        && !getArgumentName(argument).equals(PASSWORD_OPTION)) {
      return "%s takes %s, not '%s'."
          .formatted(getArgumentName(argument), describeExpectedValue(argument), value);
    }
    return message;
  }

  private static String describeExpectedValue(ArgSpec argument) {
    Class<?> type = argument.auxiliaryTypes()[0];
    if (argument.completionCandidates() != null) {
      return StreamSupport.stream(argument.completionCandidates().spliterator(), false)
          .map(choice -> choice.toLowerCase(Locale.ROOT))
          .collect(Collectors.joining(", "))
          .replaceFirst(", (\\w+)$", " or $1");
    } else if (type == Integer.class || type == int.class) {
      return "an integer";
    }
    return type == boolean.class ? "no value" : argument.paramLabel();
  }

  private static String formatUnmatchedArgument(UnmatchedArgumentException e) {
    String token = e.getUnmatched().isEmpty() ? "" : e.getUnmatched().getFirst();
    if (!token.startsWith("-") && ServerAddresses.isServerAddress(token)) {
      return "A server's address goes after audit or collect.";
    }
    List<String> suggestions = e.getSuggestions().stream().limit(3).toList();
    return (e.isUnknownOption() ? "Unknown option " : "Unexpected argument ")
        + token.replaceFirst("(?s)[=:@].*|(?<=^-[au]).+", "")
        + "."
        + (suggestions.isEmpty() ? "" : " Did you mean " + String.join(" or ", suggestions) + "?");
  }

  private static String formatMisplacedAddress(ArgSpec argument) {
    return argument.isOption()
        ? "%s needs its %s, and was given a server's address."
            .formatted(getArgumentName(argument), argument.paramLabel())
        : "This command takes a %s, not a server's address. audit and collect read servers."
            .formatted(argument.paramLabel());
  }

  private static String getArgumentName(ArgSpec argument) {
    return argument instanceof OptionSpec option ? option.longestName() : argument.paramLabel();
  }
}
