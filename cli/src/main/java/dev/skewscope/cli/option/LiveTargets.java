package dev.skewscope.cli.option;

import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.collectors.live.CollectionConfig;
import dev.skewscope.collectors.live.ReplicaPreference;
import dev.skewscope.collectors.live.scan.ScanSettings;
import dev.skewscope.collectors.live.topology.CollectionPartition;
import dev.skewscope.collectors.live.topology.TargetUri;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.text.KeyEscaping;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The servers that the connection and placement options name together. */
record LiveTargets(ConnectionOptions connectionOptions, PlacementOptions placementOptions) {
  /** The targets' addresses or the proxy's file, and any Sentinel services. Has no credentials. */
  String getDefaultDeploymentName() {
    List<TargetUri> targets = connectionOptions.parseTargets();
    String addresses =
        Stream.concat(
                targets.stream().map(target -> target.address().toString()),
                placementOptions.getConfigurationName().stream())
            .distinct()
            .sorted()
            .collect(Collectors.joining(","));
    String services =
        Stream.concat(
                targets.stream().flatMap(target -> target.sentinelMasters().stream()),
                connectionOptions.getSentinelServices().stream())
            .distinct()
            .sorted()
            .collect(Collectors.joining(","));
    return KeyEscaping.toPrintable(services.isEmpty() ? addresses : addresses + "/" + services);
  }

  /** {@code isSkipped} tells, for each optional source, whether the user disabled it. */
  CollectionConfig createConfig(
      ProcessContext context,
      Duration observeDuration,
      Map<CollectionGap.Source, Boolean> isSkipped,
      ScanSettings settings,
      ReplicaPreference replicaPreference,
      CollectionPartition partition) {
    List<TargetUri> targets = new ArrayList<>(connectionOptions.parseTargets());
    PlacementOptions.ShardingConfig sharding =
        placementOptions.resolve(targets, connectionOptions.isTlsRequested());
    sharding.servers().forEach(server -> targets.addAll(TargetUri.parse(server)));
    if (targets.isEmpty()) {
      throw new BadInputException("Name a server to read, such as redis://localhost:6379.");
    }
    return new CollectionConfig(
        connectionOptions.createConnectionConfig(
            context, targets, sharding.scheme(), sharding.password()),
        connectionOptions.getTimeout(),
        observeDuration,
        isSkipped.entrySet().stream()
            .filter(Map.Entry::getValue)
            .map(Map.Entry::getKey)
            .collect(Collectors.toSet()),
        settings,
        replicaPreference,
        partition,
        sharding.weights());
  }
}
