package dev.skewscope.analyzer.attribution;

import dev.skewscope.model.redis.CommandCatalog;
import dev.skewscope.model.redis.CommandTrait;
import dev.skewscope.model.snapshot.CallStats;
import dev.skewscope.model.snapshot.ClientShare;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The load of one command, subcommand, script or function.
 *
 * @param command its name in INFO commandstats, without a subcommand
 * @param cpuFraction its execution time per second
 * @param estimated whether that is a part of a time that INFO gives for several operations together
 * @param sample its calls in the traffic sample; null if there were none
 */
public record OperationLoad(
    CauseId causeId,
    String command,
    double callsPerSecond,
    double cpuFraction,
    boolean estimated,
    CallStats.@Nullable Operation sample)
    implements CauseDetail {
  public double getSecondsPerCall() {
    return cpuFraction / callsPerSecond;
  }

  @Override
  public List<ClientShare> clients() {
    return sample == null ? List.of() : sample.clients();
  }

  public boolean hasTrait(CommandTrait trait) {
    return CommandCatalog.hasTrait(command, trait);
  }

  /** Excludes the calls from scripts, whose time INFO also counts for the script. */
  public double getDirectCpuFraction() {
    return sample == null
        ? cpuFraction
        : cpuFraction * (1 - (double) sample.countFromScripts() / sample.count());
  }

  OperationLoad plus(OperationLoad other) {
    return new OperationLoad(
        causeId,
        command,
        callsPerSecond + other.callsPerSecond,
        cpuFraction + other.cpuFraction,
        estimated || other.estimated,
        sample == null || (other.sample != null && other.callsPerSecond > callsPerSecond)
            ? other.sample
            : sample);
  }
}
