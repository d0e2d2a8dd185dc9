package dev.skewscope.analyzer.rules.keys;

import dev.skewscope.model.redis.CommandCatalog;
import dev.skewscope.model.redis.CommandTrait;
import dev.skewscope.model.snapshot.ServerInfo;

/** Separates the SLOWLOG entries of expensive calls from those of a host that lacks CPU time. */
final class SlowCallDiagnosis {
  /** A stall explains a call that took up to this many times as long as an O(1) command. */
  private static final double MAX_STALL_RATIO = 3;

  private SlowCallDiagnosis() {}

  /**
   * Whether a stall explains {@code call}, whose key's size is unknown: an O(1) command was about
   * as slow, or it is a DEL and memory was never {@code minBigKeyBytes} above its current value.
   */
  static boolean isServerStall(ServerInfo server, ServerInfo.SlowCall call, double minBigKeyBytes) {
    boolean constantTimeCallWasSlow =
        server.slowCalls().stream()
            .anyMatch(other ->
                CommandCatalog.hasTrait(other.command(), CommandTrait.CONSTANT_TIME)
                    && other.micros() * MAX_STALL_RATIO >= call.micros());
    Long peakBytes = server.findInfoField("used_memory_peak");
    Long usedBytes = server.getUsedMemory();
    // An entry has its key only if that key was slow repeatedly, so its memory may be in use again.
    boolean freedNoBigKey =
        call.command().equals("DEL")
            && call.key() == null
            && peakBytes != null
            && usedBytes != null
            && peakBytes - usedBytes < minBigKeyBytes;
    return constantTimeCallWasSlow || freedNoBigKey;
  }
}
