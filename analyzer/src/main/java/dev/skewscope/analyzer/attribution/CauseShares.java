package dev.skewscope.analyzer.attribution;

import dev.skewscope.analyzer.deployment.PeerComparison;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.Cause;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * A shard's excess, by cause.
 *
 * @param parts largest first, with shares that sum to 1
 * @param sources the data sources, as a phrase
 * @param details the measurements of the commands, scripts and channels on the shard
 */
public record CauseShares(
    List<CauseShare> parts, String sources, Map<CauseId, CauseDetail> details) {
  private static final double MIN_SLOT_SHARE = 0.05;

  public record CauseShare(CauseId causeId, double share) {}

  public static CauseShares createUnexplained(String sources) {
    return new CauseShares(List.of(new CauseShare(CauseId.UNEXPLAINED, 1)), sources, Map.of());
  }

  /**
   * Attributes to the shard's extra slots their share of a load that is proportional to slots, and
   * scales {@code parts} to the remainder.
   */
  public CauseShares withSlotCountCause(PeerComparison comparison) {
    double totalHashShare =
        comparison.group().stream().mapToDouble(ShardModel::getHashSpaceShare).sum();
    double totalWeight = comparison.group().stream().mapToDouble(ShardModel::getWeight).sum();
    double hashShareExcess =
        comparison.shard().getHashSpaceShare()
                / totalHashShare
                * totalWeight
                / comparison.shard().getWeight()
            - 1;
    double slotShare =
        Math.min(1, hashShareExcess * comparison.evenShare() / comparison.getExcess());
    if (slotShare < MIN_SLOT_SHARE) {
      return this;
    }
    List<CauseShare> combinedShares =
        new ArrayList<>(List.of(new CauseShare(CauseId.SLOT_COUNT, slotShare)));
    if (slotShare < 1) {
      parts.forEach(
          part -> combinedShares.add(new CauseShare(part.causeId, part.share * (1 - slotShare))));
    }
    combinedShares.sort(Comparator.comparingDouble(CauseShare::share).reversed());
    return new CauseShares(
        List.copyOf(combinedShares), "its share of the hash space, " + sources, details);
  }

  public List<Cause> toCauses(double excess) {
    return parts.stream()
        .map(part ->
            new Cause(
                part.causeId.kind(),
                part.causeId.subject(),
                part.share,
                part.share * excess,
                part.causeId.rule()))
        .toList();
  }
}
