package dev.skewscope.cli.option;

import dev.skewscope.analyzer.gate.Policy;
import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.collectors.aggregate.traffic.CaptureSettings;
import dev.skewscope.collectors.live.CollectionConfig;
import dev.skewscope.collectors.live.LiveSnapshotSource;
import dev.skewscope.collectors.live.ReplicaPreference;
import dev.skewscope.collectors.live.scan.ScanSettings;
import dev.skewscope.collectors.live.topology.CollectionPartition;
import dev.skewscope.collectors.pcap.PacketCaptureSource;
import dev.skewscope.collectors.rdb.RdbDeployment;
import dev.skewscope.collectors.rdb.RdbSnapshotSource;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.CaptureInput;
import dev.skewscope.collectors.source.InputFile;
import dev.skewscope.collectors.source.SnapshotSource;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The collection options of {@code audit} and {@code collect}. */
public final class CollectOptions {
  /**
   * The part of --max-duration that is reserved for JVM startup, the last replies and the reports.
   */
  private static final Duration MIN_RESERVED_TIME = Duration.ofSeconds(3);

  private static final Duration MAX_RESERVED_TIME = Duration.ofSeconds(20);

  @Option(
      names = "--observe",
      paramLabel = "TIME",
      description = "Duration of traffic and buffer sampling; 0s skips traffic. Default: 10s.")
  private String observe = "10s";

  @Option(names = "--no-monitor", description = "Do not sample traffic with MONITOR.")
  private boolean noMonitor;

  @Option(
      names = "--track-hotkeys",
      description = "Run a HOTKEYS session on Redis 8.6+ while sampling traffic.")
  private boolean trackHotkeys;

  @Option(
      names = "--pcap",
      paramLabel = "FILE",
      description = "Take the traffic from this packet capture, in place of MONITOR. Repeatable.")
  private List<Path> captureFiles = new ArrayList<>();

  @Option(names = "--no-scan", description = "Do not scan or size keys.")
  private boolean noScan;

  @Option(names = "--no-clients", description = "Do not read CLIENT LIST.")
  private boolean noClients;

  @Mixin private ScanOptions scanOptions = new ScanOptions();

  @Option(
      names = "--prefer-replicas",
      negatable = true,
      description =
          "Scan a replica that is in sync, or never. Default: where a serving primary's scan would take over a minute.")
  private @Nullable Boolean preferReplicas;

  @Option(
      names = "--max-duration",
      paramLabel = "TIME",
      description = "Time limit; a run that reaches it reports partial results as incomplete.")
  private @Nullable String maxDuration;

  @Option(
      names = "--shard",
      paramLabel = "I/N",
      description =
          "Read only partition I (from 1) of N partitions of the nodes; analyze merges them.")
  private @Nullable String shard;

  @Mixin private ConnectionOptions connectionOptions = new ConnectionOptions();
  @Mixin private PlacementOptions placementOptions = new PlacementOptions();

  @Mixin private RdbOptions rdbOptions = new RdbOptions();

  public SnapshotSource createSource(ProcessContext context, Policy policy) {
    if (rdbOptions.hasFileTargets(connectionOptions)) {
      return createRdbSource(context, policy);
    }
    CollectionConfig config = createConfig(context, policy);
    return collection -> {
      scheduleTimeLimit(collection.cancellation());
      Snapshot snapshot =
          joinPacketCapture(new LiveSnapshotSource(config), context, policy).collect(collection);
      List<String> addresses = snapshot.nodes().stream().map(NodeSnapshot::getAddress).toList();
      return snapshot
          .withDeploymentName(getDefaultDeploymentName())
          .withConnection(
              connectionOptions.describeConnection(context, config.connectionConfig(), addresses));
    };
  }

  private SnapshotSource createRdbSource(ProcessContext context, Policy policy) {
    if (noScan) {
      throw new BadInputException("--no-scan leaves nothing to read in RDB files.");
    }
    CollectionPartition partition =
        shard == null ? CollectionPartition.ALL : CollectionPartition.parse(shard);
    return collection -> {
      scheduleTimeLimit(collection.cancellation());
      RdbDeployment deployment =
          rdbOptions.openDeployment(
              context, connectionOptions, placementOptions, partition.count() > 1);
      var source =
          new RdbSnapshotSource(
              deployment,
              partition.selectShards(deployment.members()),
              partition.part(),
              partition.count(),
              policy.patterns(),
              policy.createKeyLimits());
      return joinPacketCapture(source, context, policy)
          .collect(collection)
          .withDeploymentName(getDefaultDeploymentName())
          .withConnection(rdbOptions.describeTargets(connectionOptions));
    };
  }

  private SnapshotSource joinPacketCapture(
      SnapshotSource deployment, ProcessContext context, Policy policy) {
    if (captureFiles.isEmpty()) {
      return deployment;
    }
    var input =
        new CaptureInput(
            captureFiles.stream().map(file -> new InputFile(file, context.in())).toList());
    return new PacketCaptureSource(input, Set.of(), new CaptureSettings(":", 0, policy.patterns()))
        .joinWith(deployment);
  }

  private void scheduleTimeLimit(CancellationToken cancellation) {
    if (maxDuration != null) {
      Duration limit = OptionParsers.parsePositiveDuration("--max-duration", maxDuration);
      String reason =
          "it reached --max-duration " + UnitFormat.formatSeconds(limit.toMillis() / 1000.0);
      CompletableFuture.delayedExecutor(
              limit.minus(computeReservedTime(limit)).toMillis(), TimeUnit.MILLISECONDS)
          .execute(() -> cancellation.cancel(reason));
    }
  }

  public String getDefaultDeploymentName() {
    if (rdbOptions.hasFileTargets(connectionOptions)) {
      return KeyEscaping.toPrintable(
          String.join(",", connectionOptions.getTargets().stream().sorted().toList()));
    }
    return new LiveTargets(connectionOptions, placementOptions).getDefaultDeploymentName();
  }

  private CollectionConfig createConfig(ProcessContext context, Policy policy) {
    Duration observeDuration = OptionParsers.parseDuration("--observe", observe);
    CollectionPartition partition =
        shard == null ? CollectionPartition.ALL : CollectionPartition.parse(shard);
    ScanSettings settings = scanOptions.createSettings(policy);
    return new LiveTargets(connectionOptions, placementOptions)
        .createConfig(
            context,
            observeDuration,
            Map.of(
                CollectionGap.Source.MONITOR,
                noMonitor || !captureFiles.isEmpty(),
                CollectionGap.Source.SCAN,
                noScan,
                CollectionGap.Source.CLIENT_LIST,
                noClients),
            settings,
            preferReplicas == null
                ? ReplicaPreference.AUTOMATIC
                : preferReplicas ? ReplicaPreference.ALWAYS : ReplicaPreference.NEVER,
            partition)
        .withHotkeysTracking(trackHotkeys);
  }

  /** A tenth of the limit, within bounds, and never over two thirds of it. */
  private static Duration computeReservedTime(Duration limit) {
    Duration preferred = Collections.max(List.of(MIN_RESERVED_TIME, limit.dividedBy(10)));
    return Collections.min(
        List.of(preferred, MAX_RESERVED_TIME, limit.multipliedBy(2).dividedBy(3)));
  }
}
