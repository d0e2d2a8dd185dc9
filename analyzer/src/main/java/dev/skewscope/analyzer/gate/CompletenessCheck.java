package dev.skewscope.analyzer.gate;

import dev.skewscope.analyzer.rules.ClusterTopology;
import dev.skewscope.analyzer.rules.MonitorAlternatives;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotMetadata;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The effect of a snapshot's collection gaps on the verdict, as messages.
 *
 * @param missingParts the missing parts of a split collection; never empty for a single part
 * @param incomplete gaps that make the run incomplete
 * @param notices unexpected gaps that only leave some rules without evidence
 */
public record CompletenessCheck(
    List<String> missingParts, List<String> incomplete, List<String> notices) {
  private static final int MAX_LISTED_NAMES = 5;

  static CompletenessCheck of(Snapshot snapshot) {
    Map<CollectionGap, List<String>> blockingGaps = new LinkedHashMap<>();
    Map<CollectionGap, List<String>> toleratedGaps = new LinkedHashMap<>();
    for (NodeSnapshot node : snapshot.nodes()) {
      for (CollectionGap gap : node.gaps()) {
        boolean isBlocking = ClusterTopology.servesKeys(snapshot, node) && makesRunIncomplete(gap);
        if (isBlocking || needsNotice(gap)) {
          (isBlocking ? blockingGaps : toleratedGaps)
              .computeIfAbsent(gap, _ -> new ArrayList<>())
              .add(node.getAddress());
        }
      }
    }
    List<String> incompleteReasons = new ArrayList<>(RdbNotices.listIncompleteReasons(snapshot));
    blockingGaps.forEach((gap, nodes) ->
        incompleteReasons.add(
            snapshot.isCapture()
                ? "The capture was read only in part: " + gap.reason() + "."
                : formatGap(gap, nodes)
                    + getSkipFlagHint(gap)
                    + describeAlternatives(snapshot, gap)));
    List<String> notices = new ArrayList<>(RdbNotices.listNotices(snapshot));
    toleratedGaps.forEach((gap, nodes) ->
        notices.add(
            formatGap(gap, nodes)
                + describeConsequence(gap)
                + describeAlternatives(snapshot, gap)));
    notices.addAll(PacketCaptureNotices.buildNotices(snapshot));
    return new CompletenessCheck(describeMissingParts(snapshot), incompleteReasons, notices);
  }

  private static boolean makesRunIncomplete(CollectionGap gap) {
    return switch (gap.kind()) {
      case SKIPPED, DECLINED, ELSEWHERE -> false;
      case CUT_SHORT -> true;
      case REFUSED, FAILED ->
          switch (gap.source()) {
            case NODE, SCAN, MONITOR, CLIENT_LIST, INFO -> true;
            case MEMORY_USAGE, CLUSTER -> gap.kind() == CollectionGap.Kind.FAILED;
            case CONFIG, COMMAND, SLOWLOG, SLOT_STATS, HOTKEYS, SHARDS -> false;
          };
    };
  }

  private static boolean needsNotice(CollectionGap gap) {
    return switch (gap.kind()) {
      case SKIPPED, ELSEWHERE -> false;
      case DECLINED ->
          gap.source() == CollectionGap.Source.MONITOR
              || gap.source() == CollectionGap.Source.HOTKEYS;
      case REFUSED, FAILED, CUT_SHORT ->
          gap.source() == CollectionGap.Source.NODE
              || gap.source() == CollectionGap.Source.MEMORY_USAGE
              || gap.source() == CollectionGap.Source.SHARDS
              || gap.source() == CollectionGap.Source.HOTKEYS;
    };
  }

  private static List<String> describeMissingParts(Snapshot snapshot) {
    SnapshotMetadata metadata = snapshot.provenance();
    List<String> parts =
        IntStream.rangeClosed(1, metadata.partCount())
            .filter(part -> !metadata.parts().contains(part))
            .mapToObj(part -> part + "/" + metadata.partCount())
            .toList();
    List<String> nodes =
        snapshot.getPrimaries().stream()
            .filter(node ->
                node.gaps().stream().anyMatch(gap -> gap.kind() == CollectionGap.Kind.ELSEWHERE))
            .map(NodeSnapshot::getAddress)
            .toList();
    if (!parts.isEmpty()) {
      return List.of(
          (parts.size() == 1 ? "Part %s is missing%s." : "Parts %s are missing%s.")
                  .formatted(
                      formatTruncatedList(parts),
                      nodes.isEmpty() ? "" : ", with " + formatTruncatedList(nodes))
              + " Give analyze the snapshot of every part.");
    }
    return nodes.isEmpty()
        ? List.of()
        : List.of(
            "No part read "
                + formatTruncatedList(nodes)
                + ": the shards changed between the parts.");
  }

  private static String formatGap(CollectionGap gap, List<String> nodes) {
    String source =
        switch (gap.source()) {
          case SCAN -> "The scan";
          case SLOT_STATS -> "CLUSTER SLOT-STATS";
          case HOTKEYS -> "--track-hotkeys";
          default -> gap.source().name().replace('_', ' ');
        };
    String outcome =
        switch (gap.kind()) {
          case REFUSED -> "was refused";
          case FAILED -> "failed";
          case CUT_SHORT -> "stopped early";
          case SKIPPED, DECLINED, ELSEWHERE -> "was skipped";
        };
    String description =
        switch (gap.source()) {
          case NODE ->
              formatTruncatedList(nodes)
                  + (gap.kind() == CollectionGap.Kind.CUT_SHORT
                      ? " was not read"
                      : " could not be read");
          case SHARDS -> "Any shards behind " + formatTruncatedList(nodes) + " are hidden";
          default -> source + " " + outcome + " on " + formatTruncatedList(nodes);
        };
    return description + ": " + gap.reason().replaceFirst("\\.$", "") + ".";
  }

  private static String getSkipFlagHint(CollectionGap gap) {
    // No hint if skewscope itself stopped the source.
    if (gap.kind() == CollectionGap.Kind.CUT_SHORT) {
      return "";
    }
    return switch (gap.source()) {
      case SCAN, MEMORY_USAGE -> " --no-scan skips it.";
      case MONITOR -> " --no-monitor skips it.";
      case CLIENT_LIST -> " --no-clients skips it.";
      default -> "";
    };
  }

  /** Where MONITOR was declined or refused, the advice for the first such node that has any. */
  private static String describeAlternatives(Snapshot snapshot, CollectionGap gap) {
    if (gap.source() != CollectionGap.Source.MONITOR
        || (gap.kind() != CollectionGap.Kind.DECLINED
            && gap.kind() != CollectionGap.Kind.REFUSED)) {
      return "";
    }
    return snapshot.nodes().stream()
        .filter(node -> node.gaps().contains(gap))
        .flatMap(node -> MonitorAlternatives.findAdvice(snapshot, node).stream())
        .findFirst()
        .map(advice -> " " + advice)
        .orElse("");
  }

  private static String describeConsequence(CollectionGap gap) {
    return switch (gap.source()) {
      case NODE -> " No keys are missed: each shard is read through its primary.";
      case SHARDS -> " Skew between them is not checked.";
      case MEMORY_USAGE -> " Keys are counted there, but not sized.";
      default -> "";
    };
  }

  static String formatTruncatedList(List<String> names) {
    return names.size() <= MAX_LISTED_NAMES
        ? String.join(", ", names)
        : String.join(", ", names.subList(0, MAX_LISTED_NAMES))
            + " and "
            + (names.size() - MAX_LISTED_NAMES)
            + " more";
  }
}
