package dev.skewscope.cli;

import dev.skewscope.cli.command.RootCommand;
import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.reports.json.Json;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The exit code and output of one command line, run in this JVM. */
public record CliResult(int exitCode, String out, String err) {
  public static CliResult run(Object... arguments) {
    return runWith(Map.of(), InputStream.nullInputStream(), new CancellationToken(), arguments);
  }

  public static CliResult runWith(
      Map<String, String> environment,
      InputStream in,
      CancellationToken cancellation,
      Object... arguments) {
    var out = new StringWriter();
    var err = new StringWriter();
    var context =
        new ProcessContext(
            in,
            new PrintWriter(out),
            new PrintWriter(err),
            environment,
            false,
            false,
            100,
            cancellation);
    int exitCode =
        RootCommand.run(context, Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
    return new CliResult(exitCode, out.toString(), err.toString());
  }

  public static JsonNode readJson(Path file) {
    return Json.MAPPER.readTree(file);
  }
}
