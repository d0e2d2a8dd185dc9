package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.ClientListEntry;
import dev.skewscope.collectors.resp.RespValue;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Every scan command is also queued for each attached MONITOR client. Pauses the scan when a slow
 * client's output buffer reaches the node's memory budget.
 */
final class MonitorBackpressure {
  /** The maximum that the scan adds to MONITOR output buffers, regardless of free memory. */
  static final long MAX_QUEUED_BYTES = 192L << 20;

  private static final long MIN_SAMPLE_INTERVAL_BYTES = 128L << 10;
  private static final long MAX_SAMPLE_INTERVAL_BYTES = 8L << 20;

  /** The maximum age of the client memory fields in INFO. */
  static final long INFO_LAG_NANOS = 1_100_000_000;

  private static final long MIN_FALLBACK_BUDGET_BYTES = 1L << 20;

  /** Past this many clients, a full CLIENT LIST is deferred where possible, and rate-limited. */
  private static final int MAX_CLIENTS_FOR_UNTHROTTLED_LIST = 250;

  /** Listing takes the server about 2 µs for each client, so this interval costs it 0.5%. */
  private static final long LISTING_INTERVAL_NANOS_PER_CLIENT = 400_000;

  /** With this much free, a stalled MONITOR shows in INFO long before it can do harm. */
  private static final long MIN_FREE_BYTES_TO_DEFER = 512L << 20;

  private static final long MAX_BUFFER_BYTES_TO_DEFER = 16L << 20;

  enum Decision {
    PROCEED,
    /** A buffer is at its limit. Proceed if it drains. */
    WAIT_FOR_DRAIN,
    /** INFO does not yet reflect the latest commands. */
    WAIT_FOR_INFO
  }

  private final RequestPipeline pipeline;
  private final ScanEvictionDetector evictionDetector = new ScanEvictionDetector();
  private List<ClientListEntry> monitors = List.of();
  private long lastMonitorCalls = -1;
  private boolean clientListRefused;
  private long freeBytes;
  private long queuedBytes;
  private long minQueuedBytes = Long.MAX_VALUE;
  private long outputBytesAtMinQueued;
  private long lagStartNanos;
  private long outputBytesAtLagStart;
  private long nextListingNanos = System.nanoTime();

  MonitorBackpressure(RequestPipeline pipeline) {
    this.pipeline = pipeline;
  }

  /** May block on CLIENT LIST. The unfiltered list is read only after a new MONITOR call. */
  Decision evaluate(ServerLoadSample sample) {
    freeBytes = sample.getFreeBytes();
    long monitorCalls = sample.getCallCount("monitor");
    if (!clientListRefused && monitorCalls != lastMonitorCalls) {
      long clientCount = sample.info().getLong("connected_clients");
      if (clientCount > MAX_CLIENTS_FOR_UNTHROTTLED_LIST) {
        if (canDeferListing(sample)) {
          return Decision.PROCEED;
        } else if (System.nanoTime() - nextListingNanos < 0) {
          return Decision.WAIT_FOR_INFO;
        }
        nextListingNanos = System.nanoTime() + clientCount * LISTING_INTERVAL_NANOS_PER_CLIENT;
      }
      refreshMonitors();
    } else if (!clientListRefused && !monitors.isEmpty()) {
      List<String> filter = new ArrayList<>(List.of("ID"));
      monitors.forEach(monitor -> filter.add(Long.toString(monitor.id())));
      refreshMonitors(filter.toArray(String[]::new));
    }
    lastMonitorCalls = monitorCalls;
    queuedBytes =
        clientListRefused
            ? Math.min(
                sample.info().getLong("mem_clients_normal"),
                sample.info().getLong("client_recent_max_output_buffer"))
            : monitors.stream().mapToLong(ClientListEntry::outputBytes).sum();
    if (queuedBytes <= minQueuedBytes) {
      minQueuedBytes = queuedBytes;
      outputBytesAtMinQueued = pipeline.getMonitorBytes();
    }
    if (clientListRefused) {
      return evaluateWithoutClientList(sample);
    }
    // freeBytes already excludes what the scan added, so this keeps half of the original free.
    boolean atLimit =
        queuedBytes > 0
            && estimateScanQueuedBytes() + getSampleIntervalBytes()
                >= Math.min(MAX_QUEUED_BYTES, freeBytes);
    return atLimit ? Decision.WAIT_FOR_DRAIN : Decision.PROCEED;
  }

