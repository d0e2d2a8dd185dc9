package dev.skewscope.analyzer.gate;

import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.RdbInfoFields;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.UnitFormat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** The notices of a snapshot that was read from RDB files. */
final class RdbNotices {
  private RdbNotices() {}

  static List<String> listNotices(Snapshot snapshot) {
    if (!snapshot.isFromRdbFiles()) {
      return List.of();
    }
    List<String> notices = new ArrayList<>();
    notices.add(
        "Key sizes are estimates of MEMORY USAGE, from RDB files. Used memory is what each server recorded in its dump.");
    if (snapshot.isInferredCluster()) {
      notices.add("Slot owners are inferred from the keys; --cluster-nodes gives them exactly.");
    }
    Duration age =
        Duration.between(snapshot.provenance().startedAt(), snapshot.provenance().endedAt());
    if (age.toDays() > 0) {
      notices.add(
          "The oldest dump is %s older than the newest, so its shard may have changed since."
              .formatted(UnitFormat.formatCount((double) age.toDays(), "day")));
    }
    long expiredKeys = sumInfoField(snapshot, RdbInfoFields.EXPIRED_KEYS);
    if (expiredKeys > 0) {
      notices.add(
          "Not counted: %s (%s) that had expired when the dump was made."
              .formatted(
                  UnitFormat.formatCount((double) expiredKeys, "key"),
                  UnitFormat.formatBytes(
                      (double) sumInfoField(snapshot, RdbInfoFields.EXPIRED_BYTES))));
    }
    long duplicateFiles = sumInfoField(snapshot, RdbInfoFields.DUPLICATE_FILES);
    if (duplicateFiles > 0) {
      notices.add(
          "Skipped %s: only the newest of each shard is read."
              .formatted(UnitFormat.formatCount((double) duplicateFiles, "dump")));
    }
    long unappliedBytes = sumInfoField(snapshot, RdbInfoFields.UNAPPLIED_BYTES);
    if (unappliedBytes > 0) {
      notices.add(
          "Not applied: %s of write commands that follow the dump."
              .formatted(UnitFormat.formatBytes((double) unappliedBytes)));
    }
    return List.copyOf(notices);
  }

  /** The signs that the dumps lack a significant part of the deployment's keys. */
  static List<String> listIncompleteReasons(Snapshot snapshot) {
    if (!snapshot.isFromRdbFiles()) {
      return List.of();
    }
    List<String> reasons = new ArrayList<>();
    int[] slotCounts =
        snapshot.getPrimaries().stream().mapToInt(node -> node.member().getSlotCount()).toArray();
    int unownedCount = HashSlots.COUNT - IntStream.of(slotCounts).sum();
    // A dump without keys can be that of the slots' owner.
    if (snapshot.isInferredCluster()
        && unownedCount > 0
        && IntStream.of(slotCounts).allMatch(count -> count > 0)) {
      reasons.add(
          "No file has keys of %s, so a shard's dump is missing. Add it, or give --cluster-nodes."
              .formatted(UnitFormat.formatCount(unownedCount, "slot")));
    }
    List<String> outdatedFiles =
        snapshot.nodes().stream()
            .filter(RdbNotices::isMostlyUnapplied)
            .map(NodeSnapshot::getAddress)
            .toList();
    if (!outdatedFiles.isEmpty()) {
      reasons.add(
          "The AOF of %s has more bytes of later commands than of keys, and only its base is read. Run BGREWRITEAOF, or give a dump from BGSAVE."
              .formatted(CompletenessCheck.formatTruncatedList(outdatedFiles)));
    }
    return List.copyOf(reasons);
  }

  private static boolean isMostlyUnapplied(NodeSnapshot node) {
    return node.server() != null
        && node.keyspace() != null
        && node.server().getInfoField(RdbInfoFields.UNAPPLIED_BYTES) > node.keyspace().bytes();
  }

  private static long sumInfoField(Snapshot snapshot, String name) {
    return snapshot.nodes().stream()
        .map(NodeSnapshot::server)
        .filter(Objects::nonNull)
        .mapToLong(server -> server.getInfoField(name))
        .sum();
  }
}
