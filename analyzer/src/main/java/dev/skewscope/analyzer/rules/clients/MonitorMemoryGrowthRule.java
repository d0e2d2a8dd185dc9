package dev.skewscope.analyzer.rules.clients;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.DataKind;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.model.text.Unit;
import java.util.List;
import java.util.Set;

/** Flags MONITOR clients that read more slowly than their node serves commands. */
public final class MonitorMemoryGrowthRule implements Rule {
  static final ThresholdDefinition GROWTH =
      new ThresholdDefinition(
          "growth",
          Unit.BYTES_PER_SECOND,
          3_000,
          "Steady growth from this rate warns at any size. It reaches 10 MiB within an hour.");

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "monitor-memory-growth",
        SubjectKind.CLIENT,
        Set.of(DataKind.CLIENT_LIST),
        "A MONITOR client's output buffer is large or growing steadily. It has no limit by "
            + "default and counts toward maxmemory, so it eventually evicts keys or fails writes. "
            + "The finding gives the time to maxmemory.",
        "Disconnect the client, and limit the output buffers of normal clients.",
        List.of(ClientOutputBuffer.SIZE, GROWTH, ClientOutputBuffer.CRITICAL_SIZE));
  }

  static boolean isLagging(ClientOutputBuffer outputBuffer, Thresholds thresholds) {
    return outputBuffer.getExclusiveBytes() >= thresholds.getValue(ClientOutputBuffer.SIZE)
        || (outputBuffer.getGrowthRate() > 0
            && outputBuffer.getGrowthRate() >= thresholds.getValue(GROWTH));
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    for (ClientOutputBuffer outputBuffer : ClientOutputBuffer.listAll(result, model.snapshot())) {
      if (!outputBuffer.isMonitor()) {
        continue;
      }
      String clientLabel = "The MONITOR client";
      var remediation = new RemediationBuilder(model.snapshot(), outputBuffer.node().getAddress());
      if (isLagging(outputBuffer, thresholds)) {
        remediation
            .addAdvice(
                "Disconnect it, which frees the memory at once, and stop whatever started it.")
            .addClientKill(outputBuffer.buffer().address());
        result.addFinding(
            outputBuffer
                .createCurrentFinding(clientLabel, outputBuffer.computeSeverity(thresholds))
                .setRemediation(remediation.build()));
      } else if (outputBuffer.getPeakExclusiveBytes()
          >= thresholds.getValue(ClientOutputBuffer.SIZE)) {
        remediation
            .addAdvice("Find the client that runs MONITOR, and remove +monitor from its ACL user.")
            .addCommand("CLIENT", "LIST");
        result.addFinding(
            outputBuffer.createPastFinding(clientLabel).setRemediation(remediation.build()));
      } else if (outputBuffer.node().activity() == null && outputBuffer.getExclusiveBytes() > 0) {
        result.markUnevaluated(
            outputBuffer.node(),
            "the growth of a MONITOR client's buffer needs more than one poll");
      }
    }
    return result.build("No MONITOR client's output buffer exceeds size or growth.");
  }
}
