package dev.skewscope.collectors.live.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.RespValue;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.sharding.EvenSlotAllocator;
import dev.skewscope.model.snapshot.ClusterView;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.SlotRange;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/**
 * One node's view of a cluster.
 *
 * @param complete false if parsed from CLUSTER SLOTS, which lists only the nodes that serve slots
 */
public record ClusterNodes(List<Entry> entries, boolean complete) {
  private static final Pattern ADDRESS_PATTERN =
      Pattern.compile("([^@,]*):(\\d{1,5})(?:@\\d+)?(?:,([^,]*).*)?");
  private static final Pattern SLOT_RANGE_PATTERN = Pattern.compile("(\\d{1,5})(?:-(\\d{1,5}))?");
  private static final Pattern OPEN_SLOT_PATTERN = Pattern.compile("\\[(\\d{1,5})-([<>])-(\\w+)]");
  private static final int FIELDS_BEFORE_SLOTS = 8;

  /**
   * One node.
   *
   * @param hostname empty unless the node announces one
   * @param primaryId the id of the node that it replicates, or empty
   * @param openSlots importing and migrating slots, with the peer's id; only in a node's entry for
   *     itself
   */
  public record Entry(
      String id,
      Address address,
      String hostname,
      Set<String> flags,
      String primaryId,
      long epoch,
      boolean connected,
      List<SlotRange> slots,
      List<ClusterView.OpenSlot> openSlots) {
    public boolean isReplica() {
      return flags.contains("slave") || flags.contains("replica");
    }

    boolean hasAddress() {
      return !address.host().isEmpty() && address.port() > 0 && !flags.contains("noaddr");
    }

    String getName() {
      return hasAddress() ? address.toString() : id;
    }
  }

  /** {@code connectedAddress} is used for a node that does not know its own address yet. */
  public static ClusterNodes read(Connection connection, Address connectedAddress) {
    try {
      return parse(connection.call(AllowedCommand.CLUSTER_NODES).asString(), connectedAddress);
    } catch (ServerException e) {
      if (e.getKind() != ErrorKind.REFUSED) {
        throw e;
      }
      return parseClusterSlots(connection.call(AllowedCommand.CLUSTER_SLOTS), connectedAddress);
    }
  }

  /**
   * Throws {@link ErrorKind#PROTOCOL} on a malformed line, since skipping it would silently omit a
   * node.
   */
  public static ClusterNodes parse(String text, Address connectedAddress) {
    Map<String, Entry> entries = new LinkedHashMap<>();
    for (String line : text.lines().filter(line -> !line.isBlank()).toList()) {
      Entry entry = parseEntry(KeyEscaping.toPrintable(line).strip().split(" "), connectedAddress);
      if (!entry.flags.contains("handshake")) {
        entries.put(entry.id, entry);
      }
    }
    requireWellFormed(!entries.isEmpty());
    return new ClusterNodes(List.copyOf(entries.values()), true);
  }

  /**
   * Reads the node's view. Has no fallback to CLUSTER SLOTS, which shows no failed nodes or open
   * slots.
   */
  public static ClusterView toClusterView(Connection connection, Address connectedAddress) {
    ClusterNodes nodes =
        parse(connection.call(AllowedCommand.CLUSTER_NODES).asString(), connectedAddress);
    InfoReply state = InfoReply.parse(connection.call(AllowedCommand.CLUSTER_INFO).asString());
    ClusterView view = nodes.toClusterView(state.getString("cluster_state").equals("ok"));
    return hasAtomicMigration(connection, state) ? view.withAtomicMigration() : view;
  }

  /** Redis counts its tasks in CLUSTER INFO. Valkey reports their connections' memory in INFO. */
  private static boolean hasAtomicMigration(Connection connection, InfoReply clusterInfo) {
    if (clusterInfo.hasField("cluster_slot_migration_active_tasks")) {
      return clusterInfo.getLong("cluster_slot_migration_active_tasks") > 0;
    }
    try {
      InfoReply memory = InfoReply.read(connection, "memory");
      return memory.getLong("mem_cluster_slot_import") + memory.getLong("mem_cluster_slot_export")
          > 0;
    } catch (ServerException e) {
      if (e.getKind() != ErrorKind.REFUSED) {
        throw e;
      }
      return false;
    }
  }

  ClusterView toClusterView(boolean stateOk) {
    Map<String, String> names = new HashMap<>();
    entries.forEach(entry -> names.put(entry.id, entry.getName()));
    BitSet unassignedSlots = new BitSet();
    unassignedSlots.set(0, HashSlots.COUNT);
    CRC32 digest = new CRC32();
    for (Entry entry : entries.stream().sorted(Comparator.comparing(Entry::id)).toList()) {
      for (SlotRange range : entry.slots) {
        unassignedSlots.clear(range.first(), range.last() + 1);
        digest.update((entry.id + " " + range.first() + "-" + range.last() + " ").getBytes(UTF_8));
      }
    }
    List<ClusterView.OpenSlot> openSlots =
        findMyself().stream()
            .flatMap(entry -> entry.openSlots.stream())
            .map(slot ->
                new ClusterView.OpenSlot(
                    slot.slot(), slot.importing(), names.getOrDefault(slot.peer(), slot.peer())))
            .toList();
    return new ClusterView(
        stateOk,
        HexFormat.of().toHexDigits((int) digest.getValue()),
        EvenSlotAllocator.toSlotRanges(unassignedSlots),
        openSlots,
        getNamesWithFlag("fail"),
        getNamesWithFlag("fail?"));
  }

