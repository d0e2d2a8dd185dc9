package dev.skewscope.model.snapshot;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How the deployment was read, so that a remediation's command can do the same. It has no password.
 *
 * @param targets the seed addresses or the RDB files
 * @param options the options that redis-cli and skewscope have in common, such as those for TLS
 * @param targetOptions the options that only skewscope has, such as {@code --map}
 * @param reachableAddresses by node address, where {@code --map} changes it
 */
public record ConnectionInfo(
    List<String> targets,
    List<String> options,
    List<String> targetOptions,
    @Nullable String user,
    Map<String, String> reachableAddresses) {
  public static final ConnectionInfo NONE =
      new ConnectionInfo(List.of(), List.of(), List.of(), null, Map.of());
}
