package dev.skewscope.model.snapshot;

import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One node of a {@link SnapshotBuilder}. An added key or tag gets its real slot if the node owns
 * it, and otherwise one that the node does own.
 */
public final class NodeBuilder {
  public static final double OBSERVED_SECONDS = 10;

  private static final long STARTUP_BYTES = 1_500_000;
  private static final long TABLE_BYTES_PER_KEY = 16;

  private final NodeIdentity identity;
  private final DeploymentLayout.Kind layout;
  boolean captureOnly;
  private final int[] slots;
  private final SyntheticKeyspace keys;
  private final SyntheticTraffic traffic;
  private final List<ClientBufferStats.Buffer> buffers = new ArrayList<>();
  private final List<CollectionGap> gaps = new ArrayList<>();
  private final Map<String, Long> infoFields = new TreeMap<>();
  private final Map<String, String> settings = new TreeMap<>();
  private final List<ServerInfo.SlowCall> slowCalls = new ArrayList<>();
  private final List<UnaryOperator<NodeSnapshot>> transforms = new ArrayList<>();
  private final List<String> missingFields = new ArrayList<>();
  private final List<ServerInfo.ReplicaLink> replicaLinks = new ArrayList<>();
  private final RandomNoise noise;
  private ClusterView clusterView =
      new ClusterView(true, "a", List.of(), List.of(), List.of(), List.of());
  private @Nullable NodeBuilder primary;
  private String version = "7.2.4";
  private long overheadBytes;
  private long expiringKeyCount;
  private int database;

  NodeBuilder(
      NodeIdentity identity,
      DeploymentLayout.Kind layout,
      List<SlotRange> ranges,
      RandomNoise noise) {
    this.identity = identity;
    this.layout = layout;
    this.noise = noise;
    slots = ranges.stream().flatMapToInt(SlotRange::stream).toArray();
    keys = new SyntheticKeyspace(slots, noise);
    traffic = new SyntheticTraffic(slots, noise);
    settings.put("maxmemory-policy", "noeviction");
    settings.put(
        "client-output-buffer-limit",
        "normal 268435456 0 0 slave 268435456 67108864 60 pubsub 33554432 8388608 60");
  }

  /** Keys on this node alone, spread over its slots. */
  public NodeBuilder addKeys(String shape, long count, long bytesPerKey) {
    keys.addUniformKeys(shape, count, bytesPerKey);
    return this;
  }

  /** Sets the database of the named keys that are added after this call. */
  public NodeBuilder selectDatabase(int index) {
    database = index;
    return this;
  }

  /** A key among the largest. If its name has a hash tag, it adds to that tag. */
  public NodeBuilder addBigKey(String name, String type, long bytes, long length) {
    keys.addNamedKey(createNamedKey(name, toShape(name)), new KeyDetail(type, bytes, length, null));
    return this;
  }

  /** Keys that share a hash tag. Call it again for another shape of the same tag. */
  public NodeBuilder addTaggedKeys(String tag, String shape, long count, long bytesPerKey) {
    keys.addTaggedKeys(tag, getOwnedSlot(tag), shape, count, bytesPerKey);
    return this;
  }

  public NodeBuilder addMisplacedKeys(long count, long bytesPerKey, String shape) {
    keys.addMisplacedKeys(count, bytesPerKey, shape);
    return this;
  }

  /** Adds a key with a high LFU counter. */
  public NodeBuilder addFrequentKey(String name, int frequency) {
    keys.frequentKeys.add(
        new KeyspaceStats.FrequentKey(createNamedKey(name, toShape(name)), frequency));
    return setConfig("maxmemory-policy", "allkeys-lfu");
  }

  /** As after {@code --quick}, or a scan that stopped early. */
  public NodeBuilder setCoverage(KeyspaceStats.Coverage coverage) {
    keys.coverage = coverage;
    return coverage == KeyspaceStats.Coverage.PARTIAL
        ? addGap(CollectionGap.Source.SCAN, CollectionGap.Kind.CUT_SHORT)
        : this;
  }

