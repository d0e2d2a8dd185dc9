package dev.skewscope.collectors.live.poll;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.ReconnectingConnection;
import dev.skewscope.collectors.resp.RespValue;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.model.redis.CommandCatalog;
import dev.skewscope.model.redis.CommandTrait;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Identifies the commands that a replica receives from its primary, by the write flag in COMMAND
 * INFO.
 */
final class ReplicatedCommandClassifier {

  private final Map<String, Boolean> isWriteByName = new HashMap<>();
  private boolean isRefused;

  /**
   * Returns a predicate for the commands in {@code sample}; null if COMMAND INFO or commandstats is
   * refused.
   */
  @Nullable Predicate<String> createPredicate(
      InfoSample sample, ReconnectingConnection serverConnection) {
    List<String> unknownCommands =
        sample.commandStats().keySet().stream()
            .filter(name -> !isWriteByName.containsKey(name))
            .toList();
    if (!unknownCommands.isEmpty() && !isRefused) {
      try {
        loadWriteFlags(unknownCommands, serverConnection);
      } catch (ServerException e) {
        isRefused = true;
      }
    }
    return isRefused || sample.commandStats().isEmpty()
        ? null
        : name -> isReplicatedNonWrite(name) || isWriteByName.getOrDefault(name, false);
  }

  /** Of the subcommands of SCRIPT, Redis 7 reports LOAD separately from those that only read. */
  private static boolean isReplicatedNonWrite(String name) {
    return CommandCatalog.hasTrait(
        name.replaceFirst(" LOAD$", ""), CommandTrait.REPLICATED_NON_WRITE);
  }

  private void loadWriteFlags(List<String> names, ReconnectingConnection serverConnection) {
    String[] arguments = names.stream().map(name -> name.replace(' ', '|')).toArray(String[]::new);
    RespValue reply =
        serverConnection.execute(
            connection -> connection.call(AllowedCommand.COMMAND_INFO, arguments));
    for (int index = 0; index < names.size(); index++) {
      RespValue command = reply.get(index);
      isWriteByName.put(
          names.get(index),
          !command.isNil()
              && command.get(2).asList().stream()
                  .anyMatch(flag -> flag.asString().equals("write")));
    }
  }
}
