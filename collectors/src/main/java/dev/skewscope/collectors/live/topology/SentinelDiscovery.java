package dev.skewscope.collectors.live.topology;

import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.ConnectionFactory;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.ReconnectingConnection;
import dev.skewscope.collectors.resp.RespValue;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.error.RunFailedException;
import dev.skewscope.model.text.KeyEscaping;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Discovers the primaries that Sentinels monitor. */
final class SentinelDiscovery {
  private SentinelDiscovery() {}

  static Topology discover(
      List<NodeProbe> sentinels,
      ConnectionConfig config,
      ConnectionFactory connectionFactory,
      CollectionPartition partition) {
    NodeProbe sentinel = sentinels.getFirst();
    Map<String, Address> masters = new TreeMap<>();
    sentinels.forEach(probe -> readMasters(probe).forEach(masters::putIfAbsent));
    List<String> requestedNames =
        Stream.concat(
                config.sentinelMasters().stream(),
                config.targets().stream().flatMap(target -> target.sentinelMasters().stream()))
            .distinct()
            .toList();
    String knownNames = masters.isEmpty() ? "nothing" : String.join(", ", masters.keySet());
    if (requestedNames.isEmpty() && masters.size() != 1) {
      throw new BadInputException(
          "The Sentinel %s monitors %s. Name the shards of one deployment with --sentinel-master."
              .formatted(sentinel.address(), knownNames));
    } else if (!masters.keySet().containsAll(requestedNames)) {
      List<String> unknownNames =
          requestedNames.stream().filter(name -> !masters.containsKey(name)).toList();
      throw new BadInputException(
          "The Sentinel %s does not monitor %s; it monitors %s."
              .formatted(
                  sentinel.address(),
                  KeyEscaping.toPrintable(String.join(", ", unknownNames)),
                  knownNames));
    }
    List<String> selectedNames =
        requestedNames.isEmpty() ? List.copyOf(masters.keySet()) : requestedNames;
    NodeProbe.ConnectOptions connectOptions =
        TopologyDiscovery.createConnectOptions(
            connectionFactory, config, config.targets().getFirst());
    NodeProbe origin =
        new NodeProbe(
            sentinel.address(),
            connectOptions,
            sentinel.serverConnection(),
            sentinel.info(),
            null,
            null);
    List<NodeProbe> primaries =
        ParallelTasks.map(
            selectedNames,
            name ->
                origin
                    .probeAnnounced(Objects.requireNonNull(masters.get(name)))
                    .withAddressMapHint());
    Map<Address, String> names = new HashMap<>();
    for (int index = 0; index < selectedNames.size(); index++) {
      names.put(primaries.get(index).address(), selectedNames.get(index));
    }
    return StandaloneDiscovery.discover(primaries, names, null, partition);
  }

  private static Map<String, Address> readMasters(NodeProbe sentinel) {
    Map<String, Address> masters = new HashMap<>();
    try (ReconnectingConnection serverConnection = sentinel.serverConnection()) {
      for (RespValue row :
          serverConnection
              .execute(connection -> connection.call(AllowedCommand.SENTINEL_MASTERS))
              .asList()) {
        Map<String, String> fields = new HashMap<>();
        row.asMap()
            .forEach((name, value) -> fields.put(name, KeyEscaping.toPrintable(value.asString())));
        InfoReply primary = new InfoReply(fields);
        Address.of(primary.getString("ip"), primary.getLong("port"))
            .ifPresent(address -> masters.put(primary.getString("name"), address));
      }
    } catch (ServerException e) {
      throw new RunFailedException(
          "Cannot read the Sentinel " + sentinel.address() + ": " + e.getMessage() + ".", e);
    }
    return masters;
  }
}