  /** Commands a second on this node alone, spread over its slots. */
  public NodeBuilder addTraffic(String shape, double reads, double writes) {
    traffic.addUniformTraffic(shape, reads, writes);
    return this;
  }

  /** Commands per second on one small string, or on a key from an earlier {@link #addBigKey}. */
  public NodeBuilder addHotKey(String name, double reads, double writes) {
    return addHotKey(name, toShape(name), reads, writes, 100);
  }

  /** Commands per second on a string of size {@code bytes}. Every read returns all of it. */
  public NodeBuilder addHotKey(String name, String shape, double reads, double writes, long bytes) {
    NamedKey key = createNamedKey(name, shape);
    KeyDetail string = new KeyDetail("string", bytes, bytes, null);
    traffic.addKeyTraffic(key, reads, writes, keys.findDetail(key).orElse(string));
    return this;
  }

  /**
   * Range reads of a key from {@link #addBigKey}; {@link #setUnsizedReplyRate} sets their reply
   * bytes.
   */
  public NodeBuilder addRangeReads(String name, double reads) {
    NamedKey key = createNamedKey(name, toShape(name));
    traffic.rangeReadKeys.add(key);
    traffic.addKeyTraffic(key, reads, 0, keys.findDetail(key).orElseThrow());
    return this;
  }

  /** Output that only the server's counter shows. */
  public NodeBuilder setUnsizedReplyRate(long bytesPerSecond) {
    traffic.unsizedBytesPerSecond = bytesPerSecond;
    return this;
  }

  public NodeBuilder addHotTag(String tag, String shape, double reads, double writes) {
    traffic.addTagTraffic(tag, getOwnedSlot(tag), shape, reads, writes);
    return this;
  }

  /** Commands a second that name no key, such as AUTH or KEYS. */
  public NodeBuilder addKeylessCommands(String command, double perSecond, long microsPerCall) {
    traffic.addKeylessCommands(command, perSecond, microsPerCall);
    return this;
  }

  /** A sampled KEYS, or an O(N) read or DEL of a key from {@link #addHotKey}. */
  public NodeBuilder addBlockingCall(String command, @Nullable String key, long count) {
    NamedKey namedKey = key == null ? null : createNamedKey(key, toShape(key));
    traffic.blockingCalls.add(new TrafficStats.BlockingCall(command, namedKey, "10.1.0.7", count));
    return this;
  }

  public NodeBuilder addSlowCall(ServerInfo.SlowCall call) {
    slowCalls.add(call);
    return this;
  }

  /** Multiplies the traffic added so far by one factor for each of the ten polls. */
  public NodeBuilder setPollRateFactors(double... factors) {
    traffic.setPollRateFactors(factors);
    return this;
  }

  /** The CPU time that the host grants per second of command execution; 1 by default. */
  public NodeBuilder setCpuAvailability(double fraction) {
    traffic.cpuAvailability = fraction;
    return this;
  }

  /** The fraction of the observation that MONITOR covered; 0.1 by default. */
  public NodeBuilder setMonitoredFraction(double fraction) {
    traffic.monitoredFraction = fraction;
    return this;
  }

  /** As with {@code cluster-slot-stats-enabled yes}. */
  public NodeBuilder enableSlotStats() {
    traffic.slotStatsEnabled = true;
    return this;
  }

  public NodeBuilder setConnectionRate(double perSecond) {
    traffic.connectionsPerSecond = perSecond;
    return this;
  }

  /** Sets the error replies with {@code prefix} during the observation. */
  public NodeBuilder setErrorCount(CounterDeltas.ErrorPrefix prefix, long count) {
    traffic.errorCounts.put(prefix, count);
    return this;
  }

  public NodeBuilder setRejectedConnections(long count) {
    traffic.rejectedConnections = count;
    return this;
  }

  /** Sets the full syncs that started during the observation. */
  public NodeBuilder setFullSyncCount(long count) {
    traffic.fullSyncs = count;
    return this;
  }

  public NodeBuilder addReplicaLink(ServerInfo.ReplicaLink link) {
    replicaLinks.add(link);
    return this;
  }

