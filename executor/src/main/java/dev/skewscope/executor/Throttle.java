package dev.skewscope.executor;

import dev.skewscope.collectors.resp.InfoReply;
import java.util.regex.Pattern;

/** Derives from one node's INFO how long to pause between requests. Not thread-safe. */
final class Throttle {
  static final long SAMPLE_INTERVAL_NANOS = 200_000_000;

  /** The rate of other clients' commands from which a node counts as serving an application. */
  private static final double SERVING_COMMANDS_PER_SECOND = 500;

  /** Or, with few but expensive commands, the fraction of the node's time that they take. */
  private static final double SERVING_TIME_FRACTION = 0.1;

  /** The INFO commandstats fields of the commands that a migration does not send. */
  private static final Pattern OTHER_COMMAND_FIELD =
      Pattern.compile(
          "cmdstat_(?!(migrate|restore-asking|cluster|memory|info|select|auth)(\\||$)).*");

  /** The utilization of a serving node's main thread above which the pauses grow. */
  private static final double MAX_UTILIZATION = 0.6;

  private static final double MIN_PAUSE_RATIO = 0.5;
  private static final double MAX_PAUSE_RATIO = 8;

  /**
   * Cumulative counters of a node.
   *
   * @param commandCount the commands of other clients
   * @param commandSeconds their elapsed time, which exceeds CPU time on a throttled host
   */
  record Sample(long nanos, double cpuSeconds, long commandCount, double commandSeconds) {
    static Sample read(NodeClient node) {
      InfoReply info = node.readInfo();
      InfoReply commandStats = node.readInfo("commandstats");
      return new Sample(
          System.nanoTime(),
          info.getCpuSeconds(),
          info.getLong("total_commands_processed") - node.getOwnCommandCount(),
          commandStats.fields().keySet().stream()
                  .filter(OTHER_COMMAND_FIELD.asMatchPredicate())
                  .mapToLong(field -> commandStats.getSubfields(field).getLong("usec"))
                  .sum()
              / 1e6);
    }
  }

  private Sample previous;
  private boolean isServing = true;
  private double pauseRatio;

  Throttle(Sample first) {
    previous = first;
  }

  boolean isSampleDue() {
    return System.nanoTime() - previous.nanos() >= SAMPLE_INTERVAL_NANOS;
  }

  void addSample(Sample sample) {
    double seconds = (sample.nanos() - previous.nanos()) / 1e9;
    double commandSeconds = sample.commandSeconds() - previous.commandSeconds();
    double busySeconds = Math.max(sample.cpuSeconds() - previous.cpuSeconds(), commandSeconds);
    isServing =
        sample.commandCount() - previous.commandCount() >= SERVING_COMMANDS_PER_SECOND * seconds
            || commandSeconds >= SERVING_TIME_FRACTION * seconds;
    if (isServing && busySeconds > MAX_UTILIZATION * seconds) {
      pauseRatio = Math.clamp(2 * pauseRatio, MIN_PAUSE_RATIO, MAX_PAUSE_RATIO);
    } else {
      pauseRatio = isServing && pauseRatio > MIN_PAUSE_RATIO ? pauseRatio / 2 : 0;
    }
    previous = sample;
  }

  /** True until a sample shows otherwise. */
  boolean isServing() {
    return isServing;
  }

  /** The pause after a request, as a multiple of the request's duration. */
  double getPauseRatio() {
    return pauseRatio;
  }
}
