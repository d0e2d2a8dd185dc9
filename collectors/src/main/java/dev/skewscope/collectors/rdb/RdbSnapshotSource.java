package dev.skewscope.collectors.rdb;

import dev.skewscope.collectors.aggregate.keyspace.KeyspaceAggregator;
import dev.skewscope.collectors.rdb.format.RdbHeader;
import dev.skewscope.collectors.source.CollectionContext;
import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.collectors.source.SnapshotSource;
import dev.skewscope.model.sharding.Placement;
import dev.skewscope.model.sharding.PlacementHashes;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyLimit;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.RdbInfoFields;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotMetadata;
import dev.skewscope.model.snapshot.SourceInfo;
import dev.skewscope.model.text.KeyEscaping;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;

/**
 * Builds a snapshot from RDB files. Its times are those of the dumps.
 *
 * @param selectedShards the shards of partition {@code part} of {@code partCount}
 */
public record RdbSnapshotSource(
    RdbDeployment deployment,
    Set<String> selectedShards,
    int part,
    int partCount,
    List<String> patterns,
    List<KeyLimit> keyLimits)
    implements SnapshotSource {
  private static final int MAX_CONCURRENT_FILES = 8;
  private static final List<CollectionGap.Source> LIVE_SOURCES =
      List.of(
          CollectionGap.Source.MONITOR,
          CollectionGap.Source.CLIENT_LIST,
          CollectionGap.Source.INFO,
          CollectionGap.Source.CONFIG,
          CollectionGap.Source.SLOWLOG,
          CollectionGap.Source.CLUSTER);

  @Override
  public Snapshot collect(CollectionContext context) {
    context
        .progress()
        .beginPhase(
            "Reading RDB files",
            deployment.dumps().values().stream().mapToLong(RdbDump::getSize).sum() / partCount);
    Semaphore permits =
        new Semaphore(Math.min(MAX_CONCURRENT_FILES, Runtime.getRuntime().availableProcessors()));
    List<NodeSnapshot> nodes;
    try {
      nodes =
          ParallelTasks.map(
              deployment.members(),
              identity -> {
                permits.acquireUninterruptibly();
                try {
                  return collectNode(context, identity);
                } finally {
                  permits.release();
                }
              });
    } finally {
      context.progress().end();
    }
    List<Instant> times = deployment.dumps().values().stream().map(RdbDump::getCreatedAt).toList();
    return new Snapshot(
        new SnapshotMetadata(
            context.toolVersion(),
            Collections.min(times),
            Collections.max(times),
            List.of(part),
            partCount,
            patterns,
            null,
            null),
        deployment.layout(),
        deployment.isInferredCluster() ? ClusterInference.assignSlots(nodes) : nodes);
  }

  private NodeSnapshot collectNode(CollectionContext context, NodeIdentity identity) {
    RdbDump dump = deployment.dumps().get(identity.address());
    if (!selectedShards.contains(identity.shard())) {
      return createUnreadNode(
          identity, CollectionGap.Kind.ELSEWHERE, "another part of the collection has it");
    } else if (identity.role() == NodeIdentity.Role.REPLICA) {
      return createUnreadNode(
          identity, CollectionGap.Kind.SKIPPED, "one RDB file is read for each shard");
    } else if (dump == null) {
      return createUnreadNode(
          identity, CollectionGap.Kind.FAILED, "no RDB file has the keys of its slots");
    }
    int primaryCount =
        (int) deployment.members().stream().map(NodeIdentity::shard).distinct().count();
    var aggregator =
        new KeyspaceAggregator(
            deployment.layout().kind(),
            primaryCount,
            patterns,
            PlacementHashes.of(deployment.layout()),
            keyLimits);
    Placement placement =
        deployment.isInferredCluster()
            ? null
            : Placement.of(deployment.layout(), deployment.members()).orElse(null);
    int nodeIndex = placement == null ? -1 : placement.getAddresses().indexOf(identity.address());
    Map<Integer, long[]> keysWithTtl = new HashMap<>();
    RdbDump.ReadResult result =
        dump.readKeys(
            context,
            deployment.isCluster(),
            key -> {
              if (key.getTtlMillis() >= 0) {
                keysWithTtl.computeIfAbsent(key.getDatabase(), _ -> new long[1])[0]++;
              }
              aggregator.acceptWithUsage(
                  key.setMisplaced(
                      placement != null
                          && placement.isMisplaced(
                              nodeIndex,
                              key.getDatabase(),
                              key.getNameBuffer(),
                              key.getNameOffset(),
                              key.getNameLength())));
            });
    KeyspaceStats keyspace =
        aggregator
            .close(List.of())
            .build(
                result.isComplete() ? KeyspaceStats.Coverage.FULL : KeyspaceStats.Coverage.PARTIAL,
                true,
                0,
                0,
                placement != null,
                List.of());
    return buildNode(context, identity, dump, result, keyspace, keysWithTtl);
  }

  private NodeSnapshot buildNode(
      CollectionContext context,
      NodeIdentity identity,
      RdbDump dump,
      RdbDump.ReadResult result,
      KeyspaceStats keyspace,
      Map<Integer, long[]> keysWithTtl) {
    List<CollectionGap> gaps = new ArrayList<>();
    LIVE_SOURCES.forEach(source ->
        gaps.add(
            new CollectionGap(source, CollectionGap.Kind.SKIPPED, "an RDB file has only keys")));
    if (!result.isComplete()) {
      gaps.add(
          new CollectionGap(
              CollectionGap.Source.SCAN,
              CollectionGap.Kind.CUT_SHORT,
              context.cancellation().getReason()));
    }
    List<ServerInfo.Database> databases =
        keyspace.databases().stream()
            .map(database ->
                new ServerInfo.Database(
                    database.index(),
                    database.keys(),
                    keysWithTtl.getOrDefault(database.index(), new long[1])[0]))
            .toList();
    RdbHeader header = dump.getHeader();
    ServerInfo server =
        new ServerInfo(
            header.isValkey() ? "valkey" : "redis",
            KeyEscaping.toPrintable(header.getServerVersion()),
            createInfoFields(identity, header, result),
            Map.of(),
            result.isComplete() ? databases : null,
            List.of(),
            List.of(),
            null);
    return NodeSnapshot.createUncollected(identity, gaps)
        .withServer(server)
        .withKeyspace(
            keyspace,
            new SourceInfo(
                SourceInfo.Kind.RDB_FILE,
                result.isComplete() ? SourceInfo.Accuracy.ESTIMATED : SourceInfo.Accuracy.PARTIAL));
  }

  private Map<String, Long> createInfoFields(
      NodeIdentity identity, RdbHeader header, RdbDump.ReadResult result) {
    Map<String, Long> infoFields = new TreeMap<>();
    Long usedMemory = header.findNumber("used-mem");
    if (usedMemory != null) {
      infoFields.put("used_memory", usedMemory);
    }
    infoFields.put(RdbInfoFields.EXPIRED_KEYS, result.expiredKeys());
    infoFields.put(RdbInfoFields.EXPIRED_BYTES, result.expiredBytes());
    infoFields.put(RdbInfoFields.UNAPPLIED_BYTES, result.unappliedBytes());
    infoFields.put(
        RdbInfoFields.DUPLICATE_FILES,
        (long) deployment.duplicateCounts().getOrDefault(identity.address(), 0));
    return infoFields;
  }

  private static NodeSnapshot createUnreadNode(
      NodeIdentity identity, CollectionGap.Kind kind, String reason) {
    return NodeSnapshot.createUncollected(
        identity, List.of(new CollectionGap(CollectionGap.Source.NODE, kind, reason)));
  }
}
