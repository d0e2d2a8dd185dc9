package dev.skewscope.cli.bench;

import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import java.util.List;
import java.util.stream.Stream;

/**
 * The commands whose time is mostly start-up, from the bundle's launcher, {@code SKEWSCOPE_BUNDLE}.
 * The peer is the launcher in {@code SKEWSCOPE_BASELINE}, if that is set.
 */
final class StartupBench {
  private StartupBench() {}

  static void run(TestEnvironment env) {
    measureCommand(env, "`--help`", Timing.createSkewscopeCommand(env, "--help"));
    measureCommand(env, "`demo`", Timing.createSkewscopeCommand(env, "demo"));
    measureCommand(env, "`audit --observe 0s` of 100 keys", createSmallAuditCommand(env));
  }

  static List<String> createSmallAuditCommand(TestEnvironment env) {
    TestDeployment server = env.startStandalone();
    server.populate(1, 100);
    return Timing.createSkewscopeCommand(env, "audit", server.getUri(), "--observe", "0s");
  }

  private static void measureCommand(TestEnvironment env, String label, List<String> command) {
    List<List<String>> commands =
        Stream.of("SKEWSCOPE_BUNDLE", "SKEWSCOPE_BASELINE")
            .filter(variable -> System.getenv(variable) != null)
            .map(variable -> replaceLauncher(command, variable))
            .toList();
    // The first run of a plain archive builds its class archive.
    commands.forEach(launcherCommand -> Timing.measureOnce(env, launcherCommand));
    List<Timing> timings = Timing.measureInterleaved(env, commands);
    if (timings.size() == 1) {
      timings.getFirst().print(label);
    } else {
      timings.getFirst().print(label, "the earlier release", timings.getLast().seconds());
    }
  }

  /** Each launcher has its own output directory, since a release cannot read a later format. */
  private static List<String> replaceLauncher(List<String> command, String variable) {
    String[] words = command.toArray(String[]::new);
    words[0] = System.getenv(variable);
    if (command.contains("-o")) {
      words[command.indexOf("-o") + 1] += "-" + variable;
    }
    return List.of(words);
  }
}
