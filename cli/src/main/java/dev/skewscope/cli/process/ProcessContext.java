package dev.skewscope.cli.process;

import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.CollectionContext;
import dev.skewscope.collectors.source.ProgressListener;
import dev.skewscope.reports.text.TerminalStyle;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;

/**
 * The process's streams, environment and signals, which tests replace.
 *
 * @param outIsTty whether {@code out} is a terminal; likewise {@code errIsTty}
 * @param cancellation cancelled by Ctrl-C and SIGTERM, after which a command writes its partial
 *     results and returns
 */
public record ProcessContext(
    InputStream in,
    PrintWriter out,
    PrintWriter err,
    Map<String, String> environment,
    boolean outIsTty,
    boolean errIsTty,
    int width,
    CancellationToken cancellation) {
  /** A context that discards all output and has an empty environment. */
  public static ProcessContext createSilent(InputStream in) {
    PrintWriter nullWriter = new PrintWriter(Writer.nullWriter());
    return new ProcessContext(
        in, nullWriter, nullWriter, Map.of(), false, false, 100, new CancellationToken());
  }

  private static final int FILE_TYPE_MASK = 0xF000;

  private static final Set<Integer> PIPE_AND_SOCKET_TYPES = Set.of(0x1000, 0xC000);

  public boolean isColorEnabled() {
    return outIsTty && environment.getOrDefault("NO_COLOR", "").isEmpty() && !isDumbTerminal();
  }

  boolean isDumbTerminal() {
    return "dumb".equals(environment.get("TERM"));
  }

  /**
   * Whether a write to {@code out} failed, other than on a pipe closed by a reader such as {@code
   * head}.
   */
  public boolean hasOutputError() {
    try {
      return out.checkError()
          && !PIPE_AND_SOCKET_TYPES.contains(
              (Integer) Files.getAttribute(Path.of("/dev/stdout"), "unix:mode") & FILE_TYPE_MASK);
    } catch (IOException e) {
      return true;
    }
  }

  /** Creates a source's context, with a progress bar unless {@code isQuiet}. */
  public CollectionContext createCollectionContext(boolean isQuiet) {
    return new CollectionContext(
        ToolVersion.CURRENT,
        isQuiet ? ProgressListener.NONE : ProgressBar.create(this),
        cancellation);
  }

  public TerminalStyle getStyle() {
    return new TerminalStyle(isColorEnabled(), width);
  }
}
