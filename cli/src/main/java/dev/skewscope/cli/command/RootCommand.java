package dev.skewscope.cli.command;

import dev.skewscope.cli.process.ExitCode;
import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.cli.process.ToolVersion;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.error.RunFailedException;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.reports.ci.SecretMasker;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/**
 * The root command: picks a subcommand, and turns each failure into one message and an exit code.
 */
@Command(
    name = "skewscope",
    description = "Finds which Redis or Valkey node is overloaded, why, and how to fix it.",
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "",
      "Try:  skewscope demo",
      "      skewscope audit redis://host:7000",
      "",
      "Exit codes: 0 pass, 1 gate failed, 2 bad usage or input, 3 incomplete or failed"
    })
public final class RootCommand {
  private static final List<Class<? extends Subcommand>> COMMANDS =
      List.of(
          DemoCommand.class,
          AuditCommand.class,
          WatchCommand.class,
          CollectCommand.class,
          KeysCommand.class,
          AnalyzeCommand.class,
          MonitorCommand.class,
          PcapCommand.class,
          PlanCommand.class,
          ApplyCommand.class,
          SimulateCommand.class,
          DiffCommand.class,
          RulesCommand.class,
          PolicyCommand.class);

  private final ProcessContext context;

  private RootCommand(ProcessContext context) {
    this.context = context;
  }

  /** Runs one command line and returns its exit code. */
  public static int run(ProcessContext context, String... arguments) {
    RootCommand root = new RootCommand(context);
    try {
      String[] args = normalizeHelpArguments(arguments);
      int exitCode = root.execute(args);
      if (context.hasOutputError()) {
        throw new RunFailedException("Cannot write to standard output. Is its disk full?");
      }
      return exitCode;
    } catch (RuntimeException | Error e) {
      return root.handleFailure(e);
    } finally {
      context.out().flush();
      context.err().flush();
    }
  }

  private int execute(String[] args) {
    CommandLine commandLine = createCommandLine(args);
    try {
      return commandLine.execute(args);
    } catch (Error e) {
      return failCommand(e, commandLine.getParseResult());
    }
  }

  private int failCommand(Throwable e, @Nullable ParseResult parsedResult) {
    int exitCode = handleFailure(e);
    FailureReporter.report(parsedResult, e);
    return exitCode;
  }

  /** Rewrites no arguments, {@code help [COMMAND]} and {@code COMMAND -h} to {@code --help}. */
  private static String[] normalizeHelpArguments(String... args) {
    if (args.length == 0 || (args.length == 1 && args[0].equals("help"))) {
      return new String[] {"--help"};
    } else if (args.length == 2 && (args[0].equals("help") || args[1].equals("-h"))) {
      return new String[] {args[0].equals("help") ? args[1] : args[0], "--help"};
    }
    return args;
  }

  ProcessContext getContext() {
    return context;
  }

  /**
   * Every command with all its options, from which the build generates man pages and completion.
   */
  public static CommandLine createFullCommandLine() {
    return new RootCommand(ProcessContext.createSilent(InputStream.nullInputStream()))
        .createCommandTree(_ -> true);
  }

  private CommandLine createCommandTree(Predicate<String> isRequired) {
    CommandLine commandLine = new CommandLine(this);
    commandLine
        .getCommandSpec()
        .mixinStandardHelpOptions(true)
        .version("skewscope " + ToolVersion.CURRENT);
    // Reflecting on a command's options is slow, so the other commands are registered as
    // placeholders.
    for (Class<? extends Subcommand> type : COMMANDS) {
      Command command = Objects.requireNonNull(type.getAnnotation(Command.class));
      if (isRequired.test(command.name())) {
        commandLine.addSubcommand(command.name(), new CommandLine(type));
      } else {
        CommandSpec placeholder = CommandSpec.create().name(command.name());
        placeholder.usageMessage().description(command.description());
        commandLine.addSubcommand(command.name(), placeholder);
      }
    }
    commandLine
        .getSubcommands()
        .values()
        .forEach(command -> {
          command.getCommandSpec().usageMessage().sortOptions(false).abbreviateSynopsis(true);
          command
              .getHelpSectionMap()
              .put(UsageMessageSpec.SECTION_KEY_OPTION_LIST, OptionSections::renderOptions);
        });
    return commandLine;
  }

  private CommandLine createCommandLine(String[] arguments) {
    return createCommandTree(Arrays.asList(arguments)::contains)
        .setOut(context.out())
        .setErr(context.err())
        .setColorScheme(
            CommandLine.Help.defaultColorScheme(
                context.isColorEnabled() ? CommandLine.Help.Ansi.ON : CommandLine.Help.Ansi.OFF))
        .setUsageHelpWidth(Math.clamp(context.width(), 80, 120))
        .setUsageHelpLongOptionsMaxWidth(28)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setParameterExceptionHandler((e, args) -> handleUsageError(e, args))
        .setExecutionStrategy(parsedResult -> {
          UsageErrorHandler.rejectMisplacedValues(parsedResult);
          return new CommandLine.RunLast().execute(parsedResult);
        })
        .setExecutionExceptionHandler((e, _, parsedResult) -> failCommand(e, parsedResult));
  }

  private int handleUsageError(ParameterException e, String... arguments) {
    printError(UsageErrorHandler.formatError(e, List.of(arguments)));
    context
        .err()
        .println("See " + e.getCommandLine().getCommandSpec().qualifiedName() + " --help.");
    FailureReporter.reportUsageError(createCommandLine(arguments), arguments, e);
    return ExitCode.BAD_INPUT;
  }

  private int handleFailure(Throwable e) {
    printError(
        switch (e) {
          case BadInputException _, RunFailedException _ -> String.valueOf(e.getMessage());
          case OutOfMemoryError _ ->
              "Out of memory. Raise the heap limit with SKEWSCOPE_JAVA_OPTIONS=-Xmx2g, or split the run with collect --shard.";
          default ->
              "Unexpected failure: "
                  + SecretMasker.maskText(e.toString())
                  + ". Set SKEWSCOPE_DEBUG=1 for the stack trace.";
        });
    if (context.environment().containsKey("SKEWSCOPE_DEBUG")) {
      e.printStackTrace(context.err());
    }
    return e instanceof BadInputException ? ExitCode.BAD_INPUT : ExitCode.INCOMPLETE;
  }

  private void printError(String message) {
    context
        .err()
        .println(
            "skewscope: "
                + message.lines().map(KeyEscaping::toPrintable).collect(Collectors.joining("\n")));
  }
}