  public NodeBuilder setExpiringKeyCount(long count) {
    expiringKeyCount = count;
    return this;
  }

  public NodeBuilder setEvictionRate(double perSecond) {
    traffic.evictionsPerSecond = perSecond;
    return this;
  }

  /** A client that has {@code bytes} queued at the end, after growing at that rate. */
  public NodeBuilder addOutputBuffer(
      String address, ClientBufferStats.Kind kind, long bytes, double bytesPerSecond) {
    List<ClientBufferStats.Reading> timeline =
        IntStream.rangeClosed(0, (int) OBSERVED_SECONDS)
            .mapToObj(second -> {
              double earlierBytes = bytes - bytesPerSecond * (OBSERVED_SECONDS - second);
              return new ClientBufferStats.Reading(second, Math.max(0, Math.round(earlierBytes)));
            })
            .toList();
    long peak = Math.max(bytes, timeline.get(0).bytes());
    String lastCommand = kind == ClientBufferStats.Kind.MONITOR ? "monitor" : "get";
    return addOutputBuffer(
        new ClientBufferStats.Buffer(
            address,
            "",
            "default",
            kind,
            lastCommand,
            600L,
            true,
            bytes,
            0,
            peak,
            bytesPerSecond,
            timeline));
  }

  public NodeBuilder addOutputBuffer(ClientBufferStats.Buffer buffer) {
    buffers.add(buffer);
    return this;
  }

  /** Adds memory to {@code used_memory} that belongs to no key or client. */
  public NodeBuilder addMemoryOverhead(long bytes) {
    overheadBytes += bytes;
    return this;
  }

  public NodeBuilder setMaxMemory(long bytes) {
    return setInfoField("maxmemory", bytes).setConfig("maxmemory", Long.toString(bytes));
  }

  /** Sets an INFO field, overriding the computed value. */
  public NodeBuilder setInfoField(String name, long value) {
    infoFields.put(name, value);
    return this;
  }

  /** Removes fields from INFO. */
  public NodeBuilder removeInfoFields(String... names) {
    missingFields.addAll(List.of(names));
    return this;
  }

  public NodeBuilder setConfig(String name, String value) {
    settings.put(name, value);
    return this;
  }

  /** From 8 on, the node has INFO keysizes. */
  public NodeBuilder setVersion(String newVersion) {
    version = newVersion;
    return this;
  }

  public NodeBuilder setClusterView(ClusterView newView) {
    clusterView = newView;
    return this;
  }

  /** Records the gap and omits that source's data. {@code NODE} omits all data. */
  public NodeBuilder addGap(CollectionGap.Source source, CollectionGap.Kind kind) {
    gaps.add(new CollectionGap(source, kind, source.getLabel() + " was " + kind.getLabel()));
    return this;
  }

  /** Applies {@code transform} to the built node. */
  public NodeBuilder addTransform(UnaryOperator<NodeSnapshot> transform) {
    transforms.add(transform);
    return this;
  }

  public String getAddress() {
    return identity.address();
  }

  NodeBuilder createReplica(String address, String id) {
    String replicaId = identity.id() == null ? null : id;
    var replicaIdentity =
        new NodeIdentity(
            address, replicaId, NodeIdentity.Role.REPLICA, identity.shard(), List.of(), 1);
    var range = slots.length == 0 ? null : new SlotRange(slots[0], slots[slots.length - 1]);
    var replica =
        new NodeBuilder(replicaIdentity, layout, range == null ? List.of() : List.of(range), noise);
    replica.primary = this;
    return replica;
  }

  double getSlotFraction() {
    return (double) slots.length / HashSlots.COUNT;
  }

  boolean ownsSlot(int slot) {
    return Arrays.binarySearch(slots, slot) >= 0;
  }

  NodeSnapshot build() {
    NodeSnapshot node = buildNode();
    for (UnaryOperator<NodeSnapshot> transform : transforms) {
      node = transform.apply(node);
    }
    return node;
  }

