package dev.skewscope.collectors.live.poll;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.ClientListEntry;
import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.ReconnectingConnection;
import dev.skewscope.collectors.resp.ServerException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Reads CLIENT LIST in under 1% of the server's main thread. With many clients it measures each
 * listing and waits in proportion, and in between lists only the watched clients.
 */
final class ClientPoller {
  /** Listing this many at the shortest poll interval, 100 ms, stays within the budget. */
  private static final int MAX_UNMEASURED_CLIENTS = 250;

  private static final int MAX_UNPAGED_CLIENTS = 1000;
  private static final int PAGE_SIZE = 500;

  /** Fractions of the main thread for full listings, and for those of the watched clients. */
  private static final double FULL_LISTING_LOAD = 0.006;

  private static final double WATCHED_LISTING_LOAD = 0.003;

  /** Typical server costs, from 3,000 clients on Redis 7.0 and 8.8 and Valkey 9.1. */
  private static final long NANOS_PER_CLIENT = 2_000;

  private static final long NANOS_PER_ID = 120;

  /** Converts commandstats time, which excludes writing the reply, to main-thread time. */
  private static final double REPLY_COST_FACTOR = 1.5;

  private static final long LARGE_BUFFER_BYTES = 1 << 20;
  private static final Pattern LARGE_TOTAL_MEMORY_PATTERN = Pattern.compile(" tot-mem=\\d{7}");

  private final ReconnectingConnection serverConnection;
  private final LongSupplier nanoClock;
  private long nextFullListingNanos;
  private long nextWatchedListingNanos;
  private long sentIdCount;
  private boolean hasListed;
  private boolean isPagingRejected;
  private int lastClientCount;
  private Consumer<List<String>> listingListener = _ -> {};

  ClientPoller(ReconnectingConnection serverConnection, LongSupplier nanoClock) {
    this.serverConnection = serverConnection;
    this.nanoClock = nanoClock;
    nextFullListingNanos = nanoClock.getAsLong();
    nextWatchedListingNanos = nextFullListingNanos;
  }

  /** {@code listener} receives the lines of each full listing. */
  void setListingListener(Consumer<List<String>> listener) {
    listingListener = listener;
  }

  private record Measurement(List<String> pages, long serverNanos) {}

  /**
   * The result of one poll.
   *
   * @param complete whether every client was listed
   * @param entries our own clients, tracked clients, monitors, and clients with queued output
   */
  record ClientListResult(boolean complete, int connectedCount, List<ClientListEntry> entries) {}

  /** Empty if the budget allows no listing yet. */
  Optional<ClientListResult> poll(InfoReply info, Set<Long> trackedIds, long largestKnownBuffer) {
    long clientCount =
        info.hasField("connected_clients") ? info.getLong("connected_clients") : lastClientCount;
    if (clientCount <= MAX_UNMEASURED_CLIENTS) {
      return Optional.of(parseFullList(List.of(listClients()), trackedIds));
    }
    long now = nanoClock.getAsLong();
    if (now - nextFullListingNanos >= 0) {
      long largestBuffer = info.getLong("client_recent_max_output_buffer");
      boolean isRequired =
          !hasListed || largestBuffer > Math.max(LARGE_BUFFER_BYTES, 2 * largestKnownBuffer);
      Measurement fullMeasurement = measure(() -> listAllClients(clientCount, isRequired));
      nextFullListingNanos = now + (long) (fullMeasurement.serverNanos() / FULL_LISTING_LOAD);
      if (!fullMeasurement.pages().isEmpty()) {
        return Optional.of(parseFullList(fullMeasurement.pages(), trackedIds));
      }
    }
    if (trackedIds.isEmpty()) {
      return Optional.of(new ClientListResult(false, (int) clientCount, List.of()));
    } else if (now - nextWatchedListingNanos < 0) {
      return Optional.empty();
    }
    Measurement partialMeasurement =
        measure(() -> List.of(listByIds(trackedIds.stream().mapToLong(Long::longValue))));
    nextWatchedListingNanos =
        now + (long) (partialMeasurement.serverNanos() / WATCHED_LISTING_LOAD);
    return Optional.of(
        new ClientListResult(
            false,
            (int) clientCount,
            ClientListEntry.parse(partialMeasurement.pages().getFirst())));
  }

  /**
   * Whether paging through all ids up to {@code newestId} costs at most three unpaged listings.
   *
   * @param emptyPageNanos the server time of a page that matches no client
   */
  static boolean isPagingWithinBudget(long clientCount, long newestId, long emptyPageNanos) {
    return (double) newestId / PAGE_SIZE * emptyPageNanos <= 2.0 * clientCount * NANOS_PER_CLIENT;
  }

