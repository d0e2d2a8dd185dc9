package dev.skewscope.cli.option;

import dev.skewscope.analyzer.gate.Policy;
import dev.skewscope.analyzer.redact.Redactor;
import dev.skewscope.cli.pipeline.ResolvedPolicy;
import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.reports.config.PolicyFile;
import dev.skewscope.reports.config.RedactionSecret;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The --policy, --pattern and --redact options, for every command that creates or reads a snapshot.
 */
public final class PolicyOptions {
  @Option(
      names = "--name",
      paramLabel = "NAME",
      description =
          "The deployment's name in reports, metrics, baselines and histories. Default: the targets.")
  private @Nullable String deploymentName;

  @Option(
      names = "--policy",
      paramLabel = "FILE",
      description = "Thresholds, budgets, patterns and suppressions. See 'skewscope policy'.")
  private @Nullable Path policyFile;

  @Option(
      names = "--pattern",
      paramLabel = "GLOB",
      description = "Count the keys that match it as one pattern. Can be repeated.")
  private List<String> patterns = new ArrayList<>();

  @Option(
      names = "--redact",
      description =
          "Replace key names, tags and patterns with hashes in every output. The secret is $$"
              + RedactionSecret.ENVIRONMENT_VARIABLE
              + ", or else one that is generated and stored for this user.")
  private boolean redact;

  public ResolvedPolicy resolve(ProcessContext context) {
    Policy policy = policyFile == null ? Policy.DEFAULT : PolicyFile.read(policyFile);
    List<String> customPatterns =
        Stream.concat(patterns.stream().map(KeyEscaping::toPrintable), policy.patterns().stream())
            .distinct()
            .toList();
    return new ResolvedPolicy(
        policy.withPatterns(customPatterns),
        redact ? new Redactor(RedactionSecret.loadOrCreate(context.environment())) : null,
        getDeploymentName());
  }

  /** The value of {@code --name}. A server's URI is rejected, since it may contain a password. */
  @Nullable String getDeploymentName() {
    if (deploymentName != null
        && (deploymentName.isBlank() || ServerAddresses.isServerAddress(deploymentName))) {
      throw new BadInputException("--name must not be blank or a server's URI.");
    }
    return deploymentName == null ? null : KeyEscaping.toPrintable(deploymentName.strip());
  }
}
