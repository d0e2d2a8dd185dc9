package dev.skewscope.cli.command;

import dev.skewscope.analyzer.gate.Policy;
import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.analyzer.simulate.SimulationRequest;
import dev.skewscope.analyzer.simulate.SimulationResult;
import dev.skewscope.analyzer.simulate.Simulator;
import dev.skewscope.cli.option.ConnectionOptions;
import dev.skewscope.cli.option.OutputDirectoryOption;
import dev.skewscope.cli.option.ScanOptions;
import dev.skewscope.cli.option.ScenarioOptions;
import dev.skewscope.cli.option.ServerAddresses;
import dev.skewscope.cli.option.SnapshotParameters;
import dev.skewscope.cli.process.ExitCode;
import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.collectors.live.CollectionConfig;
import dev.skewscope.collectors.live.LiveSnapshotSource;
import dev.skewscope.collectors.live.ReplicaPreference;
import dev.skewscope.collectors.live.topology.CollectionPartition;
import dev.skewscope.collectors.live.topology.TargetUri;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.error.RunFailedException;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.reports.files.AtomicFileWriter;
import dev.skewscope.reports.files.AtomicFileWriter.Permissions;
import dev.skewscope.reports.html.HtmlReport;
import dev.skewscope.reports.json.SimulationJson;
import dev.skewscope.reports.text.SimulationText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "simulate",
    customSynopsis = {
      "skewscope simulate [OPTIONS] SNAPSHOT...",
      "   or: skewscope simulate [OPTIONS] --live TARGET..."
    },
    description = "Show how these keys would spread under another scheme or node count.")
final class SimulateCommand extends Subcommand {
  @Spec private @Nullable CommandSpec spec;
  @Mixin private ScenarioOptions scenarioOptions = new ScenarioOptions();
  @Mixin private OutputDirectoryOption output = new OutputDirectoryOption();

  @Option(
      names = "--live",
      description =
          "Scan servers instead of reading a snapshot, and place their keys by name. The options"
              + " below go with it.")
  private boolean isLive;

  @Mixin private ScanOptions scanOptions = new ScanOptions();
  @Mixin private ConnectionOptions connectionOptions = new ConnectionOptions();

  @Override
  public Integer call() {
    SimulationRequest simulationRequest = scenarioOptions.createRequest();
    SimulationResult simulation =
        Simulator.simulate(isLive ? collectLiveSample() : readSnapshot(), simulationRequest);
    Path htmlFile = output.getPath().resolve("simulation.html");
    AtomicFileWriter.write(
        output.getPath().resolve("simulation.json"),
        Permissions.OWNER,
        SimulationJson.render(simulation));
    AtomicFileWriter.write(htmlFile, Permissions.OWNER, out -> HtmlReport.write(simulation, out));
    getContext().out().println(SimulationText.render(simulation, getContext().getStyle()));
    getContext().out().println("Page: " + htmlFile);
    return ExitCode.PASS;
  }

  // Without --live, the positional arguments are files.
  private Snapshot readSnapshot() {
    CommandSpec command = Objects.requireNonNull(spec);
    List<String> arguments = command.positionalParameters().getFirst().getValue();
    if (arguments.isEmpty() || arguments.stream().anyMatch(SimulateCommand::hasAddressSyntax)) {
      throw new BadInputException(
          "Give a snapshot from audit or collect, or --live TARGET to scan a server.");
    }
    for (OptionSpec option : command.commandLine().getParseResult().matchedOptions()) {
      if (Stream.of(scanOptions, connectionOptions)
          .anyMatch(mixin ->
              CommandSpec.forAnnotatedObject(mixin).findOption(option.longestName()) != null)) {
        throw new BadInputException(option.longestName() + " requires --live.");
      }
    }
    return SnapshotParameters.readSnapshot(arguments.stream().map(Path::of).toList());
  }

  // A file error would quote the argument, and a URI can contain a password.
  private static boolean hasAddressSyntax(String argument) {
    return (ServerAddresses.isServerAddress(argument) || argument.matches(".*:\\d+"))
        && !Files.exists(Path.of(argument));
  }

  /** Collects a snapshot whose sample contains key names, and which is therefore never written. */
  private Snapshot collectLiveSample() {
    ProcessContext context = getContext();
    List<TargetUri> targets = connectionOptions.parseTargets();
    if (targets.isEmpty()) {
      throw new BadInputException("--live needs a server, such as redis://localhost:6379.");
    }
    AtomicFileWriter.prepareDirectory(output.getPath());
    CollectionConfig config =
        new CollectionConfig(
            connectionOptions.createConnectionConfig(context, targets, null, null),
            connectionOptions.getTimeout(),
            Duration.ZERO,
            Set.of(CollectionGap.Source.MONITOR),
            scanOptions.createSettings(Policy.DEFAULT).withSampleKeyNames(),
            ReplicaPreference.AUTOMATIC,
            CollectionPartition.ALL,
            Map.of());
    Snapshot snapshot =
        new LiveSnapshotSource(config).collect(context.createCollectionContext(false));
    if (!Simulator.areAllPrimariesScanned(snapshot)) {
      throw new RunFailedException(
          KeyEscaping.toPrintable(
              "A simulation needs the keys of every primary. "
                  + String.join(" ", PolicyGate.getIncompleteReasons(snapshot))));
    }
    return snapshot;
  }
}
