package dev.skewscope.collectors.live;

import dev.skewscope.collectors.live.hotkeys.ServerKeyTracker;
import dev.skewscope.collectors.live.poll.NodePoller;
import dev.skewscope.collectors.source.CancellationToken;
import java.time.Duration;

/** Spreads a node's polls evenly over an observation of {@code duration}. */
record PollSchedule(Duration duration, CancellationToken cancellation) {
  private static final Duration PEAK_INTERVAL = Duration.ofSeconds(1);
  private static final int MIN_POLLS = 8;
  private static final int MAX_POLLS = 60;
  private static final long POLL_INTERVAL_MILLIS = 500;
  private static final long MIN_POLL_INTERVAL_MILLIS = 100;

  /** Runs the polls between the first and the last, and returns when the last is due. */
  void runPolls(long startNanos, NodePoller poller, ServerKeyTracker tracker) {
    long durationMillis = duration.toMillis();
    long pollCount =
        Math.min(
            Math.clamp(durationMillis / POLL_INTERVAL_MILLIS, MIN_POLLS, MAX_POLLS),
            Math.max(1, durationMillis / MIN_POLL_INTERVAL_MILLIS));
    for (long poll = 1; poll <= pollCount && !poller.hasFatalError(); poll++) {
      Duration delay =
          duration
              .dividedBy(pollCount)
              .multipliedBy(poll)
              .minusNanos(System.nanoTime() - startNanos);
      if (waitForNextPoll(delay, poller)) {
        break;
      } else if (poll < pollCount && !delay.isNegative()) {
        poller.poll();
        if (!poller.hasFatalError()) {
          tracker.poll(poller.getLatestInfo());
        }
      }
    }
  }

  /** Waits for {@code delay}, reading the rate each second. Returns whether it was cancelled. */
  private boolean waitForNextPoll(Duration delay, NodePoller poller) {
    long deadlineNanos = System.nanoTime() + delay.toNanos();
    while (deadlineNanos - System.nanoTime() > 1.5 * PEAK_INTERVAL.toNanos()
        && !cancellation.await(PEAK_INTERVAL)) {
      poller.pollPeakRate();
    }
    return cancellation.await(Duration.ofNanos(deadlineNanos - System.nanoTime()));
  }
}
