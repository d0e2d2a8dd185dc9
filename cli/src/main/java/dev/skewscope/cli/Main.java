package dev.skewscope.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.cli.command.RootCommand;
import dev.skewscope.cli.process.ExitCode;
import dev.skewscope.cli.process.GcTrigger;
import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.collectors.source.CancellationToken;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Binds the commands to the real process: its streams, its signals and its exit code. */
public final class Main {
  /** How long a command may take to write its partial results after Ctrl-C. */
  private static final int GRACE_SECONDS = 20;

  private Main() {}

  public static void main(String[] arguments) {
    // By default an uncaught error exits 1, which means that the gate failed.
    Thread.currentThread()
        .setUncaughtExceptionHandler((_, error) -> {
          try {
            System.err.println("skewscope: Cannot run: " + error);
          } finally {
            Runtime.getRuntime().halt(ExitCode.INCOMPLETE);
          }
        });
    GcTrigger.start();
    // Picocli would otherwise search every jar for Groovy and for java.sql.
    System.setProperty("picocli.disable.closures", "true");
    System.setProperty("picocli.converters.excludes", "java\\.sql\\..*");
    // The launcher passes which streams are TTYs, since Java cannot detect that per stream.
    ProcessContext context =
        new ProcessContext(
            System.in,
            createUtf8Writer(FileDescriptor.out),
            createUtf8Writer(FileDescriptor.err),
            System.getenv(),
            Boolean.getBoolean("skewscope.stdoutIsTty"),
            Boolean.getBoolean("skewscope.stderrIsTty"),
            Integer.getInteger("skewscope.width", 100),
            new CancellationToken());
    CompletableFuture<Integer> exitCode = new CompletableFuture<>();
    Thread shutdownHook = new Thread(() -> finishAfterSignal(context.cancellation(), exitCode));
    Runtime.getRuntime().addShutdownHook(shutdownHook);
    exitCode.complete(RootCommand.run(context, arguments));
    System.exit(exitCode.join());
  }

  private static void finishAfterSignal(
      CancellationToken cancellation, CompletableFuture<Integer> exitCode) {
    if (!exitCode.isDone()) {
      cancellation.cancel("interrupted by Ctrl-C or a signal");
      Runtime.getRuntime()
          .halt(
              exitCode
                  .completeOnTimeout(ExitCode.INCOMPLETE, GRACE_SECONDS, TimeUnit.SECONDS)
                  .join());
    }
  }

  // System.out follows the locale, which under cron is ASCII.
  private static PrintWriter createUtf8Writer(FileDescriptor stream) {
    return new PrintWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8), true);
  }
}
