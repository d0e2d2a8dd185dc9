package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.collectors.source.AsyncCommandDispatcher;
import dev.skewscope.collectors.source.CommandSink;
import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.MonitorCaptureStats;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.List;

/** Aggregates one node of a MONITOR log: the statistics of a live node, plus redis-faina's. */
public final class MonitorCaptureAggregator implements CommandSink {
  private final TrafficAggregator traffic;
  private final InterArrivalStats interArrivalStats;
  private final PrefixCounts prefixes;
  private final CommandTimeline timeline = new CommandTimeline();
  private final AsyncCommandDispatcher dispatcher;
  private final int listLimit;

  /**
   * @param timestampBeforeExecution whether the server timestamps a line before it runs the command
   * @param nodeIndex the number of nodes that were seen before this one
   */
  public MonitorCaptureAggregator(
      CaptureSettings settings,
      boolean timestampBeforeExecution,
      int nodeIndex,
      AsyncCommandDispatcher dispatcher) {
    this.dispatcher = dispatcher;
    int capacity = CaptureSettings.getKeyCapacity(nodeIndex);
    listLimit = settings.getListLimit();
    traffic = TrafficAggregator.ofCapture(capacity, settings, false);
    prefixes = new PrefixCounts(capacity / 4, settings.delimiter());
    // Any key may be next to a long gap, so at most rowLimit of those keys are disclosed.
    interArrivalStats = new InterArrivalStats(timestampBeforeExecution, settings.rowLimit());
  }

  @Override
  public void accept(CommandEvent event) {
    dispatcher.dispatch(event, traffic);
    interArrivalStats.add(event);
    prefixes.add(event);
    timeline.addCommand(event.getTimestampMicros(), 0);
  }

  /** Marks the start of another log that was appended to this one. */
  public void endWindow() {
    dispatcher.drain();
    traffic.endWindow();
    interArrivalStats.endWindow();
  }

  /** The time that its ended windows cover. */
  public TimeCoverage getCoverage() {
    return interArrivalStats.getCoverage();
  }

  /** Ends the aggregation. */
  public TrafficStats finish(List<MonitorCaptureStats.ParseFailure> unreadableFailures) {
    dispatcher.drain();
    interArrivalStats.endWindow();
    MonitorCaptureStats capture =
        new MonitorCaptureStats(
            prefixes.buildRows(listLimit),
            interArrivalStats.getPercentiles(),
            interArrivalStats.getTotalsByCommand(),
            interArrivalStats.getLongestGaps(),
            unreadableFailures);
    long unparsedLineCount =
        unreadableFailures.stream().mapToLong(MonitorCaptureStats.ParseFailure::count).sum();
    return traffic.finish(
        getCoverage().toSamplingPeriod(unparsedLineCount), KnownKeySizes.UNKNOWN, capture, null);
  }

  /** Call after {@link #finish}. */
  public List<CounterDeltas.Poll> buildPolls() {
    return timeline.buildPolls(getCoverage(), false);
  }
}
