package dev.skewscope.cli.command;

import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.cli.option.CollectOptions;
import dev.skewscope.cli.option.OutputDirectoryOption;
import dev.skewscope.cli.option.PolicyOptions;
import dev.skewscope.cli.pipeline.ResolvedPolicy;
import dev.skewscope.cli.process.ExitCode;
import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.collectors.source.SnapshotSource;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.reports.files.AtomicFileWriter;
import dev.skewscope.reports.store.SnapshotFile;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "collect",
    description = "Read a deployment and write its snapshot, for analyze, plan, simulate or diff.")
final class CollectCommand extends Subcommand {
  @Mixin private CollectOptions collectOptions = new CollectOptions();
  @Mixin private OutputDirectoryOption output = new OutputDirectoryOption();
  @Mixin private PolicyOptions policyOptions = new PolicyOptions();

  @Option(
      names = {"-q", "--quiet"},
      description = "Print nothing unless the run is incomplete.")
  private boolean isQuiet;

  @Override
  public Integer call() {
    ProcessContext context = getContext();
    AtomicFileWriter.prepareDirectory(output.getPath());
    ResolvedPolicy resolvedPolicy = policyOptions.resolve(context);
    SnapshotSource source = collectOptions.createSource(context, resolvedPolicy.policy());
    Snapshot snapshot =
        resolvedPolicy.redactIfNeeded(source.collect(context.createCollectionContext(isQuiet)));
    Path file = output.getPath().resolve(SnapshotFile.FILE_NAME);
    SnapshotFile.write(snapshot, file);
    List<String> incompleteReasons = PolicyGate.getIncompleteReasons(snapshot);
    incompleteReasons.forEach(
        reason -> context.err().println("Incomplete: " + KeyEscaping.toPrintable(reason)));
    if (!isQuiet || !incompleteReasons.isEmpty()) {
      context.out().println("Snapshot: " + file);
    }
    return incompleteReasons.isEmpty() ? ExitCode.PASS : ExitCode.INCOMPLETE;
  }
}
