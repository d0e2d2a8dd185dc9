package dev.skewscope.analyzer.attribution;

import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.ServerInfo;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Adds to a memory breakdown what belongs to no live key: buffers, expired keys and the server's
 * own structures.
 */
final class MemoryOverheadBreakdown {
  /** A smaller buffer or table is not a cause of its own. */
  private static final double MIN_SHARD_FRACTION = 0.01;

  /**
   * The most that INFO counts as overhead for one key, and for one TTL, in a table that is half
   * full.
   */
  private static final long MAX_TABLE_BYTES_PER_KEY = 72;

  private static final long MAX_TABLE_BYTES_PER_TTL = 40;

  /** Upper bounds on Redis 7.0 and 8.8 and Valkey 9.1, for names of about 20 bytes. */
  private static final long TRACKING_BYTES_PER_KEY = 128;

  private static final long TRACKING_BYTES_PER_ITEM = 60;

  private static final long MANY_CACHED_SCRIPTS = 100;

  /** Without a measurement, an expired key counts as at most this many times the mean live key. */
  private static final double MAX_EXPIRED_SIZE_RATIO = 4;

  /** The parts of {@code used_memory_overhead} other than the keyspace's hash tables. */
  private static final List<String> ITEMIZED_OVERHEAD_FIELDS =
      List.of(
          "used_memory_startup",
          "mem_replication_backlog",
          "mem_clients_slaves",
          "mem_clients_normal",
          "mem_aof_buffer",
          "used_memory_scripts",
          "mem_cluster_links",
          "mem_replica_full_sync_buffer",
          "mem_replicas_repl_buffer",
          "mem_cluster_slot_migration_output_buffer",
          "mem_cluster_slot_migration_input_buffer",
          "mem_cluster_slot_import",
          "mem_cluster_slot_export");

  private final LoadBreakdown breakdown;
  private final ServerInfo server;
  private final @Nullable KeyspaceStats scan;
  private double clientBufferBytes;
  private double replicaBufferBytes;

  MemoryOverheadBreakdown(LoadBreakdown breakdown, ServerInfo server) {
    this.breakdown = breakdown;
    this.server = server;
    scan = breakdown.shard.getRepresentativeScan();
  }

  /** Adds measured amounts before estimates, which are limited to the memory that remains. */
  void addAll() {
    addOverhead(OverheadKind.STARTUP_MEMORY, server.getInfoField("used_memory_startup"));
    ClientBufferStats clients = breakdown.shard.getPrimary().clients();
    if (clients != null) {
      clients.buffers().forEach(this::addOutputBuffer);
      Objects.requireNonNullElse(clients.queryBuffers(), List.<ClientBufferStats.QueryBuffer>of())
          .forEach(buffer ->
              clientBufferBytes +=
                  addBuffer(
                      CauseId.of(Cause.Kind.QUERY_BUFFER, buffer.address(), null), buffer.bytes()));
    }
    addOverhead(
        OverheadKind.CONNECTIONS,
        Math.min(
            getUnattributedBytes(), server.getInfoField("mem_clients_normal") - clientBufferBytes));
    addOverhead(
        OverheadKind.REPLICATION_BACKLOG,
        server.getInfoField("mem_replication_backlog")
            + server.getInfoField("mem_clients_slaves")
            - replicaBufferBytes);
    addOverhead(OverheadKind.AOF_BUFFER, server.getInfoField("mem_aof_buffer"));
    // From Redis 7.4, used_memory includes the Lua heaps. Many cached scripts fill the EVAL heap.
    boolean countsHeaps = server.getServerVersion().isRedisAtLeast(7, 4);
    long cachedScriptHeapBytes =
        countsHeaps && server.getInfoField("number_of_cached_scripts") >= MANY_CACHED_SCRIPTS
            ? server.getInfoField("used_memory_vm_eval")
            : 0;
    addOverhead(
        OverheadKind.SCRIPT_CACHE,
        server.getInfoField("used_memory_scripts") + cachedScriptHeapBytes);
    if (countsHeaps) {
      addEstimate(
          CauseId.ofOverhead(OverheadKind.SCRIPT_VMS),
          server.getInfoField("used_memory_vm_total") - cachedScriptHeapBytes);
    }
    addOverhead(OverheadKind.CLUSTER_LINKS, server.getInfoField("mem_cluster_links"));
    addEstimate(CauseId.ofOverhead(OverheadKind.HASH_TABLES), estimateExcessTableBytes());
    addEstimate(CauseId.EXPIRED_KEYS, estimateExpiredBytes());
    addEstimate(
        CauseId.ofOverhead(OverheadKind.TRACKING_TABLE),
        TRACKING_BYTES_PER_KEY * server.getInfoField("tracking_total_keys")
            + TRACKING_BYTES_PER_ITEM * server.getInfoField("tracking_total_items"));
  }

