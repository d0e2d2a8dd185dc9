package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.KeyAccessType;
import dev.skewscope.model.redis.KeyId;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.model.stats.HeavyHitters;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Counts KEYS, and the commands that would block the server on a big key. They have a separate
 * table, so that a high GET rate cannot evict a single HGETALL.
 */
final class BlockingCommandCounts {
  private static final int COUNT_COLUMN = 0;
  private static final int DELETES_COLUMN = 1;
  private static final int RECENT_CLIENTS_COLUMN = 2;
  private static final int DATABASE_BITS = 16;

  private final HeavyHitters calls;
  private long keysCommandCount;
  private long keysCommandClients;

  BlockingCommandCounts(int capacity) {
    calls = new HeavyHitters(capacity, 1, RECENT_CLIENTS_COLUMN + 1);
  }

  void addKeysCall(int clientId) {
    keysCommandCount++;
    keysCommandClients = ClientCounts.appendRecentId(keysCommandClients, clientId);
  }

  void add(CommandEvent event, int key, int clientId) {
    int group = event.getCommand().id() << DATABASE_BITS | event.getDatabase();
    int entry =
        calls.findOrAddEntry(
            event.getKeyBuffer(), event.getKeyOffset(key), event.getKeyLength(key), group);
    calls.set(
        entry,
        RECENT_CLIENTS_COLUMN,
        ClientCounts.appendRecentId(calls.get(entry, RECENT_CLIENTS_COLUMN), clientId));
    calls.add(entry, COUNT_COLUMN, 1);
    calls.add(entry, DELETES_COLUMN, event.getAccessType(key) == KeyAccessType.DELETE ? 1 : 0);
  }

  /** Reinserts into {@code keys} each of {@code keysToRestore} that received a blocking command. */
  void restoreEvictedKeys(Set<KeyId> keysToRestore, KeyCounts keys) {
    for (int entry = 0; entry < calls.size() && !keysToRestore.isEmpty(); entry++) {
      KeyId key = getKeyId(entry);
      if (keysToRestore.contains(key)) {
        long deleteCount = calls.get(entry, DELETES_COLUMN);
        keys.restore(key, calls.get(entry, COUNT_COLUMN) - deleteCount, deleteCount);
      }
    }
  }

  List<TrafficStats.BlockingCall> buildRows(
      TrafficStats.Keys keys, CommandCounts commands, ClientCounts clients) {
    Map<KeyId, NamedKey> namedKeys = new HashMap<>();
    keys.keys()
        .forEach(
            key -> namedKeys.put(new KeyId(key.key().database(), key.key().name()), key.key()));
    List<TrafficStats.BlockingCall> rows = new ArrayList<>();
    if (keysCommandCount > 0) {
      rows.add(
          new TrafficStats.BlockingCall(
              "KEYS",
              null,
              clients.getLatestHost(keysCommandClients),
              keysCommandCount,
              clients.buildRecentShares(keysCommandClients)));
    }
    for (int entry = 0; entry < calls.size(); entry++) {
      NamedKey key = namedKeys.get(getKeyId(entry));
      if (key != null) {
        rows.add(
            new TrafficStats.BlockingCall(
                commands.getName(calls.getGroup(entry) >>> DATABASE_BITS),
                key,
                clients.getLatestHost(calls.get(entry, RECENT_CLIENTS_COLUMN)),
                calls.get(entry, COUNT_COLUMN),
                clients.buildRecentShares(calls.get(entry, RECENT_CLIENTS_COLUMN))));
      }
    }
    rows.sort(Comparator.comparingLong(TrafficStats.BlockingCall::count).reversed());
    return rows;
  }

  private KeyId getKeyId(int entry) {
    return new KeyId(
        calls.getGroup(entry) & ((1 << DATABASE_BITS) - 1),
        KeyEscaping.escape(calls.getName(entry)));
  }
}
