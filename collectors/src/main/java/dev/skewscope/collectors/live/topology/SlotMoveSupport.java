package dev.skewscope.collectors.live.topology;

import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.ServerException;
import java.util.regex.Pattern;

/** Detects a managed cluster that does not let clients migrate slots. */
public final class SlotMoveSupport {
  /** ElastiCache, MemoryDB, Azure Cache for Redis and Redis Cloud. */
  private static final Pattern MANAGED_HOST_PATTERN =
      Pattern.compile(
          "(?i).*\\.((cache|memorydb\\.[\\w-]+)\\.amazonaws\\.com(\\.cn)?"
              + "|redis\\.cache\\.windows\\.net|redis\\.azure\\.net|redislabs\\.com|redis-cloud\\.com)\\.?");

  private SlotMoveSupport() {}

  /**
   * Services that remove MIGRATE also remove CONFIG, so MIGRATE is looked up only if {@code
   * isConfigRefused}.
   */
  public static boolean forbidsSlotMoves(
      Connection connection, Address address, InfoReply info, boolean isConfigRefused) {
    if (MANAGED_HOST_PATTERN.matcher(address.host()).matches() || info.hasField("rlec_version")) {
      return true;
    }
    try {
      return isConfigRefused
          && connection.call(AllowedCommand.COMMAND_INFO, "migrate").get(0).isNil();
    } catch (ServerException e) {
      if (e.getKind() != ErrorKind.REFUSED && e.getKind() != ErrorKind.OTHER) {
        throw e;
      }
      return false;
    }
  }
}