  private NodeSnapshot buildNode() {
    boolean withSlots = layout != DeploymentLayout.Kind.SHARDS;
    if (hasGap(CollectionGap.Source.NODE)) {
      return NodeSnapshot.createUncollected(identity, List.copyOf(gaps));
    } else if (captureOnly) {
      return NodeSnapshot.createUncollected(identity, List.of())
          .withTraffic(traffic.buildTrafficStats(true), SourceInfo.MONITOR_LOG);
    }
    boolean scanned =
        primary == null
            && (!hasGap(CollectionGap.Source.SCAN)
                || keys.coverage == KeyspaceStats.Coverage.PARTIAL);
    boolean cluster = layout == DeploymentLayout.Kind.CLUSTER;
    ServerInfo server = buildServerInfo();
    return new NodeSnapshot(
        identity,
        server,
        traffic.buildCounterDeltas(
            server.getInfoField("used_memory"),
            cluster && !scanned ? keys.getKeyCountsBySlot() : Map.of()),
        hasGap(CollectionGap.Source.CLIENT_LIST)
            ? null
            : new ClientBufferStats(40, List.copyOf(buffers), 0),
        cluster && !hasGap(CollectionGap.Source.CLUSTER) ? clusterView : null,
        scanned
            ? keys.buildKeyspaceStats(
                !hasGap(CollectionGap.Source.MEMORY_USAGE), withSlots, cluster)
            : null,
        hasGap(CollectionGap.Source.MONITOR) ? null : traffic.buildTrafficStats(withSlots),
        List.copyOf(gaps));
  }

  private ServerInfo buildServerInfo() {
    SyntheticKeyspace storedKeys = Objects.requireNonNullElse(primary, this).keys;
    long queued = buffers.stream().mapToLong(buffer -> buffer.bytes() - buffer.sharedBytes()).sum();
    long used =
        STARTUP_BYTES
            + storedKeys.getTotalBytes()
            + storedKeys.getKeyCount() * TABLE_BYTES_PER_KEY
            + queued
            + overheadBytes;
    Map<String, Long> fields = new TreeMap<>();
    fields.put("used_memory", used);
    fields.put("used_memory_startup", STARTUP_BYTES);
    fields.put("used_memory_peak", used + used / 20);
    fields.put("used_memory_rss", used + used / 10);
    fields.put("allocator_allocated", used);
    fields.put("allocator_frag_bytes", used / 20);
    fields.put("mem_clients_normal", queued);
    fields.put("maxmemory", 0L);
    fields.put("total_system_memory", 1L << 40);
    fields.put("evicted_keys", 0L);
    fields.put("connected_slaves", 0L);
    fields.put("uptime_in_seconds", 864_000L);
    fields.putAll(infoFields);
    fields.keySet().removeAll(missingFields);
    return new ServerInfo(
        "redis",
        version,
        fields,
        hasGap(CollectionGap.Source.CONFIG) ? Map.of() : new TreeMap<>(settings),
        storedKeys.getDatabases().stream()
            .map(db -> new ServerInfo.Database(db.index(), db.keys(), expiringKeyCount))
            .toList(),
        version.startsWith("8") ? storedKeys.buildKeySizes() : List.of(),
        List.copyOf(slowCalls),
        List.copyOf(replicaLinks));
  }

  private boolean hasGap(CollectionGap.Source source) {
    return gaps.stream().anyMatch(gap -> gap.source() == source);
  }

  private NamedKey createNamedKey(String name, String shape) {
    byte[] bytes = KeyEscaping.unescape(name);
    long tagPosition = HashSlots.findTag(bytes, 0, bytes.length);
    String tag =
        tagPosition < 0
            ? null
            : KeyEscaping.escape(
                bytes, HashSlots.getTagOffset(tagPosition), HashSlots.getTagLength(tagPosition));
    return new NamedKey(database, name, getOwnedSlot(name), tag, shape);
  }

  private int getOwnedSlot(String name) {
    int slot = HashSlots.of(KeyEscaping.unescape(name));
    return ownsSlot(slot) ? slot : slots[slot % slots.length];
  }

  private static String toShape(String name) {
    return name.replaceAll("\\{[^}]+}", "{*}").replaceAll("\\b\\d+\\b", "*");
  }
}
