package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.snapshot.ClientShare;
import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.model.stats.KeyBytes;
import dev.skewscope.model.stats.LongHashIndex;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Maps connections to clients, and counts each client's commands and new connections. A client has
 * an id of 16 bits. It allocates only for a client or a listed connection that is new.
 */
final class ClientCounts {
  private static final int UNKNOWN_ID = 0;
  private static final int ID_BITS = 16;
  private static final int MAX_CLIENTS = 16_384;

  /** Leaves ids for hosts when every connection has a name of its own. */
  private static final int MAX_CLIENTS_FOR_NAMES = MAX_CLIENTS / 2;

  private static final int MAX_CONNECTIONS = 65_536;
  private static final int MIN_LISTED_HOSTS = 32;
  private static final int LISTED = -1;

  private final List<ClientIdentity> clients = new ArrayList<>();
  private final Map<ClientIdentity, Integer> idsByClient = new HashMap<>();
  private long[] commandCounts = new long[16];
  private long[] connectionCounts = new long[16];

  /** Caches the client id for a host, and for a client after a change of one attribute. */
  private final LongHashIndex idCache = new LongHashIndex();

  private int[] cachedIds = new int[16];

  private final LongHashIndex connections = new LongHashIndex();
  private int[] connectionClients = new int[16];

  /** The {@code directoryVersion} that lacked each connection, or {@link #LISTED}. */
  private int[] connectionVersions = new int[16];

  private volatile ClientDirectory latestDirectory = ClientDirectory.EMPTY;
  private ClientDirectory directory = ClientDirectory.EMPTY;
  private int directoryVersion;
  private int callerId = UNKNOWN_ID;

  ClientCounts() {
    clients.add(new ClientIdentity("unknown", "", "", ""));
  }

  /** May be called from any thread. */
  void setDirectory(ClientDirectory newDirectory) {
    latestDirectory = newDirectory;
  }

  /** Returns the id of the client that sent {@code event}, or that called its script. */
  int add(CommandEvent event) {
    if (!event.isFromScript()) {
      callerId = event.getClientLength() == 0 ? UNKNOWN_ID : resolveClient(event);
    }
    commandCounts[callerId]++;
    return callerId;
  }

  void endWindow() {
    callerId = UNKNOWN_ID;
  }

  /** Adds {@code clientId} to {@code recentIds}, which packs the last four ids. */
  static long appendRecentId(long recentIds, int clientId) {
    return recentIds << ID_BITS | clientId;
  }

  /** The host of the latest client in {@code recentIds}. */
  String getLatestHost(long recentIds) {
    return clients.get((char) recentIds).host();
  }

  /** The shares in the result of {@link #appendRecentId}. */
  List<ClientShare> buildRecentShares(long recentIds) {
    Map<Integer, Double> weights = new HashMap<>();
    for (long remainingIds = recentIds; remainingIds != 0; remainingIds >>>= ID_BITS) {
      weights.merge((int) (char) remainingIds, 1.0, Double::sum);
    }
    return buildShares(weights);
  }

  List<ClientShare> buildShares(Map<Integer, Double> weightsById) {
    double total = weightsById.values().stream().mapToDouble(Double::doubleValue).sum();
    return ClientShare.summarize(
        weightsById.entrySet().stream()
            .filter(entry -> entry.getKey() != UNKNOWN_ID)
            .map(entry -> clients.get(entry.getKey()).toShare(entry.getValue() / total))
            .toList());
  }

  List<ClientShare> buildCommandShares() {
    return buildShares(toWeights(commandCounts));
  }

  List<ClientShare> buildConnectionShares() {
    return buildShares(toWeights(connectionCounts));
  }

  List<TrafficStats.Client> buildHostRows(int topCount) {
    Map<String, Long> counts = new HashMap<>();
    for (int id = UNKNOWN_ID + 1; id < clients.size(); id++) {
      counts.merge(clients.get(id).host(), commandCounts[id], Long::sum);
    }
    // A host has an id from its first command or never, so the listed counts are exact.
    return counts.entrySet().stream()
        .map(entry -> new TrafficStats.Client(entry.getKey(), entry.getValue(), 0))
        .sorted(
            Comparator.comparingLong(TrafficStats.Client::commands)
                .reversed()
                .thenComparing(TrafficStats.Client::client))
        .limit(Math.max(topCount, MIN_LISTED_HOSTS))
        .toList();
  }