  private void addOutputBuffer(ClientBufferStats.Buffer buffer) {
    String rule =
        buffer.kind() == ClientBufferStats.Kind.MONITOR
            ? "monitor-memory-growth"
            : "output-buffer-backlog";
    // omem can count bytes that are shared with a value or between replicas.
    double bytes =
        addBuffer(
            CauseId.of(Cause.Kind.CLIENT_BUFFER, buffer.address(), rule),
            buffer.bytes() - buffer.sharedBytes());
    if (buffer.kind() == ClientBufferStats.Kind.REPLICA) {
      replicaBufferBytes += bytes;
    } else {
      clientBufferBytes += bytes;
    }
  }

  /** Returns the bytes that were added. */
  private double addBuffer(CauseId causeId, long bytes) {
    double exclusiveBytes = Math.min(bytes, getUnattributedBytes());
    if (exclusiveBytes < MIN_SHARD_FRACTION * breakdown.total) {
      return 0;
    }
    breakdown.addEntry(causeId, new WeightedLoad(exclusiveBytes, 0));
    return exclusiveBytes;
  }

  private void addOverhead(OverheadKind kind, double bytes) {
    breakdown.addOverhead(CauseId.ofOverhead(kind), bytes);
  }

  private void addEstimate(CauseId causeId, double maxBytes) {
    double bytes = Math.min(maxBytes, getUnattributedBytes());
    if (bytes >= MIN_SHARD_FRACTION * breakdown.total) {
      breakdown.addOverhead(causeId, bytes);
    }
  }

  private double getUnattributedBytes() {
    return breakdown.getRemainingLoad() - (scan == null ? 0 : scan.bytes());
  }

  /**
   * The buckets beyond what the keys need: the second table of a rehash, or a table that has not
   * shrunk.
   */
  private double estimateExcessTableBytes() {
    List<ServerInfo.Database> databases = server.databases();
    if (databases == null) {
      return 0;
    }
    long tableBytes =
        server.getInfoField("used_memory_overhead")
            - ITEMIZED_OVERHEAD_FIELDS.stream().mapToLong(server::getInfoField).sum()
            - (server.getServerVersion().isRedisAtLeast(8, 0)
                ? server.getInfoField("used_memory_vm_total")
                : 0);
    long neededBytes =
        databases.stream()
            .mapToLong(database ->
                MAX_TABLE_BYTES_PER_KEY * database.keys()
                    + MAX_TABLE_BYTES_PER_TTL * database.expiringKeys())
            .sum();
    return Math.max(
        tableBytes - neededBytes, server.getInfoField("mem_overhead_db_hashtable_rehashing"));
  }

  private double estimateExpiredBytes() {
    KeyspaceStats.ExpiredKeys expiredKeys = breakdown.shard.getExpiredKeys();
    if (scan == null || expiredKeys == null) {
      return 0;
    }
    double boundBySize =
        scan.keys() == 0 || !scan.sized()
            ? breakdown.total * expiredKeys.keys() / (expiredKeys.keys() + scan.keys())
            : MAX_EXPIRED_SIZE_RATIO * expiredKeys.keys() * scan.bytes() / scan.keys();
    return expiredKeys.freedBytes() == null ? boundBySize : expiredKeys.freedBytes();
  }
}
