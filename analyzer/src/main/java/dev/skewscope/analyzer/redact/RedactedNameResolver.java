package dev.skewscope.analyzer.redact;

import dev.skewscope.model.pattern.Glob;
import org.jspecify.annotations.Nullable;

/**
 * Maps between the plain names in a policy and those in a snapshot, which may be hashed.
 *
 * @param redactor the redactor that redacted the snapshot in this process, and can reverse it
 */
public record RedactedNameResolver(boolean redacted, @Nullable Redactor redactor) {
  /** False for a snapshot that was redacted by an earlier process. */
  public boolean canResolveNames() {
    return !redacted || redactor != null;
  }

  public String toPlainName(String displayName) {
    return redactor == null ? displayName : redactor.unredact(displayName);
  }

  /** A pattern from the policy, as an output may show it. */
  public String toDisplayPattern(String pattern) {
    return redactor == null ? pattern : redactor.redactPattern(pattern);
  }

  /** A policy may also use the hashes that a redacted report shows. */
  public boolean matches(Glob glob, String displayName) {
    return glob.matches(toPlainName(displayName)) || glob.getText().equals(displayName);
  }
}
