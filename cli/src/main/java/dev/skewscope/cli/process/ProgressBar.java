package dev.skewscope.cli.process;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.collectors.source.ProgressListener;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.text.EstimateText;
import dev.skewscope.reports.text.NodeBars;
import dev.skewscope.reports.text.TerminalStyle;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Draws progress on the terminal's last line, and a preview of the node metrics during a long scan.
 * Without a terminal it prints only a long scan's estimate, and then one line each minute.
 */
public final class ProgressBar implements ProgressListener {
  private static final long REDRAW_INTERVAL_NANOS = 100_000_000;
  private static final long LOG_INTERVAL_NANOS = 60_000_000_000L;
  private static final long FIRST_LOG_DELAY_NANOS = 5_000_000_000L;
  private static final String CLEAR_LINE = "\r\033[K";
  private static final int BAR_WIDTH = 24;

  private final PrintWriter err;
  private final TerminalStyle style;
  private final LongSupplier nanoClock;
  private final boolean interactive;
  private boolean hasEstimate;
  private String phase = "";
  private long total;
  private long completedCount;
  private long startNanos;
  private long lastDrawNanos;
  private List<String> previewLines = List.of();

  ProgressBar(PrintWriter err, TerminalStyle style, boolean interactive, LongSupplier nanoClock) {
    this.interactive = interactive;
    this.nanoClock = nanoClock;
    this.err = err;
    this.style = style;
  }

  public static ProgressListener create(ProcessContext context) {
    return new ProgressBar(
        context.err(),
        context.getStyle(),
        context.errIsTty() && !context.isDumbTerminal(),
        System::nanoTime);
  }

  @Override
  public synchronized void beginPhase(String name, long amount) {
    phase = name;
    total = amount;
    completedCount = 0;
    startNanos = nanoClock.getAsLong();
    if (interactive) {
      draw(startNanos);
    } else {
      lastDrawNanos = startNanos + FIRST_LOG_DELAY_NANOS - LOG_INTERVAL_NANOS;
    }
  }

  @Override
  public synchronized void advance(long amount) {
    completedCount += amount;
    long nowNanos = nanoClock.getAsLong();
    if (interactive && nowNanos - lastDrawNanos >= REDRAW_INTERVAL_NANOS) {
      draw(nowNanos);
    } else if (!interactive && hasEstimate && nowNanos - lastDrawNanos >= LOG_INTERVAL_NANOS) {
      lastDrawNanos = nowNanos;
      err.println(formatProgress(nowNanos));
      err.flush();
    }
  }

  @Override
  public synchronized void showPreview(Snapshot partialSnapshot) {
    if (!interactive) {
      return;
    }
    DeploymentModel model = DeploymentModel.of(partialSnapshot, List.of());
    previewLines = new ArrayList<>(NodeBars.render(model, Map.of(), style));
  }

  @Override
  public synchronized void showEstimate(Snapshot estimatedSnapshot) {
    hasEstimate = true;
    err.print(interactive ? CLEAR_LINE : "");
    previewLines.forEach(err::println);
    previewLines = List.of();
    EstimateText.render(estimatedSnapshot, style).forEach(err::println);
    err.flush();
  }

  @Override
  public synchronized void end() {
    err.print(interactive ? CLEAR_LINE : "");
    err.flush();
  }

  private void draw(long nowNanos) {
    lastDrawNanos = nowNanos;
    double elapsedSeconds = (nowNanos - startNanos) / 1e9;
    err.print(CLEAR_LINE);
    // Delayed for two seconds, since the summary immediately follows a short scan.
    if (!previewLines.isEmpty() && elapsedSeconds > 2) {
      previewLines.forEach(err::println);
      err.println();
      previewLines = List.of();
    }
    err.print(KeyEscaping.abbreviate(formatProgress(nowNanos), style.width() - 1));
    err.flush();
  }

  private String formatProgress(long nowNanos) {
    if (total <= 0) {
      return phase;
    }
    double elapsedSeconds = (nowNanos - startNanos) / 1e9;
    double fraction = Math.min(1, (double) completedCount / total);
    String bar = interactive ? " ▕" + TerminalStyle.renderBar(fraction, BAR_WIDTH) + "▏ " : ": ";
    String line = phase + bar + (int) (fraction * 100) + "%";
    return elapsedSeconds > 2 && fraction > 0 && fraction < 1
        ? line
            + ", "
            + UnitFormat.formatSeconds(Math.ceil(elapsedSeconds * (1 - fraction) / fraction))
            + " left"
        : line;
  }
}
