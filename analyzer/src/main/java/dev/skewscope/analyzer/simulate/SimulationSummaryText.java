package dev.skewscope.analyzer.simulate;

import dev.skewscope.analyzer.simulate.ScenarioGenerator.ScenarioDefinition;
import dev.skewscope.analyzer.simulate.SimulationResult.Basis;
import dev.skewscope.analyzer.simulate.SimulationResult.ClusterCompatibility;
import dev.skewscope.analyzer.simulate.SimulationResult.DominantItem;
import dev.skewscope.analyzer.simulate.SimulationResult.Scenario;
import dev.skewscope.model.sharding.ShardingAlgorithm;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Formats the summary and notes of a simulation. */
final class SimulationSummaryText {
  /** A distribution counts as even up to this ratio of the most loaded node to its even share. */
  static final double MAX_EVEN_RATIO = 1.1;

  private SimulationSummaryText() {}

  static String formatSummary(
      SimulationInput input,
      List<Scenario> scenarios,
      @Nullable ClusterCompatibility compatibility) {
    List<Scenario> alternatives = scenarios.subList(1, scenarios.size());
    return input.isStandalone()
        ? formatStandaloneSummary(alternatives, compatibility)
        : formatShardedSummary(scenarios.getFirst(), alternatives)
            + describeIncompatibilities(compatibility);
  }

  private static String formatStandaloneSummary(
      List<Scenario> alternatives, @Nullable ClusterCompatibility compatibility) {
    Scenario first = alternatives.getFirst();
    IntervalEstimate skew = first.selectSkew();
    String verdict =
        skew.high() <= MAX_EVEN_RATIO
            ? "These keys would spread evenly"
            : skew.low() > MAX_EVEN_RATIO
                ? "These keys would not spread evenly"
                : "The sample is too small to show whether these keys would spread evenly";
    String unevenClause =
        skew.high() > MAX_EVEN_RATIO
            ? ""
            : alternatives.stream()
                .filter(scenario -> scenario.selectSkew().low() > MAX_EVEN_RATIO)
                .findFirst()
                .map(scenario ->
                    " But under %s, %s."
                        .formatted(scenario.name(), describeMostLoadedNode(scenario)))
                .orElse("");
    return "%s: under %s, %s.%s%s"
        .formatted(
            verdict,
            first.name(),
            describeMostLoadedNode(first),
            unevenClause,
            describeIncompatibilities(compatibility));
  }

  private static String formatShardedSummary(Scenario current, List<Scenario> alternatives) {
    String currentSummary =
        "Currently, the most loaded node holds %s its even share of %s."
            .formatted(current.selectSkew().formatRatioValue(), getMetricName(current));
    // Of the scenarios that are about as even as the best, the one that moves the least data.
    double minSkew =
        alternatives.stream()
            .mapToDouble(scenario -> scenario.selectSkew().value())
            .min()
            .orElseThrow();
    Scenario recommendedScenario =
        alternatives.stream()
            .filter(scenario ->
                scenario.selectSkew().value()
                    <= Math.max(minSkew + 0.02, Math.min(minSkew + 0.05, MAX_EVEN_RATIO)))
            .min(Comparator.comparingDouble(scenario -> scenario.selectMovedFraction().value()))
            .orElseThrow();
    boolean improvesSkew =
        recommendedScenario.selectSkew().value() < current.selectSkew().value() - 0.02;
    if (alternatives.size() > 1 && !improvesSkew) {
      DominantItem dominantItem = recommendedScenario.limit();
      return currentSummary
          + " None of these scenarios is clearly more even"
          + (dominantItem == null
              ? "."
              : ": no placement can split " + dominantItem.formatDescription() + ".");
    }
    return "%s Under %s, %s; %s of the %s would move."
        .formatted(
            currentSummary,
            recommendedScenario.name(),
            describeMostLoadedNode(recommendedScenario),
            UnitFormat.formatPercent(recommendedScenario.selectMovedFraction().value()),
            getMetricName(recommendedScenario));
  }

  private static String describeMostLoadedNode(Scenario scenario) {
    DominantItem dominantItem = scenario.limit();
    return "the most loaded node would hold %s its even share of %s%s"
        .formatted(
            scenario.selectSkew().formatRatioValue(),
            getMetricName(scenario),
            dominantItem == null ? "" : ", with " + dominantItem.formatDescription());
  }

