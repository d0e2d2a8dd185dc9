package dev.skewscope.cli.bench.accuracy;

import dev.skewscope.cli.CliResult;
import dev.skewscope.cli.bench.accuracy.Scenario.Category;
import dev.skewscope.collectors.testing.TestEnvironment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/**
 * Audits incidents and healthy deployments on real servers, and scores the reports. Exits with 1 if
 * a target is missed.
 */
public final class AccuracyBench {
  static final List<Scenario> SCENARIOS =
      Stream.of(
              PostMortemScenarios.ALL,
              MemoryScenarios.ALL,
              TrafficScenarios.ALL,
              AvailabilityScenarios.ALL,
              HealthyScenarios.ALL)
          .flatMap(List::stream)
          .toList();

  private static final int CONCURRENCY = 3;
  private static final double TARGET_ACCURACY = 0.95;
  private static final Path OUTPUT_DIRECTORY = Path.of("target", "accuracy");

  /** {@code isCorrect}: the cause is first, or a healthy deployment passes the gate. */
  private record ScenarioResult(Scenario scenario, Diagnosis diagnosis, boolean isCorrect) {
    boolean isPassedOutage() {
      return scenario.category() == Category.OUTAGE && diagnosis.passesGate();
    }
  }

  private AccuracyBench() {}

  public static void main(String[] arguments) {
    List<String> names = SCENARIOS.stream().map(Scenario::name).toList();
    List<String> selectedNames = arguments.length == 0 ? names : List.of(arguments);
    if (!names.containsAll(selectedNames)) {
      System.err.println("The scenarios are: " + String.join(" ", names));
      System.exit(2);
    }
    List<ScenarioResult> results =
        SCENARIOS.stream()
            .filter(scenario -> selectedNames.contains(scenario.name()))
            .gather(Gatherers.mapConcurrent(CONCURRENCY, AccuracyBench::runScenario))
            .toList();
    System.exit(printScores(results) ? 0 : 1);
  }

  private static ScenarioResult runScenario(Scenario scenario) {
    Path outputDirectory = OUTPUT_DIRECTORY.resolve(scenario.name());
    try (var env = new TestEnvironment()) {
      Files.deleteIfExists(outputDirectory.resolve("report.json"));
      var context = new ScenarioContext(env);
      scenario.setup().accept(context);
      String uri = context.getDeployment().getUri();
      var diagnosis =
          Diagnosis.read(
              CliResult.run("audit", uri, "--observe", "4s", "-o", outputDirectory),
              outputDirectory);
      boolean isCorrect =
          scenario.category() == Category.HEALTHY
              ? diagnosis.passesGate()
              : diagnosis.ranksCauseFirst(scenario, context.findExpectedAddress());
      var result = new ScenarioResult(scenario, diagnosis, isCorrect);
      printResult(result);
      return result;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (RuntimeException | AssertionError e) {
      throw new IllegalStateException("Scenario " + scenario.name() + " failed to run", e);
    }
  }

  private static void printResult(ScenarioResult result) {
    boolean isHealthy = result.scenario.category() == Category.HEALTHY;
    String status = isHealthy && !result.diagnosis.findings().isEmpty() ? "WARN" : "ok";
    System.out.printf(
        "%-4s %-28s exit %d  %s%n",
        result.isCorrect && !result.isPassedOutage() ? status : "MISS",
        result.scenario.name(),
        result.diagnosis.exitCode(),
        result.diagnosis.topCause());
  }

  /** Returns whether every target is met. */
  private static boolean printScores(List<ScenarioResult> results) {
    var incidents = filterResults(results, row -> row.scenario.category() != Category.HEALTHY);
    var postMortems = filterResults(results, row -> row.scenario.sourceUrl() != null);
    var outages = filterResults(results, row -> row.scenario.category() == Category.OUTAGE);
    var healthyResults = filterResults(results, row -> row.scenario.category() == Category.HEALTHY);
    System.out.println("\n| Measure | Result |\n|---|--:|");
    int correctCount =
        printScore("Incidents with the true cause first", incidents, ScenarioResult::isCorrect);
    printScore("Of those, from public incident reports", postMortems, ScenarioResult::isCorrect);
    int passedOutageCount =
        printScore("Outages that pass the gate", outages, ScenarioResult::isPassedOutage);
    int falseAlarmCount =
        printScore("Healthy deployments that fail the gate", healthyResults, row -> !row.isCorrect);
    printScore(
        "Healthy deployments with a warning",
        healthyResults,
        row -> !row.diagnosis.findings().isEmpty());
    return correctCount >= TARGET_ACCURACY * incidents.size()
        && passedOutageCount == 0
        && falseAlarmCount == 0;
  }

  private static int printScore(
      String label, List<ScenarioResult> results, Predicate<ScenarioResult> predicate) {
    int matchCount = filterResults(results, predicate).size();
    System.out.printf("| %s | %d of %d |%n", label, matchCount, results.size());
    return matchCount;
  }

  private static List<ScenarioResult> filterResults(
      List<ScenarioResult> results, Predicate<ScenarioResult> predicate) {
    return results.stream().filter(predicate).toList();
  }
}
