package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.resp.Endpoint;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.NodeIdentity;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One shard to scan.
 *
 * @param endpoint its primary or one of its replicas
 * @param members all nodes of the deployment
 * @param openSlots the slots that its primary is importing or migrating, which a replica does not
 *     report
 * @param readFrequencies whether to find hot keys with OBJECT FREQ, under an LFU policy
 * @param primaryOffset reads the primary's replication offset; null unless {@code endpoint} is a
 *     replica of a readable primary
 */
public record ScanTarget(
    Endpoint endpoint,
    NodeIdentity primary,
    DeploymentLayout layout,
    List<NodeIdentity> members,
    Set<Integer> openSlots,
    boolean readFrequencies,
    @Nullable Supplier<OptionalLong> primaryOffset) {}
