package dev.skewscope.collectors.live.poll;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.collectors.resp.ClientListEntry;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.math3.stat.regression.SimpleRegression;
import org.jspecify.annotations.Nullable;

/** Tracks other clients' output buffers across polls, in bounded memory. */
final class OutputBufferTracker {
  private static final int MAX_TRACKED = 500;
  private static final int MAX_REPORTED = 50;
  private static final long MIN_QUERY_BUFFER_BYTES = 1 << 20;
  private static final Comparator<TrackedClient> BY_PRIORITY =
      Comparator.comparing(
              (TrackedClient client) -> client.entry.getKind() != ClientBufferStats.Kind.MONITOR)
          .thenComparingLong(client -> -client.peakBytes)
          .thenComparingLong(client -> client.entry.id());

  private final Predicate<ClientListEntry> isOwnClient;
  private final Map<Long, TrackedClient> trackedClients = new HashMap<>();
  private @Nullable Double lastFullListSeconds;
  private @Nullable String missingField;
  private List<ClientBufferStats.QueryBuffer> queryBuffers = List.of();
  private int connectedCount;
  private long maxUnlistedBytes;
  private long ownBytes;
  private int ownConnectionCount;

  OutputBufferTracker(Predicate<ClientListEntry> isOwnClient) {
    this.isOwnClient = isOwnClient;
  }

  private static final class TrackedClient {
    private final List<ClientBufferStats.Reading> timeline = new ArrayList<>();
    private ClientListEntry entry;
    private boolean isConnected;
    private long peakBytes;

    TrackedClient(ClientListEntry entry) {
      this.entry = entry;
    }
  }

  void addPoll(double elapsedSeconds, ClientPoller.ClientListResult clientList) {
    trackedClients.values().forEach(client -> client.isConnected = false);
    List<ClientListEntry> ownEntries = clientList.entries().stream().filter(isOwnClient).toList();
    ownBytes = ownEntries.stream().mapToLong(ClientListEntry::totalBytes).sum();
    ownConnectionCount = ownEntries.size();
    connectedCount = clientList.connectedCount() - ownConnectionCount;
    for (ClientListEntry entry : clientList.entries()) {
      if (entry.missingField() != null) {
        missingField = entry.missingField();
      }
      boolean isRelevant =
          entry.outputBytes() > 0 || entry.getKind() == ClientBufferStats.Kind.MONITOR;
      if (!isOwnClient.test(entry) && (isRelevant || trackedClients.containsKey(entry.id()))) {
        TrackedClient client =
            trackedClients.computeIfAbsent(entry.id(), _ -> startTracking(entry));
        client.entry = entry;
        client.isConnected = true;
        client.peakBytes = Math.max(client.peakBytes, entry.outputBytes());
        client.timeline.add(new ClientBufferStats.Reading(elapsedSeconds, entry.outputBytes()));
      }
    }
    if (clientList.complete()) {
      lastFullListSeconds = elapsedSeconds;
      queryBuffers = findQueryBuffers(clientList.entries());
    }
    retainTop(MAX_TRACKED);
  }

  Set<Long> getTrackedIds() {
    return trackedClients.values().stream()
        .filter(client -> client.isConnected)
        .map(client -> client.entry.id())
        .collect(Collectors.toSet());
  }

  long getPeakBytes() {
    return trackedClients.values().stream().mapToLong(client -> client.peakBytes).max().orElse(0);
  }

  /** The memory that our own connections held at the last poll. */
  long getOwnBytes() {
    return ownBytes;
  }

  int getOwnConnectionCount() {
    return ownConnectionCount;
  }

  /** Returns the gap for a CLIENT LIST that lacks a required field. The run remains complete. */
  Optional<CollectionGap> findGap() {
    return Optional.ofNullable(missingField)
        .map(field ->
            new CollectionGap(
                CollectionGap.Source.CLIENT_LIST,
                CollectionGap.Kind.DECLINED,
                "CLIENT LIST does not report " + field));
  }

  /** Null before the first list, and if the list lacks a required field. */
  @Nullable ClientBufferStats build() {
    retainTop(MAX_REPORTED);
    return lastFullListSeconds == null || missingField != null
        ? null
        : new ClientBufferStats(
            connectedCount,
            trackedClients.values().stream()
                .sorted(BY_PRIORITY)
                .map(OutputBufferTracker::toBufferStats)
                .toList(),
            maxUnlistedBytes,
            queryBuffers.isEmpty() ? null : queryBuffers,
            null);
  }

  /** A client that was not tracked at the last full list had an empty buffer then. */
  private TrackedClient startTracking(ClientListEntry entry) {
    TrackedClient client = new TrackedClient(entry);
    if (lastFullListSeconds != null && maxUnlistedBytes == 0) {
      client.timeline.add(new ClientBufferStats.Reading(lastFullListSeconds, 0));
    }
    return client;
  }

  /**
   * {@code tot-mem} less {@code omem} covers {@code qbuf}, {@code argv-mem} and, from Redis 7,
   * {@code multi-mem}.
   */
  private List<ClientBufferStats.QueryBuffer> findQueryBuffers(List<ClientListEntry> entries) {
    return entries.stream()
        .filter(isOwnClient.negate())
        .map(entry ->
            new ClientBufferStats.QueryBuffer(
                entry.address(),
                KeyEscaping.escape(entry.name().getBytes(UTF_8)),
                entry.lastCommand(),
                entry.totalBytes() - entry.outputBytes()))
        .filter(buffer -> buffer.bytes() >= MIN_QUERY_BUFFER_BYTES)
        .sorted(Comparator.comparingLong(ClientBufferStats.QueryBuffer::bytes).reversed())
        .limit(MAX_REPORTED)
        .toList();
  }

  private void retainTop(int maxCount) {
    for (TrackedClient droppedClient :
        trackedClients.values().stream().sorted(BY_PRIORITY).skip(maxCount).toList()) {
      maxUnlistedBytes = Math.max(maxUnlistedBytes, droppedClient.peakBytes);
      trackedClients.remove(droppedClient.entry.id());
    }
  }

  private static ClientBufferStats.Buffer toBufferStats(TrackedClient client) {
    SimpleRegression growth = new SimpleRegression();
    client.timeline.forEach(point -> growth.addData(point.second(), point.bytes()));
    ClientListEntry entry = client.entry;
    return new ClientBufferStats.Buffer(
        entry.address(),
        KeyEscaping.escape(entry.name().getBytes(UTF_8)),
        entry.user(),
        entry.getKind(),
        entry.lastCommand(),
        entry.ageSeconds(),
        client.isConnected,
        client.isConnected ? entry.outputBytes() : 0,
        client.isConnected ? entry.sharedBytes() : 0,
        client.peakBytes,
        Double.isFinite(growth.getSlope()) ? growth.getSlope() : 0,
        List.copyOf(client.timeline));
  }
}
