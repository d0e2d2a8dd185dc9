package dev.skewscope.analyzer.watch;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.model.snapshot.NodeReading;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the live view shows after one round.
 *
 * @param readings by address, oldest first
 * @param events the most recent ones, oldest first
 * @param isSamplingIncident whether an incident is being collected or written
 * @param nodeSample the latest sample that the user requested
 */
public record WatchState(
    Snapshot snapshot,
    Map<String, List<NodeReading>> readings,
    List<NodeCondition> conditions,
    List<WatchEvent> events,
    boolean isSamplingIncident,
    @Nullable NodeSample nodeSample) {

  /** {@code model} is null while the sample is being collected. */
  public record NodeSample(String address, @Nullable DeploymentModel model) {}
}