  /**
   * The bytes of MONITOR output that the scan may cause, for any client, before the next load
   * sample.
   */
  long getSampleIntervalBytes() {
    long bytesPerMonitor = freeBytes / 8 / Math.max(1, monitors.size());
    return Math.clamp(bytesPerMonitor, MIN_SAMPLE_INTERVAL_BYTES, MAX_SAMPLE_INTERVAL_BYTES);
  }

  boolean hasMonitors() {
    return !monitors.isEmpty();
  }

  long getQueuedBytes() {
    return queuedBytes;
  }

  /**
   * Names the client by its id, since {@code --redact} cannot hash an address in a gap's reason.
   */
  String formatAbortReason() {
    String freeMemoryText =
        freeBytes < MAX_QUEUED_BYTES
            ? ", and the node's free memory is only " + UnitFormat.formatBytes(freeBytes)
            : "";
    String backlogText = " has " + UnitFormat.formatBytes(queuedBytes) + " unread" + freeMemoryText;
    return monitors.stream()
        .max(Comparator.comparingLong(ClientListEntry::outputBytes))
        .map(largestEntry ->
            "stopped to protect the node: each MEMORY USAGE adds to the output buffer of a stalled MONITOR, which"
                + backlogText
                + ("; end it with CLIENT KILL ID " + largestEntry.id() + " and run again"))
        .orElse(
            "stopped to protect the node: the scan probably fills the output buffer of a stalled MONITOR, since a client"
                + (backlogText
                    + "; CLIENT LIST, which this user may not run, shows it with the flag O"));
  }

  private boolean canDeferListing(ServerLoadSample sample) {
    String largestBuffer = "client_recent_max_output_buffer";
    return monitors.isEmpty()
        && freeBytes >= MIN_FREE_BYTES_TO_DEFER
        && sample.info().hasField(largestBuffer)
        && sample.info().getLong(largestBuffer) < MAX_BUFFER_BYTES_TO_DEFER;
  }

  /** The application may also cause buffer growth. Escaping makes a line up to 4 times as long. */
  private long estimateScanQueuedBytes() {
    long outputBytes =
        (pipeline.getMonitorBytes() - outputBytesAtMinQueued) * Math.max(1, monitors.size());
    return Math.min(queuedBytes - minQueuedBytes, 4 * outputBytes);
  }

  /** Limits the output within each INFO lag interval to the node's memory budget. */
  private Decision evaluateWithoutClientList(ServerLoadSample sample) {
    Decision evictionDecision =
        evictionDetector.evaluate(sample, pipeline.getMonitorBytes(), estimateScanQueuedBytes());
    if (evictionDecision != Decision.PROCEED) {
      return evictionDecision;
    }
    long budgetBytes =
        Math.max(MIN_FALLBACK_BUDGET_BYTES, Math.min(MAX_QUEUED_BYTES, freeBytes) / 2);
    if (estimateScanQueuedBytes() >= budgetBytes) {
      return Decision.WAIT_FOR_DRAIN;
    }
    if (lagStartNanos == 0 || sample.nanos() - lagStartNanos > INFO_LAG_NANOS) {
      lagStartNanos = sample.nanos();
      outputBytesAtLagStart = pipeline.getMonitorBytes();
    }
    boolean budgetReached = pipeline.getMonitorBytes() - outputBytesAtLagStart >= budgetBytes / 2;
    return budgetReached && lastMonitorCalls > 0 ? Decision.WAIT_FOR_INFO : Decision.PROCEED;
  }

  private void refreshMonitors(String... filter) {
    RespValue reply = pipeline.call(AllowedCommand.CLIENT_LIST, filter);
    if (reply.isError() && filter.length > 0) {
      refreshMonitors();
      return;
    }
    clientListRefused = reply.isError();
    monitors =
        ClientListEntry.parse(clientListRefused ? "" : reply.asString()).stream()
            .filter(client -> client.getKind() == ClientBufferStats.Kind.MONITOR)
            .toList();
  }
}
