package dev.skewscope.reports.config;

import dev.skewscope.model.snapshot.ShardingScheme;
import org.jspecify.annotations.Nullable;

/** A twemproxy pool's sharding scheme, and the password for its servers. */
public record TwemproxyPool(ShardingScheme scheme, @Nullable String password) {
  @Override
  public String toString() {
    return scheme.toString();
  }
}
