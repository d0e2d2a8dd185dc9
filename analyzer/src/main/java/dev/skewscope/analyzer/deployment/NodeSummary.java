package dev.skewscope.analyzer.deployment;

import dev.skewscope.model.snapshot.NodeIdentity;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One node's main metrics, each null if unknown.
 *
 * @param evenShare the fraction of the total load that its weight assigns to it; 0 on a replica
 * @param keyBytes the sum of MEMORY USAGE; null unless the scan sized the whole node or a sample
 * @param shardOpsPerSecond on a primary, its own commands and the reads on its replicas; null if a
 *     replica was not observed
 * @param sources the data source of each metric, by metric name
 */
public record NodeSummary(
    String address,
    NodeIdentity.Role role,
    String shard,
    int slots,
    double evenShare,
    @Nullable Long keys,
    @Nullable Long keyBytes,
    long keyBytesError,
    @Nullable Long usedMemoryBytes,
    @Nullable Long maxMemoryBytes,
    @Nullable Double opsPerSecond,
    @Nullable Double shardOpsPerSecond,
    Map<String, String> sources) {}
