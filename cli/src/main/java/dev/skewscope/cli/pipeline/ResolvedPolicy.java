package dev.skewscope.cli.pipeline;

import dev.skewscope.analyzer.gate.FailOn;
import dev.skewscope.analyzer.gate.Policy;
import dev.skewscope.analyzer.redact.Redactor;
import dev.skewscope.model.snapshot.Snapshot;
import org.jspecify.annotations.Nullable;

/** The loaded policy and redactor. The policy's patterns include those of the command line. */
public record ResolvedPolicy(
    Policy policy, @Nullable Redactor redactor, @Nullable String deploymentName) {
  /** Null if redaction is off or {@code snapshot} is already redacted. */
  public @Nullable Redactor getRedactorFor(Snapshot snapshot) {
    return snapshot.provenance().redactionId() == null ? redactor : null;
  }

  public Snapshot redactIfNeeded(Snapshot snapshot) {
    Redactor activeRedactor = getRedactorFor(snapshot);
    Snapshot namedSnapshot =
        deploymentName == null ? snapshot : snapshot.withDeploymentName(deploymentName);
    return activeRedactor == null
        ? namedSnapshot
        : activeRedactor.redact(namedSnapshot, policy.patterns());
  }

  public ResolvedPolicy withFailOn(FailOn failOn) {
    return new ResolvedPolicy(policy.withFailOn(failOn), redactor, deploymentName);
  }
}
