package dev.skewscope.cli.command;

import dev.skewscope.cli.option.CollectOptions;
import dev.skewscope.cli.option.ReportOptions;
import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.reports.text.TextReport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "audit",
    description = {
      "Find which shard is overloaded and why, and write the reports.",
      "",
      "Examples:",
      "  skewscope audit redis://10.0.0.1:6379",
      "  skewscope audit redis://10.0.0.1:6379 --quick",
      "  skewscope audit rediss://cache:6379 --user audit --pass-file password.txt",
      "  skewscope audit backups/ --cluster-nodes nodes.conf",
      "  skewscope audit 10.0.0.1:6379 --baseline last.json --junit junit.xml",
      ""
    })
final class AuditCommand extends Subcommand implements GateCommand {
  @Mixin private CollectOptions collectOptions = new CollectOptions();
  @Mixin private ReportOptions reportOptions = new ReportOptions();

  @Override
  public ReportOptions getReportOptions() {
    return reportOptions;
  }

  @Override
  public String getDefaultDeploymentName() {
    return collectOptions.getDefaultDeploymentName();
  }

  @Override
  public Integer call() {
    ProcessContext context = getContext();
    return reportOptions.run(
        context,
        policy -> collectOptions.createSource(context, policy),
        true,
        (report, _) -> TextReport.render(report, context.getStyle()));
  }
}
