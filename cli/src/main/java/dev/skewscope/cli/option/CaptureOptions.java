package dev.skewscope.cli.option;

import dev.skewscope.analyzer.gate.Policy;
import dev.skewscope.collectors.aggregate.traffic.CaptureSettings;
import dev.skewscope.model.error.BadInputException;
import picocli.CommandLine.Option;

/** The options that {@code monitor} and {@code pcap} share. */
public final class CaptureOptions {
  private static final int MAX_TOP_ROWS = 1000;

  @Option(
      names = "--prefix-delimiter",
      paramLabel = "TEXT",
      description = "The delimiter of key prefixes. Default: '${DEFAULT-VALUE}'.")
  private String delimiter = ":";

  @Option(
      names = "--top",
      paramLabel = "N",
      description = "Rows in each section. Default: ${DEFAULT-VALUE}.")
  private int topCount = 8;

  public void validateOptions() {
    if (delimiter.isEmpty()) {
      throw new BadInputException("--prefix-delimiter must not be empty.");
    } else if (topCount < 1 || topCount > MAX_TOP_ROWS) {
      throw new BadInputException("--top must be from 1 to " + MAX_TOP_ROWS + ".");
    }
  }

  public int getRowLimit() {
    return topCount;
  }

  public CaptureSettings createSettings(Policy policy) {
    return new CaptureSettings(delimiter, topCount, policy.patterns());
  }
}
