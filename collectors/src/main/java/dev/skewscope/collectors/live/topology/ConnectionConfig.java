package dev.skewscope.collectors.live.topology;

import dev.skewscope.collectors.resp.Credentials;
import dev.skewscope.collectors.resp.TlsConfig;
import dev.skewscope.model.snapshot.ShardingScheme;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The user's options for connecting to a deployment.
 *
 * @param credentials the defaults for what a target's URI omits
 * @param tls for all targets; if null, a {@code rediss://} target uses the default settings
 * @param sentinelMasters the master names to request from Sentinels, in addition to those in URIs
 * @param sentinelCredentials for Sentinels that have their own credentials
 * @param scheme if not null, the targets are its shards
 */
public record ConnectionConfig(
    List<TargetUri> targets,
    Credentials credentials,
    @Nullable TlsConfig tls,
    AddressMap addressMap,
    List<String> sentinelMasters,
    Credentials sentinelCredentials,
    @Nullable ShardingScheme scheme) {
  /** Parses {@code targets}, with defaults for all other options. */
  public static ConnectionConfig of(String... targets) {
    List<TargetUri> parsedUris =
        Stream.of(targets).flatMap(text -> TargetUri.parse(text).stream()).toList();
    return new ConnectionConfig(
        parsedUris, Credentials.NONE, null, AddressMap.NONE, List.of(), Credentials.NONE, null);
  }

  /** Returns a copy whose targets are {@code addresses}, after the address map. */
  public ConnectionConfig withAnnouncedTargets(List<String> addresses) {
    List<TargetUri> mappedTargets =
        addresses.stream()
            .flatMap(text -> TargetUri.parse(text).stream())
            .map(TargetUri::address)
            .map(address -> TargetUri.of(addressMap.findMapping(List.of(address)).orElse(address)))
            .toList();
    return new ConnectionConfig(
        mappedTargets, credentials, tls, addressMap, sentinelMasters, sentinelCredentials, scheme);
  }
}
