package dev.skewscope.cli.command;

import dev.skewscope.analyzer.watch.WatchEvent;
import dev.skewscope.cli.option.WatchOptions;
import dev.skewscope.cli.pipeline.ReportWriter;
import dev.skewscope.cli.process.ExitCode;
import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.cli.watch.LiveView;
import dev.skewscope.cli.watch.WatchConfig;
import dev.skewscope.cli.watch.WatchSession;
import dev.skewscope.reports.store.HistoryStore;
import dev.skewscope.reports.text.WatchEventText;
import java.io.PrintWriter;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "watch",
    description = "Show the nodes' load live, and write a report for each incident.")
final class WatchCommand extends Subcommand {
  private enum EventFormat {
    TEXT,
    JSON
  }

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description =
          "text (the default): a live view on a terminal, else one line for each change of state. json: one JSON object for each.")
  private EventFormat format = EventFormat.TEXT;

  @Mixin private WatchOptions watchOptions = new WatchOptions();

  @Override
  public Integer call() {
    ProcessContext context = getContext();
    WatchConfig config = watchOptions.createConfig(context);
    // An unusable output must fail now, not at the first incident.
    try (HistoryStore history = HistoryStore.open(config.history().directory())) {
      history.resolveRetention(config.history().retention());
    }
    config.exports().forEach(ReportWriter::prepare);
    try (var session = new WatchSession(config, context.createCollectionContext(true))) {
      Optional<LiveView> view =
          format == EventFormat.TEXT ? LiveView.open(context) : Optional.empty();
      return ExitCode.of(
          view.isPresent() ? view.get().run(session) : session.run(this::printEvent));
    }
  }

  private void printEvent(WatchEvent event) {
    PrintWriter out = getContext().out();
    out.println(
        format == EventFormat.JSON
            ? WatchEventText.formatJson(event)
            : WatchEventText.formatLine(event));
    if (out.checkError()) {
      getContext().cancellation().cancel("standard output was closed");
    }
  }
}