  /** The slots of the node that replied; empty if no entry has the myself flag. */
  public Optional<List<SlotRange>> getOwnSlots() {
    return findMyself().map(Entry::slots);
  }

  public Optional<Entry> findMyself() {
    return entries.stream().filter(entry -> entry.flags.contains("myself")).findFirst();
  }

  boolean containsNode(String id) {
    return entries.stream().anyMatch(entry -> entry.id.equals(id));
  }

  private List<String> getNamesWithFlag(String flag) {
    return entries.stream()
        .filter(entry -> entry.flags.contains(flag))
        .map(Entry::getName)
        .sorted()
        .toList();
  }

  private static Entry parseEntry(String[] fields, Address connectedAddress) {
    requireWellFormed(fields.length >= FIELDS_BEFORE_SLOTS && fields[6].matches("\\d{1,18}"));
    Matcher addressMatcher = ADDRESS_PATTERN.matcher(fields[1]);
    requireWellFormed(
        addressMatcher.matches() && Integer.parseInt(addressMatcher.group(2)) <= 65_535);
    Set<String> flags = Set.copyOf(List.of(fields[2].split(",")));
    String host = addressMatcher.group(1).replaceAll("[\\[\\]]", "");
    BitSet slots = new BitSet();
    List<ClusterView.OpenSlot> openSlots = new ArrayList<>();
    for (String field : List.of(fields).subList(FIELDS_BEFORE_SLOTS, fields.length)) {
      Matcher openSlotMatcher = OPEN_SLOT_PATTERN.matcher(field);
      Matcher range = SLOT_RANGE_PATTERN.matcher(field);
      if (openSlotMatcher.matches()) {
        int slot = toSlot(Long.parseLong(openSlotMatcher.group(1)));
        openSlots.add(
            new ClusterView.OpenSlot(
                slot, openSlotMatcher.group(2).equals("<"), openSlotMatcher.group(3)));
      } else {
        requireWellFormed(range.matches());
        String last = Objects.requireNonNullElse(range.group(2), range.group(1));
        addSlotRange(slots, Long.parseLong(range.group(1)), Long.parseLong(last));
      }
    }
    return new Entry(
        fields[0],
        host.isEmpty() && flags.contains("myself")
            ? connectedAddress
            : new Address(host, Integer.parseInt(addressMatcher.group(2))),
        Objects.requireNonNullElse(addressMatcher.group(3), ""),
        flags,
        fields[3].equals("-") ? "" : fields[3],
        Long.parseLong(fields[6]),
        fields[7].equals("connected"),
        EvenSlotAllocator.toSlotRanges(slots),
        openSlots);
  }

  /** Each row is the first slot, the last, the primary, then its replicas. */
  private static ClusterNodes parseClusterSlots(RespValue reply, Address connectedAddress) {
    Map<String, BitSet> slots = new HashMap<>();
    Map<String, Entry> entries = new LinkedHashMap<>();
    for (RespValue row : reply.asList()) {
      String primaryId = KeyEscaping.toPrintable(row.get(2).get(2).asString());
      BitSet ownedSlots = slots.computeIfAbsent(primaryId, _ -> new BitSet());
      addSlotRange(ownedSlots, row.get(0).asLong(), row.get(1).asLong());
      for (RespValue node : row.asList().subList(2, row.asList().size())) {
        String id = KeyEscaping.toPrintable(node.get(2).asString());
        String host = node.get(0).isNil() ? "" : KeyEscaping.toPrintable(node.get(0).asString());
        long port = node.get(1).asLong();
        requireWellFormed(port >= 0 && port <= 65_535);
        boolean replica = !id.equals(primaryId);
        entries.put(
            id,
            new Entry(
                id,
                new Address(host.isEmpty() ? connectedAddress.host() : host, (int) port),
                "",
                Set.of(replica ? "slave" : "master"),
                replica ? primaryId : "",
                0,
                true,
                replica ? List.of() : EvenSlotAllocator.toSlotRanges(ownedSlots),
                List.of()));
      }
    }
    requireWellFormed(!entries.isEmpty());
    return new ClusterNodes(List.copyOf(entries.values()), false);
  }

  private static void addSlotRange(BitSet slots, long first, long last) {
    requireWellFormed(first <= last);
    slots.set(toSlot(first), toSlot(last) + 1);
  }

  private static int toSlot(long number) {
    requireWellFormed(number >= 0 && number < HashSlots.COUNT);
    return (int) number;
  }

  private static void requireWellFormed(boolean wellFormed) {
    if (!wellFormed) {
      throw new ServerException(
          ErrorKind.PROTOCOL, "its CLUSTER NODES or CLUSTER SLOTS reply cannot be parsed");
    }
  }

  /** Returns the nodes of this one view, each primary followed by its replicas. */
  public List<NodeIdentity> listMembers() {
    return ClusterDiscovery.sortByShard(
        entries.stream()
            .map(entry ->
                new NodeIdentity(
                    entry.getName(),
                    entry.id,
                    entry.isReplica() ? NodeIdentity.Role.REPLICA : NodeIdentity.Role.PRIMARY,
                    entry.isReplica() ? entry.primaryId : entry.id,
                    entry.slots,
                    1))
            .toList());
  }
}
