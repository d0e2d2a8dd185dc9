package dev.skewscope.collectors.live.scan;

import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.sharding.Placement;
import dev.skewscope.model.snapshot.DeploymentLayout;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Classifies a key as owned by the shard, misplaced, or migrating. */
final class KeyOwnershipClassifier {
  /** The outcome of MEMORY USAGE for a key. */
  enum UsageReplyKind {
    SIZED,
    /** MOVED, even after ASKING. */
    MOVED,
    UNSIZED
  }

  enum OwnershipState {
    OWNED,
    MISPLACED,
    /** The key's slot moved to this node after discovery. */
    MIGRATED_IN,
    /** The key's slot moved away after discovery. */
    MIGRATED_OUT
  }

  private final @Nullable Placement placement;
  private final int nodeIndex;
  private final boolean isCluster;
  private final Set<Integer> openSlots;

  KeyOwnershipClassifier(ScanTarget target) {
    Placement deploymentPlacement = Placement.of(target.layout(), target.members()).orElse(null);
    nodeIndex =
        deploymentPlacement == null
            ? -1
            : deploymentPlacement.getAddresses().indexOf(target.primary().address());
    placement = nodeIndex < 0 ? null : deploymentPlacement;
    isCluster = target.layout().kind() == DeploymentLayout.Kind.CLUSTER;
    openSlots = target.openSlots();
  }

  boolean hasPlacement() {
    return placement != null;
  }

  OwnershipState classify(
      int database, byte[] key, int offset, int length, UsageReplyKind replyKind) {
    boolean ownedByOtherNode =
        placement != null && placement.isMisplaced(nodeIndex, database, key, offset, length);
    if (!ownedByOtherNode) {
      return replyKind == UsageReplyKind.MOVED ? OwnershipState.MIGRATED_OUT : OwnershipState.OWNED;
    } else if (!isCluster) {
      return OwnershipState.MISPLACED;
    } else if (openSlots.contains(HashSlots.of(key, offset, length))) {
      return OwnershipState.OWNED;
    }
    return replyKind == UsageReplyKind.SIZED
        ? OwnershipState.MIGRATED_IN
        : OwnershipState.MISPLACED;
  }
}
