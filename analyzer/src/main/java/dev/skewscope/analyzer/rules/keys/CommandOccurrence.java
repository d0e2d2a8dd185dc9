package dev.skewscope.analyzer.rules.keys;

import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.model.redis.CommandCatalog;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One occurrence of a command on {@code node}, from INFO commandstats, MONITOR or SLOWLOG; {@code
 * key} is the big key, if known.
 */
record CommandOccurrence(
    NodeSnapshot node,
    @Nullable NamedKey key,
    Severity severity,
    double rate,
    long calls,
    String evidence) {
  private static final int MAX_EVIDENCE_LINES = 5;

  /** Merges all occurrences of one command into one finding. */
  static FindingBuilder createFinding(
      Snapshot snapshot, String command, List<CommandOccurrence> occurrences) {
    occurrences.sort(
        Comparator.comparing(CommandOccurrence::severity)
            .thenComparingDouble(CommandOccurrence::rate)
            .reversed());
    CommandOccurrence mostSevere = occurrences.getFirst();
    double rate = occurrences.stream().mapToDouble(CommandOccurrence::rate).sum();
    List<Cause> keyCauses = toBigKeyCauses(occurrences);
    String target =
        command.equals("KEYS")
            ? "every key"
            : keyCauses.isEmpty()
                ? "a big collection"
                : "all of "
                    + FindingText.formatList(
                        keyCauses.stream()
                            .map(key -> FindingText.formatName(Objects.toString(key.subject())))
                            .toList());
    String location =
        snapshot.isCapture()
            ? "the server"
            : FindingText.formatList(
                occurrences.stream()
                    .map(occurrence -> occurrence.node.getAddress())
                    .distinct()
                    .toList());
    var finding =
        new FindingBuilder(
                mostSevere.severity,
                command,
                command
                    + (rate > 0 ? " blocks " : " blocked ")
                    + location
                    + " while it "
                    + (rate > 0 ? "processes " : "processed ")
                    + target
                    + (rate > 0 ? ", at " + FindingText.formatRate(rate, "call") + "." : "."))
            .setNode(mostSevere.node)
            .setCauses(keyCauses)
            .setRemediation(
                new RemediationBuilder(snapshot, mostSevere.node.getAddress())
                    .addAdvice(CommandCatalog.getAlternativeAdvice(command))
                    .addCommand("SLOWLOG", "GET", "10")
                    .build());
    occurrences.stream()
        .map(CommandOccurrence::evidence)
        .distinct()
        .limit(MAX_EVIDENCE_LINES)
        .forEach(finding::addEvidence);
    return rate > 0 ? finding.setMainMetric(MetricKey.OPS_PER_SECOND, rate) : finding;
  }

  /** The big keys, by their share of the calls. */
  private static List<Cause> toBigKeyCauses(List<CommandOccurrence> occurrences) {
    Map<String, Double> calls = new LinkedHashMap<>();
    Map<String, Double> rates = new HashMap<>();
    for (CommandOccurrence occurrence : occurrences) {
      if (occurrence.key != null) {
        calls.merge(occurrence.key.name(), (double) occurrence.calls, Double::sum);
        rates.merge(occurrence.key.name(), occurrence.rate, Double::sum);
      }
    }
    double totalCalls = calls.values().stream().mapToDouble(Double::doubleValue).sum();
    return calls.entrySet().stream()
        .map(key ->
            new Cause(
                Cause.Kind.BIG_KEY,
                key.getKey(),
                key.getValue() / totalCalls,
                rates.getOrDefault(key.getKey(), 0.0),
                "big-key"))
        .sorted(Comparator.comparingDouble(Cause::share).reversed())
        .toList();
  }
}
