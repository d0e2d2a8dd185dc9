package dev.skewscope.cli.command;

import dev.skewscope.analyzer.rebalance.RebalancePlan;
import dev.skewscope.analyzer.rebalance.RebalancePlan.Move;
import dev.skewscope.cli.option.ConnectionOptions;
import dev.skewscope.cli.process.ExitCode;
import dev.skewscope.collectors.live.topology.ConnectionConfig;
import dev.skewscope.executor.MeasuredLoad;
import dev.skewscope.executor.PlanExecutor;
import dev.skewscope.model.error.RunFailedException;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.ShellQuoting;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.store.PlanFile;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "apply",
    description =
        "Print a plan's slot moves, or make them with --yes. The only command that writes.",
    customSynopsis = "skewscope apply [OPTIONS] PLAN [TARGET...]",
    footer = {"", "Without a TARGET, it connects to the addresses in the plan."})
final class ApplyCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "PLAN", description = "A plan.json, or its directory.")
  private Path planPath = Path.of("");

  @Option(names = "--yes", description = "Make the moves. Run it again to resume.")
  private boolean isConfirmed;

  @Mixin private ConnectionOptions connection = new ConnectionOptions();

  @Override
  public Integer call() {
    RebalancePlan plan = PlanFile.read(planPath);
    PrintWriter out = getContext().out();
    if (plan.moves().isEmpty()) {
      out.println("Nothing to move.");
    } else if (isConfirmed) {
      ApplyOutput output = new ApplyOutput(getContext(), plan);
      output.printResult(executePlan(plan, output));
    } else {
      for (Move move : plan.moves()) {
        out.println(
            KeyEscaping.toPrintable(
                "Would move slot %d from %s to %s (%s, %s)"
                    .formatted(
                        move.slot(),
                        move.from(),
                        move.to(),
                        UnitFormat.formatCount(move.keys(), "key"),
                        UnitFormat.formatBytes(move.bytes()))));
      }
      out.println(
          "Nothing was changed. Add --yes to move "
              + UnitFormat.formatCount(plan.moves().size(), "slot")
              + ".");
    }
    return ExitCode.PASS;
  }

  private List<MeasuredLoad> executePlan(RebalancePlan plan, ApplyOutput output) {
    // Picocli also binds PLAN to the targets, as their first element.
    ConnectionConfig config =
        connection.createConnectionConfig(getContext(), connection.parseTargetsFrom(1), null, null);
    try {
      return new PlanExecutor(
              plan, config, connection.getTimeout(), getContext().cancellation(), output)
          .execute();
    } catch (RunFailedException e) {
      if (!output.hasStarted()) {
        throw e;
      }
      throw new RunFailedException(
          "%s\nTo finish, run this again with the same connection options: skewscope apply %s --yes"
              .formatted(e.getMessage(), ShellQuoting.quote(planPath.toString())),
          e);
    } finally {
      output.clearProgress();
    }
  }
}
