package dev.skewscope.collectors.live.hotkeys;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.CommandBatch;
import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.RespValue;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.ServerKeyStats;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads Redis's HOTKEYS session. A node has at most one, without an owner: START discards an ended
 * session's results, and any client can STOP a running one.
 */
final class RedisSessionReader implements KeyLoadReader {
  /** INFO has this field from START until RESET: 1 while the session runs, and then 0. */
  static final String ACTIVE_FIELD = "hotkeys-tracking-active";

  private static final String TOP_KEY_COUNT = "32";

  /** Tracking a command costs a fraction of executing it, so a busy node tracks a sample. */
  private static final long TARGET_SAMPLES_PER_SECOND = 5_000;

  private static final long MAX_SAMPLE_RATIO = 100;
  private static final long MAX_DURATION_SECONDS = 1_000_000;

  private final SessionAggregator aggregator = new SessionAggregator();
  private @Nullable Long ownStartMillis;

  /** Call only if {@code info}, which must be current, lacks {@link #ACTIVE_FIELD}. */
  void startSession(Connection connection, InfoReply info, Duration duration) {
    long seconds = Math.clamp(Math.ceilDiv(duration.toMillis(), 1000), 1, MAX_DURATION_SECONDS);
    long sampleRatio =
        Math.clamp(
            info.getLong("instantaneous_ops_per_sec") / TARGET_SAMPLES_PER_SECOND,
            1,
            MAX_SAMPLE_RATIO);
    // Fails before START if this user may not read the results, and narrows the race with INFO.
    if (readSession(connection).isPresent()) {
      return;
    }
    String arguments =
        "METRICS 2 CPU NET COUNT "
            + TOP_KEY_COUNT
            + " DURATION "
            + seconds
            + " SAMPLE "
            + sampleRatio;
    RespValue reply =
        callPair(
            connection,
            AllowedCommand.HOTKEYS_START,
            AllowedCommand.HOTKEYS_GET,
            arguments.split(" "));
    SessionReading.parse(reply)
        .ifPresent(reading -> {
          ownStartMillis = reading.startMillis();
          aggregator.addReading(reading);
        });
  }

  boolean ownsSession() {
    return ownStartMillis != null;
  }

  @Override
  public void poll(Connection connection, InfoReply info) {
    if (ownsSession() || info.getLong(ACTIVE_FIELD) == 1) {
      readSession(connection).ifPresent(aggregator::addReading);
    }
  }

  /** Removes our session, unless another client has replaced it. */
  @Override
  public void finish(Connection connection) {
    Long startMillis = ownStartMillis;
    if (startMillis != null
        && readSession(connection)
            .filter(reading -> reading.startMillis() == startMillis)
            .isPresent()) {
      callPair(connection, AllowedCommand.HOTKEYS_STOP, AllowedCommand.HOTKEYS_RESET);
    }
  }

  @Override
  public ServerKeyStats buildStats(CounterDeltas activity) {
    return aggregator.buildStats(activity);
  }

  private static Optional<SessionReading> readSession(Connection connection) {
    return SessionReading.parse(connection.call(AllowedCommand.HOTKEYS_GET));
  }

  /**
   * Sends both in one write, so that no other client's command runs between them. Returns the
   * second reply.
   */
  private static RespValue callPair(
      Connection connection,
      AllowedCommand first,
      AllowedCommand second,
      String... firstArguments) {
    connection.send(new CommandBatch().add(first, firstArguments).add(second));
    RespValue firstReply = connection.getReplyReader().read();
    RespValue secondReply = connection.getReplyReader().read();
    firstReply.orThrow(first);
    return secondReply.orThrow(second);
  }
}
