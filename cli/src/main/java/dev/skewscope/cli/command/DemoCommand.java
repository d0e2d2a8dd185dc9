package dev.skewscope.cli.command;

import dev.skewscope.cli.option.ReportOptions;
import dev.skewscope.cli.process.ExitCode;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.reports.store.SnapshotFile;
import dev.skewscope.reports.text.TextReport;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "demo",
    description = "Analyze a snapshot recorded from a real skewed cluster. Needs no server.")
final class DemoCommand extends Subcommand {
  private static final String RESOURCE = "demo-snapshot.json.gz";

  @Mixin private ReportOptions reportOptions = new ReportOptions();

  @Override
  public Integer call() {
    Snapshot snapshot = readDemoSnapshot().withDeploymentName("demo");
    reportOptions.getOutput().setDefaultPath(Path.of("skewscope-demo"));
    Path directory = reportOptions.getOutputDirectory();
    if (directory != null) {
      requireNoOtherSnapshot(directory.resolve(SnapshotFile.FILE_NAME), snapshot);
    }
    reportOptions.run(
        getContext(),
        _ -> _ -> snapshot,
        true,
        (report, _) -> TextReport.render(report, getContext().getStyle()));
    // The recorded cluster fails the gate by design, so the demo still exits 0.
    return ExitCode.PASS;
  }

  private static void requireNoOtherSnapshot(Path file, Snapshot demoSnapshot) {
    if (Files.isRegularFile(file)
        && !SnapshotFile.readMetadata(file)
            .startedAt()
            .equals(demoSnapshot.provenance().startedAt())) {
      throw new BadInputException(
          "demo would overwrite the snapshot " + file + ". Give another -o directory.");
    }
  }

  private static Snapshot readDemoSnapshot() {
    try (InputStream in =
        Objects.requireNonNull(DemoCommand.class.getResourceAsStream("/" + RESOURCE))) {
      return SnapshotFile.read(in, RESOURCE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
