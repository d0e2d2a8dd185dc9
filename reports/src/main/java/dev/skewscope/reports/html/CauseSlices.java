package dev.skewscope.reports.html;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.html.view.CauseBarView;
import dev.skewscope.reports.html.view.DisplayFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/** A finding's causes as the slices of a bar. */
final class CauseSlices {
  private static final int MAX_SLICES = 7;

  /** A smaller fraction would be too thin to see. */
  private static final double MIN_FRACTION = 0.005;

  private CauseSlices() {}

  static CauseBarView buildCauseBar(Finding finding, FindingIndex index, boolean cluster) {
    ShardMetric metric = ShardMetricFormat.findSkewedMetric(finding);
    DoubleFunction<String> formatAmount =
        amount -> metric == null ? "" : new ShardMetricFormat(metric).formatWithUnit(amount);
    List<Cause> causes =
        finding.causes().stream().filter(cause -> cause.share() >= MIN_FRACTION).toList();
    List<Cause> listedCauses =
        causes.subList(0, causes.size() <= MAX_SLICES ? causes.size() : MAX_SLICES - 1);
    List<CauseBarView.Slice> slices = new ArrayList<>();
    double offset = 0;
    for (Cause cause : listedCauses) {
      Finding relatedFinding = index.findRelatedFinding(cause, finding);
      slices.add(
          new CauseBarView.Slice(
              cause.kind().getLabel(),
              describeCause(cause, cluster),
              formatSubject(cause),
              offset,
              cause.share(),
              formatAmount.apply(cause.amount()) + formatTotalSuffix(cause, relatedFinding, metric),
              index.getHref(relatedFinding)));
      offset += cause.share();
    }
    double excess = finding.causes().stream().mapToDouble(Cause::amount).sum();
    if (1 - offset >= MIN_FRACTION) {
      String remainderLabel =
          UnitFormat.formatCount(finding.causes().size() - listedCauses.size(), "smaller cause");
      slices.add(
          new CauseBarView.Slice(
              "unexplained",
              remainderLabel,
              null,
              offset,
              1 - offset,
              formatAmount.apply(excess * (1 - offset)),
              index.getHref(finding)));
    }
    return new CauseBarView(
        metric == null
            ? "Causes:"
            : DisplayFormat.formatName(finding.subject())
                + " is "
                + new ShardMetricFormat(metric).formatWithUnit(excess)
                + " above its even share:",
        excess,
        slices);
  }

  /**
   * A cause's amount is only the part of its subject's total that exceeds the node's even share.
   */
  private static String formatTotalSuffix(
      Cause cause, Finding relatedFinding, @Nullable ShardMetric metric) {
    if (metric == null || !relatedFinding.subject().equals(cause.subject())) {
      return "";
    }
    Double total =
        switch (metric) {
          case MEMORY -> relatedFinding.metrics().get(MetricKey.BYTES);
          case KEYS -> relatedFinding.metrics().get(MetricKey.KEYS);
          case COMMANDS -> relatedFinding.metrics().get(MetricKey.OPS_PER_SECOND);
          default -> null;
        };
    return total == null || total <= cause.amount()
        ? ""
        : " of " + new ShardMetricFormat(metric).formatValue(total);
  }

  private static @Nullable String formatSubject(Cause cause) {
    String subject = cause.subject();
    return switch (cause.kind()) {
      case SLOT_COUNT, EXPIRED_KEYS, OVERHEAD, UNEXPLAINED -> null;
      case HASH_TAG -> subject == null ? null : "{" + subject + "}";
      case BIG_KEY, HOT_KEY, PATTERN, CLIENT_BUFFER, QUERY_BUFFER, COMMAND, SCRIPT, CHANNEL ->
          subject;
    };
  }

  private static String describeCause(Cause cause, boolean cluster) {
    String subject = cause.subject();
    String kind = cause.kind().getLabel().replace('-', ' ');
    return switch (cause.kind()) {
      case SLOT_COUNT -> cluster ? "its extra slots" : "its larger share of the hash space";
      case CLIENT_BUFFER -> "output buffer";
      case OVERHEAD -> subject == null ? kind : DisplayFormat.formatName(subject);
      case QUERY_BUFFER, EXPIRED_KEYS, COMMAND, UNEXPLAINED -> kind;
      case BIG_KEY, HOT_KEY, HASH_TAG, PATTERN, SCRIPT, CHANNEL ->
          subject == null ? kind + ", not named" : kind;
    };
  }
}
