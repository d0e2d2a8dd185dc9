package dev.skewscope.collectors.live.topology;

import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.model.snapshot.CollectionGap;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Recognizes endpoints that present several shards as one server. */
final class Proxies {
  private static final Pattern SERVERLESS_HOST_PATTERN =
      Pattern.compile("(?i).*\\.serverless\\.[\\w-]+\\.cache\\.amazonaws\\.com(\\.cn)?\\.?");
  private static final Pattern REDIS_ENTERPRISE_HOST_PATTERN =
      Pattern.compile(
          "(?i).*\\.(redislabs\\.com|redis-cloud\\.com|redisenterprise\\.cache\\.azure\\.net"
              + "|redis\\.azure\\.net)\\.?");

  private Proxies() {}

  /** {@code primaryCount} is the number of primaries in the server's own topology. */
  static Optional<CollectionGap> findHiddenShards(
      Address address, InfoReply info, long primaryCount) {
    return identifyEndpointType(address, info)
        .filter(_ -> primaryCount <= 1)
        .map(type ->
            new CollectionGap(
                CollectionGap.Source.SHARDS, CollectionGap.Kind.REFUSED, "it is " + type));
  }

  private static Optional<String> identifyEndpointType(Address address, InfoReply info) {
    // Through a tunnel, only the replica's announced address has the service's host name.
    if (Stream.of(address.host(), info.getSubfields("slave0").getString("ip"))
        .anyMatch(SERVERLESS_HOST_PATTERN.asMatchPredicate())) {
      return Optional.of("an ElastiCache Serverless endpoint");
    } else if (info.hasField("rlec_version")
        || REDIS_ENTERPRISE_HOST_PATTERN.matcher(address.host()).matches()) {
      return Optional.of("a Redis Cloud or Redis Software proxy");
    }
    boolean isProxy =
        info.getString("redis_mode").equals("proxy")
            || Stream.of("proxy_version", "proxy_mode", "camellia_version")
                .anyMatch(info::hasField);
    return isProxy ? Optional.of("a proxy") : Optional.empty();
  }
}
