package dev.skewscope.collectors.monitorlog;

import dev.skewscope.model.redis.CommandCatalog;
import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandTrait;
import dev.skewscope.model.text.KeyEscaping;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Excludes our own commands and, on a replica, those replicated from its primary. */
public final class CommandEventFilter {

  private final Predicate<String> isOwnAddress;
  private @Nullable String ownAddressPrefix;
  private byte @Nullable [] primaryAddress;
  private boolean callerAccepted = true;

  public CommandEventFilter(Predicate<String> isOwnAddress) {
    this.isOwnAddress = isOwnAddress;
  }

  /**
   * Behind NAT or on a unix socket, the client address does not identify our connections. They are
   * then matched by {@code addressPrefix} and by command.
   */
  public void setOwnAddressPrefix(String addressPrefix) {
    ownAddressPrefix = addressPrefix;
  }

  /** {@code address} is the primary's client address on a replica, and null on a primary. */
  public void setPrimaryAddress(@Nullable String address) {
    primaryAddress = address == null ? null : KeyEscaping.unescape(address);
  }

  public boolean accepts(CommandEvent event) {
    if (!event.isFromScript()) {
      callerAccepted = !isOwnCommand(event) && !isReplicated(event);
    }
    return callerAccepted;
  }

  private boolean isOwnCommand(CommandEvent event) {
    String command = event.getCommand().name();
    if (event.getKeyCount() > 0 || !CommandCatalog.hasTrait(command, CommandTrait.OBSERVATION)) {
      return false;
    }
    String address = event.getOrigin();
    return isOwnAddress.test(address)
        || (ownAddressPrefix != null
            && address.startsWith(ownAddressPrefix)
            && CommandCatalog.hasTrait(command, CommandTrait.OBSERVATION_ONLY));
  }

  // The address may be unknown without CLIENT LIST, but only the primary can write to a replica.
  private boolean isReplicated(CommandEvent event) {
    return primaryAddress != null
        && (event.isFrom(primaryAddress)
            || (event.getKeyCount() > 0 && event.getAccessType(0).isWrite()));
  }
}
