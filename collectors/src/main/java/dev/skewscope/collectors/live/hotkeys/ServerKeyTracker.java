package dev.skewscope.collectors.live.hotkeys;

import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.ReconnectingConnection;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.model.redis.ServerVersion;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.KeyLoad;
import dev.skewscope.model.snapshot.ServerKeyStats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads whatever one server tracks by key during an observation: {@link #start}, any number of
 * {@link #poll} calls, then {@link #finish}. A server error is never thrown.
 */
public final class ServerKeyTracker {
  private final ReconnectingConnection connection;
  private final boolean mayStartSession;
  private final List<KeyLoadReader> commandLogReaders = new ArrayList<>();
  private final Set<KeyLoadReader> refusedReaders = new HashSet<>();
  private @Nullable KeyLoadReader hotkeysReader;
  private @Nullable CollectionGap gap;
  private boolean isUnresponsive;

  /** {@code mayStartSession} is {@code --track-hotkeys}. Without it, no server state changes. */
  public ServerKeyTracker(ReconnectingConnection connection, boolean mayStartSession) {
    this.connection = connection;
    this.mayStartSession = mayStartSession;
  }

  /**
   * {@code info} must be current. A session that this starts ends by itself after {@code duration}.
   */
  public void start(InfoReply info, Duration duration) {
    ServerVersion version = info.getVersion();
    if (version.isValkey() && version.isAtLeast(8, 1)) {
      for (CommandLogReader.LogType type : CommandLogReader.LogType.values()) {
        commandLogReaders.add(new CommandLogReader(type));
      }
    }
    if (version.hasHotkeysSessions()) {
      var reader = new RedisSessionReader();
      hotkeysReader = reader;
      if (mayStartSession) {
        startSession(reader, info, duration);
      }
    } else if (version.hasHotkeysTopList()) {
      hotkeysReader = new ValkeyTopKeysReader();
    } else {
      setGap(CollectionGap.Kind.DECLINED, "it needs Redis 8.6 or Valkey 9.2");
    }
    if (!(hotkeysReader instanceof RedisSessionReader reader && reader.ownsSession())) {
      poll(info);
    }
    if (hotkeysReader instanceof ValkeyTopKeysReader reader && reader.isDisabled()) {
      setGap(CollectionGap.Kind.DECLINED, "Valkey tracks keys only while hotkeys-top-k is above 0");
    }
  }

  private void startSession(RedisSessionReader reader, InfoReply info, Duration duration) {
    if (!info.hasField(RedisSessionReader.ACTIVE_FIELD)) {
      connection.getEndpoint().permitSessionCommands();
      execute(reader, openConnection -> reader.startSession(openConnection, info, duration));
    } else if (info.getLong(RedisSessionReader.ACTIVE_FIELD) == 0) {
      setGap(
          CollectionGap.Kind.DECLINED,
          "a new session would erase an earlier one's results; discard them with HOTKEYS RESET");
    }
  }

  public void poll(InfoReply info) {
    for (KeyLoadReader reader : listReaders()) {
      if (!isUnresponsive) {
        execute(reader, openConnection -> reader.poll(openConnection, info));
      }
    }
  }

  /**
   * Takes the last readings, and removes a session that {@link #start} began. Unless {@code
   * isResponsive}, it attempts only the removal.
   */
  public void finish(InfoReply info, boolean isResponsive) {
    isUnresponsive |= !isResponsive;
    poll(info);
    for (KeyLoadReader reader : listReaders()) {
      if (!isUnresponsive
          || (reader instanceof RedisSessionReader session && session.ownsSession())) {
        execute(reader, reader::finish);
      }
    }
  }

  /** Why {@code --track-hotkeys} did not work, or did not clean up. Empty without that option. */
  public Optional<CollectionGap> getGap() {
    return Optional.ofNullable(gap).filter(_ -> mayStartSession);
  }

  /** Whether HOTKEYS tracked every key. */
  public boolean coversAllKeys(CounterDeltas activity) {
    return hotkeysReader != null && hotkeysReader.buildStats(activity).coversAllKeys();
  }

  /**
   * Returns null if the server tracked nothing.
   *
   * @param findDatabase returns the database of a key name, for the sources that omit it
   */
  public @Nullable ServerKeyStats buildStats(
      CounterDeltas activity, List<String> customPatterns, ToIntFunction<String> findDatabase) {
    ServerKeyStats stats =
        hotkeysReader == null ? ServerKeyStats.EMPTY : hotkeysReader.buildStats(activity);
    List<KeyLoad> loads = new ArrayList<>(stats.keys());
    commandLogReaders.forEach(reader -> loads.addAll(reader.buildStats(activity).keys()));
    stats = stats.withKeys(TrackedKeys.resolveKeys(loads, customPatterns, findDatabase));
    return stats.equals(ServerKeyStats.EMPTY) ? null : stats;
  }

  private List<KeyLoadReader> listReaders() {
    List<KeyLoadReader> readers = new ArrayList<>(commandLogReaders);
    if (hotkeysReader != null) {
      readers.addFirst(hotkeysReader);
    }
    readers.removeAll(refusedReaders);
    return readers;
  }

  private void execute(KeyLoadReader reader, Consumer<Connection> request) {
    try {
      connection.execute(openConnection -> {
        request.accept(openConnection);
        return true;
      });
    } catch (ServerException e) {
      isUnresponsive |= e.getKind() == ErrorKind.TIMEOUT || e.getKind() == ErrorKind.STOPPED;
      if (e.getKind() == ErrorKind.REFUSED) {
        refusedReaders.add(reader);
      }
      if (reader.equals(hotkeysReader)) {

        setGap(
            e.getKind() == ErrorKind.REFUSED
                ? CollectionGap.Kind.REFUSED
                : CollectionGap.Kind.FAILED,
            String.valueOf(e.getMessage()));
      }
    }
  }

  private void setGap(CollectionGap.Kind kind, String reason) {
    gap = new CollectionGap(CollectionGap.Source.HOTKEYS, kind, reason);
  }
}
