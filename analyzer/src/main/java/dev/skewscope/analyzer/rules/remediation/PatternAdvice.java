package dev.skewscope.analyzer.rules.remediation;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.model.snapshot.NodeSnapshot;
import java.util.Optional;

/** The advice for many keys that follows from their library or, failing that, their retention. */
public final class PatternAdvice {
  private PatternAdvice() {}

  /** {@code forTraffic} is whether the keys are busy, as opposed to large. */
  public static Optional<String> findLibraryAdvice(
      DeploymentModel model, NodeSnapshot node, String pattern, boolean forTraffic) {
    return KeyGroup.ofPattern(node, pattern, model.patterns()).findLibraryAdvice(forTraffic);
  }

  static Optional<String> findAdvice(KeyGroup group, boolean forTraffic) {
    return group
        .findLibraryAdvice(forTraffic)
        .or(() -> forTraffic ? Optional.empty() : RetentionEvidence.findGroupAdvice(group));
  }
}
