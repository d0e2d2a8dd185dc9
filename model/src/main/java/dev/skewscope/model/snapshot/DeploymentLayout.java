package dev.skewscope.model.snapshot;

import dev.skewscope.model.text.Labelled;
import org.jspecify.annotations.Nullable;

/**
 * How keys are distributed over the nodes.
 *
 * @param scheme how a proxy or client places keys on standalone shards, if the user specified it
 */
public record DeploymentLayout(Kind kind, @Nullable ShardingScheme scheme) {
  public enum Kind implements Labelled {
    STANDALONE,
    SHARDS,
    CLUSTER
  }
}
