package dev.skewscope.analyzer.rules.remediation;

import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.text.UnitFormat;

/**
 * The remediation for a big stream, whose memory can be in its entries, pending entries or
 * consumers.
 */
final class StreamRemediation {
  /** Approximate sizes, with their radix tree nodes. */
  private static final long BYTES_PER_PENDING_ENTRY = 100;

  private static final long BYTES_PER_CONSUMER = 300;

  private static final double MIN_ADVISED_FRACTION = 0.1;

  private StreamRemediation() {}

  static void addAdvice(RemediationBuilder remediation, KeyspaceStats.LargeKey stream) {
    KeyDetail detail = stream.detail();
    KeyDetail.ConsumerGroups groups = detail.consumerGroups();
    double minBytes = MIN_ADVISED_FRACTION * detail.bytes();
    if (groups == null) {
      remediation.addAdvice(
          "Check its groups: trimming does not free pending entries, which need XACK.");
    } else if (groups.pendingEntries() * BYTES_PER_PENDING_ENTRY >= minBytes) {
      remediation.addAdvice(
          "Its groups have "
              + UnitFormat.formatCount(groups.pendingEntries())
              + " pending entries, which trimming does not free. Have the consumers XACK each entry once it is processed, and take over those of dead consumers with XAUTOCLAIM.");
    }
    if (groups != null && groups.consumers() * BYTES_PER_CONSUMER >= minBytes) {
      remediation.addAdvice(
          "Its groups have "
              + UnitFormat.formatCount(groups.consumers(), "consumer")
              + ". Reuse consumer names across restarts, and remove idle ones with XGROUP DELCONSUMER once they have no pending entries.");
    }
    if (detail.length() == null || detail.length() > 0) {
      remediation.addAdvice(
          "Check how far its groups have read, then cap it with XTRIM or XADD's MAXLEN ~.");
    }
    remediation.addKeyCommand(stream.key().database(), stream.key().name(), "XINFO GROUPS");
  }
}
