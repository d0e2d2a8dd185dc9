package dev.skewscope.analyzer.rules.clients;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.DataKind;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.Severity;
import java.util.List;
import java.util.Set;

/** Flags MONITOR clients other than skewscope's own. */
public final class MonitorAttachedRule implements Rule {
  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "monitor-attached",
        SubjectKind.CLIENT,
        Set.of(DataKind.CLIENT_LIST),
        "Another client runs MONITOR. The node formats every command for it, which can halve "
            + "its throughput, and the client sees every value. It is info if monitor-memory-growth"
            + " reports the same client.",
        "Disconnect it unless someone is using it right now, and deny MONITOR to application users.",
        List.of());
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    for (ClientOutputBuffer outputBuffer : ClientOutputBuffer.listAll(result, model.snapshot())) {
      ClientBufferStats.Buffer client = outputBuffer.buffer();
      if (outputBuffer.isMonitor()) {
        String address = outputBuffer.node().getAddress();
        boolean infoOnly =
            !client.connected()
                || MonitorMemoryGrowthRule.isLagging(outputBuffer, Thresholds.DEFAULTS);
        var remediation = new RemediationBuilder(model.snapshot(), address);
        if (client.connected()) {
          remediation
              .addAdvice("Disconnect it, unless someone is using it right now.")
              .addClientKill(client.address());
        }
        result.addFinding(
            outputBuffer
                .createFinding(
                    infoOnly ? Severity.INFO : Severity.WARNING,
                    FindingText.formatClient(client)
                        + (client.connected() ? " is running" : " ran")
                        + " MONITOR on "
                        + address
                        + ", which slows every command there.")
                .putMetric(MetricKey.BYTES, outputBuffer.getExclusiveBytes())
                .setRemediation(
                    remediation.addAdvice("Deny MONITOR to users that do not need it.").build()));
      }
    }
    return result.build("No other client runs MONITOR.");
  }
}
