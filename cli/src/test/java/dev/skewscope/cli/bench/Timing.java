package dev.skewscope.cli.bench;

import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.model.text.UnitFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One process's wall time and peak resident memory. */
record Timing(double seconds, long peakBytes) {
  private static final int RUNS = 5;

  static List<String> createSkewscopeCommand(TestEnvironment env, Object... arguments) {
    return toCommandLine(
        Stream.of(
                Stream.of(System.getenv("SKEWSCOPE_BUNDLE")),
                Stream.of(arguments),
                arguments[0].equals("--help")
                    ? Stream.of()
                    : Stream.of("-o", env.getDirectory().resolve("out")))
            .flatMap(part -> part)
            .toArray());
  }

  /** A program that comes with the server under test, such as redis-cli. */
  static List<String> createRedisToolCommand(String name, Object... arguments) {
    return toCommandLine(
        Stream.concat(
                Stream.of(TestEnvironment.findServerExecutable().resolveSibling(name)),
                Stream.of(arguments))
            .toArray());
  }

  static List<String> toCommandLine(Object... arguments) {
    return Stream.of(arguments).map(String::valueOf).toList();
  }

  static Timing measureMedian(TestEnvironment env, List<String> command) {
    return measureInterleaved(env, List.of(command)).get(0);
  }

  static List<Timing> measureInterleaved(TestEnvironment env, List<List<String>> commands) {
    return measureInterleaved(
        commands.stream().map(command -> createMeasurement(env, command)).toList());
  }

  static Supplier<Timing> createMeasurement(TestEnvironment env, List<String> command) {
    return () -> measureOnce(env, command);
  }

  /**
   * Returns the median of each measurement. Runs are interleaved, so that drift affects all
   * equally.
   */
  static List<Timing> measureInterleaved(List<Supplier<Timing>> timed) {
    List<List<Timing>> rounds =
        IntStream.range(0, RUNS).mapToObj(_ -> timed.stream().map(Supplier::get).toList()).toList();
    return IntStream.range(0, timed.size())
        .mapToObj(index ->
            rounds.stream()
                .map(round -> round.get(index))
                .sorted(Comparator.comparingDouble(Timing::seconds))
                .toList()
                .get(RUNS / 2))
        .toList();
  }

  static Timing measureOnce(TestEnvironment env, List<String> command) {
    Path peakMemoryFile = env.getDirectory().resolve("peak");
    Path log = env.getDirectory().resolve("log");
    List<String> timed =
        new ArrayList<>(
            toCommandLine(
                TestEnvironment.findExecutable("time"), "-q", "-f", "%M", "-o", peakMemoryFile));
    timed.addAll(command);
    try {
      Files.deleteIfExists(log);
      long start = System.nanoTime();
      int exitCode = env.startProcess(log, timed).onExit().join().exitValue();
      double seconds = (System.nanoTime() - start) / 1e9;
      if (exitCode > 1) {
        throw new IllegalStateException(
            command + " exited " + exitCode + "\n" + Files.readString(log));
      }
      return new Timing(seconds, 1024 * Long.parseLong(Files.readString(peakMemoryFile).strip()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void printHeader() {
    System.out.println(
        "| Work | skewscope | Peak memory | Peer | Its time | Times as fast |\n|---|--:|--:|---|--:|--:|");
  }

  void print(String label) {
    System.out.printf(
        Locale.ROOT,
        "| %s | %.2f s | %s | | | |%n",
        label,
        seconds,
        UnitFormat.formatBytes(peakBytes));
  }

  void print(String label, String peer, double peerSeconds) {
    System.out.printf(
        Locale.ROOT,
        "| %s | %.2f s | %s | %s | %.2f s | %.2f |%n",
        label,
        seconds,
        UnitFormat.formatBytes(peakBytes),
        peer,
        peerSeconds,
        peerSeconds / seconds);
  }
}
