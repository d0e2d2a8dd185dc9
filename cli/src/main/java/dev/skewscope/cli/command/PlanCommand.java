package dev.skewscope.cli.command;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.rebalance.RebalanceOptions;
import dev.skewscope.analyzer.rebalance.RebalancePlan;
import dev.skewscope.analyzer.rebalance.RebalancePlanner;
import dev.skewscope.cli.option.OutputDirectoryOption;
import dev.skewscope.cli.option.SnapshotParameters;
import dev.skewscope.cli.process.ExitCode;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.ShellQuoting;
import dev.skewscope.reports.files.AtomicFileWriter;
import dev.skewscope.reports.files.AtomicFileWriter.Permissions;
import dev.skewscope.reports.html.HtmlReport;
import dev.skewscope.reports.json.PlanJson;
import dev.skewscope.reports.plan.PlanScript;
import dev.skewscope.reports.text.PlanText;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(
    name = "plan",
    description = "Plan the slot moves that balance memory or load. Changes no server.")
final class PlanCommand extends Subcommand {
  @Mixin private SnapshotParameters snapshots = new SnapshotParameters();

  @Option(
      names = "--by",
      paramLabel = "LOAD",
      converter = MetricConverter.class,
      completionCandidates = MetricConverter.class,
      description = "The metric to balance: memory (the default), traffic, cpu or network.")
  private ShardMetric balanceMetric = ShardMetric.MEMORY;

  @Option(
      names = "--weight",
      paramLabel = "NODE=N",
      description = "A node's relative weight; the default is 1. Can be repeated.")
  private Map<String, Double> weights = new LinkedHashMap<>();

  @Option(
      names = "--drain",
      paramLabel = "NODE",
      description = "Move every slot off this node. Can be repeated.")
  private List<String> drainedNodes = new ArrayList<>();

  @Mixin private OutputDirectoryOption output = new OutputDirectoryOption();

  @Override
  public Integer call() {
    Snapshot snapshot = snapshots.readSnapshot();
    RebalancePlan plan =
        RebalancePlanner.createPlan(
            snapshot, new RebalanceOptions(balanceMetric, weights, drainedNodes));
    Path scriptFile = output.getPath().resolve("plan.sh");
    Path htmlFile = output.getPath().resolve("plan.html");
    AtomicFileWriter.write(
        output.getPath().resolve("plan.json"), Permissions.OWNER, PlanJson.render(plan));
    AtomicFileWriter.write(
        scriptFile,
        Permissions.OWNER_EXECUTABLE,
        PlanScript.render(System.getProperty("skewscope.launcher", "")));
    AtomicFileWriter.write(htmlFile, Permissions.OWNER, stream -> HtmlReport.write(plan, stream));
    PrintWriter out = getContext().out();
    out.println(PlanText.render(plan, getContext().getStyle()));
    out.println("Page:  " + htmlFile);
    if (!plan.moves().isEmpty()) {
      out.println("Steps: bash " + ShellQuoting.quote(scriptFile.toString()));
      out.println("Apply: bash " + ShellQuoting.quote(scriptFile.toString()) + " --yes");
    }
    return ExitCode.PASS;
  }

  /** Parses the label of a metric that a plan can balance. */
  static final class MetricConverter implements ITypeConverter<ShardMetric>, Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return RebalanceOptions.METRICS.stream().map(ShardMetric::getLabel).iterator();
    }

    @Override
    public ShardMetric convert(String label) {
      return RebalanceOptions.METRICS.stream()
          .filter(metric -> metric.getLabel().equalsIgnoreCase(label))
          .findFirst()
          .orElseThrow(() ->
              new TypeConversionException("expected memory or traffic, but was '" + label + "'"));
    }
  }
}
