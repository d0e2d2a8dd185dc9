package dev.skewscope.cli.option;

import dev.skewscope.analyzer.gate.Policy;
import dev.skewscope.cli.pipeline.ExportWriter;
import dev.skewscope.cli.pipeline.PipelineConfig;
import dev.skewscope.cli.pipeline.ResolvedPolicy;
import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.cli.watch.WatchConfig;
import dev.skewscope.collectors.live.CollectionConfig;
import dev.skewscope.collectors.live.ReplicaPreference;
import dev.skewscope.collectors.live.scan.ScanSettings;
import dev.skewscope.collectors.live.topology.CollectionPartition;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.reports.store.RetentionPolicy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of {@code watch}. */
public final class WatchOptions {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "DIR",
      description = "Where to write each incident's dated directory. Default: ${DEFAULT-VALUE}.")
  private Path directory = Path.of("skewscope-incidents");

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      description =
          "Stop after this time, and exit 1 if a report failed the gate. Default: until Ctrl-C.")
  private @Nullable String duration;

  @Option(
      names = "--keep",
      paramLabel = "REPORTS|AGE",
      description = "How many reports to keep, such as 30 or 14d. Default: as last given, or 90.")
  private @Nullable String retentionText;

  @Option(
      names = "--cooldown",
      paramLabel = "TIME",
      description =
          "The minimum time between two reports of one rule on one node, unless it worsens. Default: ${DEFAULT-VALUE}.")
  private String cooldown = "10m";

  @Option(
      names = "--observe",
      paramLabel = "TIME",
      description = "The duration of a traffic sample. Default: ${DEFAULT-VALUE}.")
  private String observe = "3s";

  @Option(
      names = "--markdown",
      paramLabel = "FILE",
      description = "Also write the latest incident's summary, with masked names.")
  private @Nullable Path markdown;

  @Option(names = "--no-monitor", description = "Do not sample traffic with MONITOR.")
  private boolean noMonitor;

  @Option(
      names = "--track-hotkeys",
      description = "Run a HOTKEYS session on Redis 8.6+ while sampling traffic.")
  private boolean trackHotkeys;

  @Option(names = "--no-scan", description = "Do not sample or size keys in an incident.")
  private boolean noScan;

  @Option(names = "--no-clients", description = "Do not read CLIENT LIST.")
  private boolean noClients;

  @Mixin private PolicyOptions policyOptions = new PolicyOptions();
  @Mixin private ConnectionOptions connectionOptions = new ConnectionOptions();
  @Mixin private PlacementOptions placementOptions = new PlacementOptions();

  public WatchConfig createConfig(ProcessContext context) {
    Duration watchDuration =
        duration == null ? null : OptionParsers.parsePositiveDuration("--duration", duration);
    Duration cooldownDuration = OptionParsers.parseDuration("--cooldown", cooldown);
    RetentionPolicy retention =
        retentionText == null
            ? null
            : OptionParsers.parse("--keep", retentionText, RetentionPolicy::parse);
    ResolvedPolicy resolvedPolicy = policyOptions.resolve(context);
    Policy policy = resolvedPolicy.policy();
    var targets = new LiveTargets(connectionOptions, placementOptions);
    CollectionConfig collection =
        targets
            .createConfig(
                context,
                OptionParsers.parsePositiveDuration("--observe", observe),
                Map.of(
                    CollectionGap.Source.MONITOR,
                    noMonitor,
                    CollectionGap.Source.SCAN,
                    noScan,
                    CollectionGap.Source.CLIENT_LIST,
                    noClients),
                new ScanSettings(
                    true,
                    ScanSettings.DEFAULT.maxLoad(),
                    policy.patterns(),
                    false,
                    policy.createKeyLimits()),
                ReplicaPreference.AUTOMATIC,
                CollectionPartition.ALL)
            .withHotkeysTracking(trackHotkeys);
    return new WatchConfig(
        collection,
        resolvedPolicy,
        targets.getDefaultDeploymentName(),
        new PipelineConfig.History(directory, retention, false),
        markdown == null ? List.of() : List.of(ExportWriter.forMarkdown(markdown)),
        cooldownDuration,
        watchDuration);
  }
}
