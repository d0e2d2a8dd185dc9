package dev.skewscope.cli.option;

import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotMerger;
import dev.skewscope.reports.store.SnapshotFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Parameters;

/** The SNAPSHOT parameters: one snapshot, or the parts of one to merge. */
public final class SnapshotParameters {
  @Parameters(
      paramLabel = "SNAPSHOT",
      arity = "1..*",
      description = "A snapshot, the directory that holds it, or the parts from collect --shard.")
  private List<Path> files = new ArrayList<>();

  public List<Path> getFiles() {
    return files;
  }

  public Snapshot readSnapshot() {
    return readSnapshot(files);
  }

  public static Snapshot readSnapshot(List<Path> files) {
    return SnapshotMerger.merge(
        files.stream()
            .map(file ->
                new SnapshotMerger.PartialSnapshot(file.toString(), SnapshotFile.read(file)))
            .toList());
  }
}
