package dev.skewscope.cli.option;

import dev.skewscope.analyzer.gate.Policy;
import dev.skewscope.analyzer.rules.QuantityParser;
import dev.skewscope.collectors.live.scan.ScanSettings;
import dev.skewscope.model.error.BadInputException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The --quick and --max-load options. */
public final class ScanOptions {
  @Option(
      names = "--quick",
      description = "Estimate from a sample of keys, in seconds. It can miss a big key.")
  private boolean isQuick;

  @Option(
      names = "--max-load",
      paramLabel = "SHARE",
      description =
          "The scan's maximum share of a serving node's main thread. It takes less of a"
              + " busy node and all of an idle one. Default: 25%%.")
  private @Nullable String maxLoad;

  public ScanSettings createSettings(Policy policy) {
    double loadFraction =
        maxLoad == null
            ? ScanSettings.DEFAULT.maxLoad()
            : OptionParsers.parse("--max-load", maxLoad, QuantityParser::parseFraction);
    if (loadFraction < 0.01 || loadFraction > 1) {
      throw new BadInputException("--max-load must be from 1% to 100%.");
    }
    return new ScanSettings(
        isQuick, loadFraction, policy.patterns(), false, policy.createKeyLimits());
  }
}
