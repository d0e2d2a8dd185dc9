package dev.skewscope.cli.bench.accuracy;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A deployment to audit, with its model-labelled ground truth.
 *
 * @param causeRegex must be found in {@link Diagnosis#topCause()}; null for a healthy deployment
 * @param sourceUrl the public incident report that the scenario reproduces at a small scale
 */
record Scenario(
    String name,
    Category category,
    @Nullable String causeRegex,
    @Nullable String sourceUrl,
    Consumer<ScenarioContext> setup) {

  enum Category {
    HEALTHY,
    DEGRADED,
    /** Requests fail, so the default gate must not pass. */
    OUTAGE
  }

  static Scenario healthy(String name, Consumer<ScenarioContext> setup) {
    return new Scenario(name, Category.HEALTHY, null, null, setup);
  }

  static Scenario degraded(String name, String causeRegex, Consumer<ScenarioContext> setup) {
    return new Scenario(name, Category.DEGRADED, causeRegex, null, setup);
  }

  static Scenario outage(String name, String causeRegex, Consumer<ScenarioContext> setup) {
    return new Scenario(name, Category.OUTAGE, causeRegex, null, setup);
  }

  Scenario withSource(String url) {
    return new Scenario(name, category, causeRegex, url, setup);
  }
}
