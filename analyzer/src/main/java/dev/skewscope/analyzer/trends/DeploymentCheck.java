package dev.skewscope.analyzer.trends;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.KeyEscaping;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rejects a baseline or a history of another deployment than that of {@code snapshot}.
 *
 * @param explicitName whether this run was given {@code --name}
 */
public record DeploymentCheck(Snapshot snapshot, boolean explicitName) {
  /**
   * Accepts an equal name, a common node address or id, or {@code --name} with an unnamed file.
   *
   * @param description the file in an error message, such as "The baseline old.json"
   * @param storedName null in a file that was written before deployments had names
   */
  public void requireSameDeployment(
      String description, @Nullable String storedName, List<NodeFingerprint> storedNodes) {
    String name = snapshot.getDeploymentName();
    boolean sameName = storedName == null ? explicitName : storedName.equals(name);
    if (sameName || storedNodes.stream().anyMatch(this::containsNode)) {
      return;
    }
    throw new BadInputException(
        "%s is of another deployment: it has no node in common with '%s', and %s."
            .formatted(
                description,
                name,
                storedName == null
                    ? "has no name. If they are the same deployment, give --name"
                    : "is named '%s'. If they are the same deployment, give that as --name"
                        .formatted(KeyEscaping.toPrintable(storedName))));
  }

  private boolean containsNode(NodeFingerprint storedFingerprint) {
    return snapshot.nodes().stream()
        .map(NodeSnapshot::member)
        .anyMatch((NodeIdentity identity) ->
            identity.address().equals(storedFingerprint.address())
                || (storedFingerprint.id() != null
                    && storedFingerprint.id().equals(identity.id())));
  }
}