  /**
   * No pages if the clients cannot be paged, and one blocking listing is not {@code isRequired}.
   */
  private List<String> listAllClients(long clientCount, boolean isRequired) {
    if (clientCount <= MAX_UNPAGED_CLIENTS) {
      return List.of(listClients());
    }
    if (!isPagingRejected) {
      try {
        long maxId = readMaxClientId();
        // Valkey 8.1 and later visit every client for each page, so an empty page is measured.
        if (isPagingWithinBudget(clientCount, maxId, PAGE_SIZE * NANOS_PER_ID)
            && isPagingWithinBudget(clientCount, maxId, measureEmptyPage(maxId))) {
          return listInPages(maxId);
        }
      } catch (ServerException e) {
        // Before Redis 6.2, and behind some proxies, CLIENT LIST has no ID filter.
        if (e.getKind() != ErrorKind.OTHER) {
          throw e;
        }
      }
      isPagingRejected = true;
    }
    return isRequired ? List.of(listClients()) : List.of();
  }

  private long measureEmptyPage(long newestId) {
    return measure(
            () -> List.of(listByIds(LongStream.rangeClosed(newestId + 1, newestId + PAGE_SIZE))))
        .serverNanos();
  }

  /** Takes the server's time from commandstats, or else the elapsed time as its upper bound. */
  private Measurement measure(Supplier<List<String>> listing) {
    long microsBefore = readListingMicros();
    long idCountBefore = sentIdCount;
    long startNanos = System.nanoTime();
    List<String> pages = listing.get();
    long elapsedNanos = System.nanoTime() - startNanos;
    long micros = readListingMicros() - microsBefore;
    long parseNanos = (sentIdCount - idCountBefore) * NANOS_PER_ID;
    return new Measurement(
        pages, micros > 0 ? (long) (micros * 1e3 * REPLY_COST_FACTOR) + parseNanos : elapsedNanos);
  }

  /**
   * The total time in CLIENT LIST, or 0 if it is not reported. Redis 6.2 has one row for CLIENT.
   */
  private long readListingMicros() {
    try {
      InfoReply stats =
          serverConnection.execute(connection -> InfoReply.read(connection, "commandstats"));
      return stats.getSubfields("cmdstat_client|list").getLong("usec")
          + stats.getSubfields("cmdstat_client").getLong("usec");
    } catch (ServerException e) {
      if (e.getKind() != ErrorKind.REFUSED && e.getKind() != ErrorKind.OTHER) {
        throw e;
      }
      return 0;
    }
  }

  private List<String> listInPages(long maxId) {
    List<String> pages = new ArrayList<>();
    for (long pageEndId = maxId; pageEndId > 0; pageEndId -= PAGE_SIZE) {
      pages.add(
          listByIds(LongStream.rangeClosed(Math.max(1, pageEndId - PAGE_SIZE + 1), pageEndId)));
    }
    return List.copyOf(pages);
  }

  private ClientListResult parseFullList(List<String> pages, Set<Long> trackedIds) {
    hasListed = true;
    Set<String> ids = trackedIds.stream().map(id -> "id=" + id).collect(Collectors.toSet());
    List<String> lines = pages.stream().flatMap(String::lines).toList();
    lastClientCount = lines.size();
    listingListener.accept(lines);
    String relevantLines =
        lines.stream()
            .filter(line -> !isIdleClient(line) || ids.contains(line.split(" ", 2)[0]))
            .collect(Collectors.joining("\n"));
    return new ClientListResult(true, lines.size(), ClientListEntry.parse(relevantLines));
  }

  /** Avoids parsing thousands of idle clients at every poll. */
  private static boolean isIdleClient(String line) {
    return line.contains(" omem=0 ")
        && !LARGE_TOTAL_MEMORY_PATTERN.matcher(line).find()
        && (line.contains(" flags=N ") || line.contains(" flags=b ") || line.contains(" flags=P "))
        && !line.contains(" name=" + Connection.CLIENT_NAME + " ");
  }

  /** A new connection has the highest id. */
  private long readMaxClientId() {
    try (Connection connection = serverConnection.getEndpoint().connect()) {
      return connection.call(AllowedCommand.CLIENT_ID).asLong();
    } catch (ServerException e) {
      return Long.MAX_VALUE;
    }
  }

  private String listByIds(LongStream ids) {
    return listClients(
        Stream.concat(Stream.of("ID"), ids.mapToObj(Long::toString)).toArray(String[]::new));
  }

  private String listClients(String... filter) {
    sentIdCount += filter.length;
    return serverConnection
        .execute(connection -> connection.call(AllowedCommand.CLIENT_LIST, filter))
        .asString();
  }
}
