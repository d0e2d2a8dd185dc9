package dev.skewscope.cli.option;

import dev.skewscope.cli.keys.KeyFilter;
import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.collectors.live.LiveSnapshotSource;
import dev.skewscope.collectors.live.ReplicaPreference;
import dev.skewscope.collectors.live.scan.KeyExporter;
import dev.skewscope.collectors.live.scan.ScanSettings;
import dev.skewscope.collectors.live.topology.CollectionPartition;
import dev.skewscope.collectors.rdb.RdbDeployment;
import dev.skewscope.collectors.rdb.RdbDump;
import dev.skewscope.collectors.source.CollectionContext;
import dev.skewscope.collectors.source.KeySink;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeIdentity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The targets of {@code keys}: servers or RDB files. */
public final class KeySourceOptions {
  @Option(
      names = "--node",
      paramLabel = "ADDRESS",
      split = ",",
      description = "Only this primary, as reports name it.")
  private List<String> nodes = new ArrayList<>();

  @Mixin private ConnectionOptions connectionOptions = new ConnectionOptions();
  @Mixin private PlacementOptions placementOptions = new PlacementOptions();
  @Mixin private RdbOptions rdbOptions = new RdbOptions();

  /**
   * Passes the keys that match {@code filter}'s name and size to a sink for each node's address.
   * Returns the reasons why keys may be missing.
   */
  public List<String> streamKeys(
      ProcessContext context,
      CollectionContext collection,
      KeyFilter filter,
      Function<String, KeySink> sinkFactory) {
    Set<String> primaries = ConcurrentHashMap.newKeySet();
    Predicate<String> isSelected =
        address -> {
          primaries.add(address);
          return nodes.isEmpty() || nodes.contains(address);
        };
    List<String> reasons =
        rdbOptions.hasFileTargets(connectionOptions)
            ? streamFileKeys(context, collection, filter, isSelected, sinkFactory)
            : streamLiveKeys(context, collection, filter, isSelected, sinkFactory);
    if (!primaries.containsAll(nodes)) {
      throw new BadInputException(
          "--node must be one of the primaries: "
              + String.join(", ", new TreeSet<>(primaries))
              + ".");
    }
    return reasons;
  }

  private List<String> streamFileKeys(
      ProcessContext context,
      CollectionContext collection,
      KeyFilter filter,
      Predicate<String> isSelected,
      Function<String, KeySink> sinkFactory) {
    RdbDeployment deployment =
        rdbOptions.openDeployment(context, connectionOptions, placementOptions, false);
    List<String> reasons = new ArrayList<>();
    for (NodeIdentity identity : deployment.members()) {
      if (identity.role() != NodeIdentity.Role.PRIMARY || !isSelected.test(identity.address())) {
        continue;
      }
      RdbDump dump = deployment.dumps().get(identity.address());
      if (dump != null) {
        KeySink sink = sinkFactory.apply(identity.address());
        RdbDump.ReadResult result =
            dump.readKeys(
                collection,
                deployment.isCluster(),
                key -> {
                  if (filter.matchesName(key)) {
                    sink.accept(key);
                  }
                });
        if (!result.isComplete()) {
          reasons.add(identity.address() + ": " + collection.cancellation().getReason());
        } else if (result.unappliedBytes() > 0) {
          reasons.add(
              identity.address() + ": the write commands that follow the dump are not applied");
        }
      } else if (!identity.slots().isEmpty()) {
        reasons.add(identity.address() + ": no RDB file has the keys of its slots");
      }
    }
    return reasons;
  }

  private List<String> streamLiveKeys(
      ProcessContext context,
      CollectionContext collection,
      KeyFilter filter,
      Predicate<String> isSelected,
      Function<String, KeySink> sinkFactory) {
    var config =
        new LiveTargets(connectionOptions, placementOptions)
            .createConfig(
                context,
                Duration.ZERO,
                Map.of(CollectionGap.Source.MONITOR, true, CollectionGap.Source.CLIENT_LIST, true),
                ScanSettings.DEFAULT,
                ReplicaPreference.AUTOMATIC,
                CollectionPartition.ALL);
    List<String> reasons = new ArrayList<>();
    new LiveSnapshotSource(config)
        .streamKeys(
            collection,
            primary ->
                isSelected.test(primary.address())
                    ? Optional.of(
                        new KeyExporter.ExportRequest(
                            filter::matchesName,
                            filter.minBytes(),
                            sinkFactory.apply(primary.address())))
                    : Optional.empty())
        .forEach(
            (address, gaps) -> gaps.forEach(gap -> reasons.add(address + ": " + gap.reason())));
    return reasons;
  }
}