  private int resolveClient(CommandEvent event) {
    if (directory != latestDirectory) {
      directory = latestDirectory;
      directoryVersion++;
    }
    long hash = KeyBytes.hash(event.getOriginBytes(), 0, event.getOriginLength(), 0);
    int connection = connections.find(hash);
    if (connection < 0) {
      connection = addConnection(hash, event);
    } else if (connectionVersions[connection] != LISTED
        && connectionVersions[connection] != directoryVersion) {
      lookUpConnection(connection);
    }
    // All clients of a unix socket have the same origin, so its attributes cannot be assigned.
    if (event.hasClientAttributes() && event.getOriginLength() > event.getClientLength()) {
      applyAttribute(connection, event, CommandEvent.Operand.CLIENT_NAME);
      applyAttribute(connection, event, CommandEvent.Operand.CLIENT_LIBRARY);
    }
    return connectionClients[connection];
  }

  private int addConnection(long hash, CommandEvent event) {
    if (connections.size() == MAX_CONNECTIONS) {
      connections.reset();
    }
    int connection = connections.add(hash);
    if (connection == connectionClients.length) {
      connectionClients = Arrays.copyOf(connectionClients, 2 * connection);
      connectionVersions = Arrays.copyOf(connectionVersions, 2 * connection);
    }
    long hostHash = KeyBytes.hash(event.getOriginBytes(), 0, event.getClientLength(), 0);
    int cacheIndex = idCache.find(hostHash);
    connectionClients[connection] =
        cacheIndex >= 0 ? cachedIds[cacheIndex] : addHost(hostHash, event);
    connectionVersions[connection] = LISTED;
    lookUpConnection(connection);
    if (connectionVersions[connection] != LISTED) {
      connectionCounts[connectionClients[connection]]++;
    }
    return connection;
  }

  private int addHost(long hostHash, CommandEvent event) {
    if (clients.size() == MAX_CLIENTS) {
      return UNKNOWN_ID;
    }
    String host = KeyEscaping.escape(event.getOriginBytes(), 0, event.getClientLength());
    return cacheId(hostHash, findOrAddId(new ClientIdentity(host, "", "", "")));
  }

  private void lookUpConnection(int connection) {
    String host = clients.get(connectionClients[connection]).host();
    ClientIdentity listedIdentity = directory.findClient(connections.getHash(connection), host);
    if (listedIdentity != null && canAddNames(connection)) {
      reassignConnection(connection, findOrAddId(listedIdentity));
    }
    connectionVersions[connection] = listedIdentity == null ? directoryVersion : LISTED;
  }

  private void applyAttribute(int connection, CommandEvent event, CommandEvent.Operand attribute) {
    int length = event.getOperandLength(attribute);
    if (length < 0) {
      return;
    }
    int oldId = connectionClients[connection];
    int offset = event.getOperandOffset(attribute);
    boolean isName = attribute == CommandEvent.Operand.CLIENT_NAME;
    long hash = KeyBytes.hash(event.getKeyBuffer(), offset, length, 2 * oldId + (isName ? 1 : 2));
    int cacheIndex = idCache.find(hash);
    if (cacheIndex >= 0) {
      reassignConnection(connection, cachedIds[cacheIndex]);
    } else if (canAddNames(connection)) {
      ClientIdentity oldIdentity = clients.get(oldId);
      String value = KeyEscaping.escape(event.getKeyBuffer(), offset, length);
      var renamedIdentity =
          new ClientIdentity(
              oldIdentity.host(),
              isName ? value : oldIdentity.name(),
              oldIdentity.user(),
              isName ? oldIdentity.library() : value);
      reassignConnection(connection, cacheId(hash, findOrAddId(renamedIdentity)));
    }
  }

  private boolean canAddNames(int connection) {
    return connectionClients[connection] != UNKNOWN_ID && clients.size() < MAX_CLIENTS_FOR_NAMES;
  }

  private void reassignConnection(int connection, int clientId) {
    if (connectionVersions[connection] != LISTED) {
      connectionCounts[connectionClients[connection]]--;
      connectionCounts[clientId]++;
    }
    connectionClients[connection] = clientId;
  }

  private int findOrAddId(ClientIdentity client) {
    int id = idsByClient.computeIfAbsent(client, _ -> clients.size());
    if (id == clients.size()) {
      clients.add(client);
      if (id == commandCounts.length) {
        commandCounts = Arrays.copyOf(commandCounts, 2 * id);
        connectionCounts = Arrays.copyOf(connectionCounts, 2 * id);
      }
    }
    return id;
  }

  private int cacheId(long hash, int clientId) {
    if (idCache.size() == 2 * MAX_CLIENTS) {
      idCache.reset();
    }
    int cacheIndex = idCache.add(hash);
    if (cacheIndex == cachedIds.length) {
      cachedIds = Arrays.copyOf(cachedIds, 2 * cacheIndex);
    }
    cachedIds[cacheIndex] = clientId;
    return clientId;
  }

  private static Map<Integer, Double> toWeights(long[] countsById) {
    Map<Integer, Double> weights = new HashMap<>();
    for (int id = 0; id < countsById.length; id++) {
      if (countsById[id] > 0) {
        weights.put(id, (double) countsById[id]);
      }
    }
    return weights;
  }
}