  private static String getMetricName(Scenario scenario) {
    return scenario.byteSkew() == null ? "keys" : "bytes";
  }

  private static String describeIncompatibilities(@Nullable ClusterCompatibility compatibility) {
    if (compatibility == null) {
      return "";
    }
    List<String> incompatibilities = new ArrayList<>();
    long crossSlotCount =
        compatibility.crossSlot().stream().mapToLong(TrafficStats.CrossSlot::count).sum();
    if (crossSlotCount > 0) {
      incompatibilities.add(
          UnitFormat.formatCount(crossSlotCount, "observed call") + " across slots");
    }
    if (!compatibility.otherDatabases().isEmpty()) {
      incompatibilities.add("the use of databases other than 0");
    }
    return incompatibilities.isEmpty()
        ? ""
        : " A cluster would reject " + String.join(" and ", incompatibilities) + ".";
  }

  static List<String> buildNotes(
      SimulationInput input, List<ScenarioDefinition> definitions, List<Scenario> scenarios) {
    List<String> notes = new ArrayList<>();
    String randomHashScenarios =
        scenarios.stream()
            .filter(scenario -> scenario.basis() == Basis.EVEN_HASH)
            .map(Scenario::name)
            .collect(Collectors.joining("; "));
    if (!randomHashScenarios.isEmpty()) {
      notes.add(
          "The snapshot lacks the key hashes, so a uniform hash is assumed for: %s. --live TARGET hashes the real names."
              .formatted(randomHashScenarios));
    }
    addRingNameNote(input, definitions, notes);
    if (definitions.stream().anyMatch(ScenarioDefinition::removesHashTags)) {
      notes.add("Without hash tags, multi-key commands and scripts on the keys of a tag fail.");
    }
    if (input.snapshot().isCluster()
        && definitions.stream()
            .anyMatch(definition ->
                ShardingAlgorithm.of(definition.scheme()) == ShardingAlgorithm.CLUSTER)) {
      notes.add("Slots are distributed by count here. skewscope plan moves them by size.");
    }
    if (!input.isFullyScanned()) {
      notes.add(
          "The scan was sampled (--quick). It can miss rare big keys, which the intervals do "
              + "not cover.");
    }
    if (!input.hasKeySizes()) {
      notes.add("MEMORY USAGE was refused, so only key counts are simulated.");
    }
    if (input.isRedacted()) {
      notes.add("The snapshot is redacted, so only cluster slots can be simulated.");
    }
    ShardingScheme scheme = input.snapshot().layout().scheme();
    Integer schemeDatabase = scheme == null ? null : scheme.database();
    long outsideKeyCount =
        schemeDatabase == null
            ? 0
            : input.sumOverNodes(keys -> countKeysOutside(keys, schemeDatabase));
    if (outsideKeyCount > 0) {
      notes.add(
          "%s outside the pool's database %d are counted as if the pool placed them."
              .formatted(UnitFormat.formatCount(outsideKeyCount, "key"), schemeDatabase));
    }
    return notes;
  }

  private static void addRingNameNote(
      SimulationInput input, List<ScenarioDefinition> definitions, List<String> notes) {
    List<String> currentAddresses =
        input.sources().stream().map(source -> source.member().address()).toList();
    definitions.stream()
        .map(ScenarioDefinition::scheme)
        .filter(scheme -> ShardingAlgorithm.of(scheme).getFamily() == ShardingAlgorithm.Family.RING)
        .flatMap(scheme -> scheme.shards().stream())
        .filter(shard ->
            !currentAddresses.contains(shard.address()) && !shard.name().equals(shard.address()))
        .findFirst()
        .ifPresent(shard ->
            notes.add(
                "A ring's balance depends on its nodes' names. The first new one is named %s here; --add NAME tries another."
                    .formatted(KeyEscaping.abbreviate(shard.name(), 80))));
  }

  private static long countKeysOutside(KeyspaceStats keyspace, int database) {
    return keyspace.databases().stream()
        .filter(row -> row.index() != database)
        .mapToLong(KeyspaceStats.Database::keys)
        .sum();
  }
}
