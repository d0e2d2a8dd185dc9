package dev.skewscope.collectors.monitorlog;

import dev.skewscope.collectors.aggregate.traffic.CaptureSettings;
import dev.skewscope.collectors.source.CaptureInput;
import dev.skewscope.collectors.source.CollectionContext;
import dev.skewscope.collectors.source.SnapshotSource;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.KeyEscaping;
import java.time.Instant;
import java.util.List;

/**
 * Reads saved or piped MONITOR output as nodes that have only traffic.
 *
 * @param timestampBeforeExecution whether the servers timestamp a line before they run the command
 */
public record MonitorLogSource(
    CaptureInput input, CaptureSettings settings, boolean timestampBeforeExecution)
    implements SnapshotSource {
  /** The name of a log's only node, and of standard input. */
  public static final String NODE_NAME = "capture";

  @Override
  public Snapshot collect(CollectionContext context) {
    Instant startedAt = Instant.now();
    var reader = new MonitorLogReader(settings, timestampBeforeExecution);
    boolean reachedEnd =
        input.read(
            context,
            (file, in) ->
                reader.read(
                    file.isStandardInput()
                        ? NODE_NAME
                        : KeyEscaping.toPrintable(file.path().toString()),
                    in));
    List<CollectionGap> gaps =
        reachedEnd
            ? List.of()
            : List.of(
                new CollectionGap(
                    CollectionGap.Source.MONITOR,
                    CollectionGap.Kind.CUT_SHORT,
                    context.cancellation().getReason()));
    return Snapshot.ofCapture(
        context.toolVersion(),
        startedAt,
        Instant.now(),
        settings.userPatterns(),
        reader.finish(gaps));
  }
}
