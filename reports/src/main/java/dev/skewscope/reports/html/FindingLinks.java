package dev.skewscope.reports.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.KeyspaceSummary;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.deployment.TrafficSummary;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.html.view.Badge;
import dev.skewscope.reports.html.view.DisplayFormat;
import dev.skewscope.reports.html.view.StatusStyle;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Locates a finding's subject in the rest of the page: its slot, its table rows and its nodes. */
final class FindingLinks {
  private static final int MAX_LISTED_NODES = 4;

  private record Subject(SubjectKind kind, String name) {}

  private final DeploymentModel model;
  private final Map<Subject, Set<Badge>> linksBySubject = new HashMap<>();
  private final Map<String, TrafficSummary.PatternRow> trafficByPattern = new HashMap<>();

  FindingLinks(DeploymentModel model) {
    this.model = model;
    KeyspaceSummary keyspace = model.keyspace();
    if (keyspace != null && keyspace.keys() > 0) {
      keyspace
          .largestKeys()
          .forEach(row ->
              addRowLinks(SubjectKind.KEY, row.key(), row.slot(), "Its size", "largest-keys"));
      keyspace
          .hashTags()
          .forEach(row -> addRowLinks(SubjectKind.TAG, row.tag(), row.slot(), "Its keys", "tags"));
      keyspace
          .patterns()
          .forEach(
              row -> addRowLinks(SubjectKind.PATTERN, row.pattern(), null, "Its keys", "patterns"));
      addNodeLinks("Its keys", "keys");
    }
    TrafficSummary traffic = model.traffic();
    if (traffic != null) {
      traffic
          .topKeys()
          .forEach(row ->
              addRowLinks(SubjectKind.KEY, row.key(), row.slot(), "Its traffic", "hot-keys"));
      traffic
          .topTags()
          .forEach(row ->
              addRowLinks(SubjectKind.TAG, row.tag(), row.slot(), "Its traffic", "hot-tags"));
      for (TrafficSummary.PatternRow row : traffic.topPatterns()) {
        addRowLinks(SubjectKind.PATTERN, row.pattern(), null, "Its traffic", "hot-patterns");
        trafficByPattern.put(row.pattern(), row);
      }
      addNodeLinks("Its traffic", "traffic");
    }
  }

  /** Returns the fragment that scrolls to the element {@code id} and sets one filter. */
  static String createHref(String id, String filter, String value) {
    return "#" + id + "?" + filter + "=" + URLEncoder.encode(value, UTF_8);
  }

  List<Badge> buildLinks(Finding finding) {
    return finding.subjectKind() == SubjectKind.CLIENT && !model.snapshot().isCapture()
        ? List.of(createLink("Output buffers", "#buffers"))
        : List.copyOf(
            linksBySubject.getOrDefault(
                new Subject(finding.subjectKind(), finding.subject()), Set.of()));
  }

  /** Describes how a pattern's traffic spreads over the shards; empty for any other subject. */
  Optional<String> describeSpread(Finding finding) {
    TrafficSummary.PatternRow row = trafficByPattern.get(finding.subject());
    if (finding.subjectKind() != SubjectKind.PATTERN
        || row == null
        || row.nodes().size() < 2
        || row.opsPerSecond() <= 0) {
      return Optional.empty();
    }
    int omittedCount = row.nodes().size() - MAX_LISTED_NODES;
    return Optional.of(
        row.nodes().stream()
            .limit(MAX_LISTED_NODES)
            .map(node ->
                UnitFormat.formatNonzeroPercent(node.opsPerSecond() / row.opsPerSecond())
                    + " on "
                    + node.node())
            .collect(
                Collectors.joining(
                    ", ",
                    "has its traffic ",
                    omittedCount > 0
                        ? ", and the rest on " + UnitFormat.formatCount(omittedCount, "other node")
                        : "")));
  }

  /** A redacted name does not hash to its slot, so {@code slot} comes from the row. */
  private void addRowLinks(
      SubjectKind kind, String name, @Nullable Integer slot, String text, String tableId) {
    var subject = new Subject(kind, name);
    if (slot != null && model.snapshot().isCluster()) {
      addLink(subject, "Slot " + slot, createHref("slots", "slot", slot.toString()));
    }
    String cellText = DisplayFormat.formatName(kind == SubjectKind.TAG ? "{" + name + "}" : name);
    addLink(subject, text, createHref(tableId, "match", cellText));
  }

  private void addNodeLinks(String text, String sectionId) {
    for (ShardModel shard : model.getShards()) {
      String href = createHref(sectionId, "node", shard.getAddress());
      shard
          .getNodes()
          .forEach(node -> addLink(new Subject(SubjectKind.NODE, node.getAddress()), text, href));
    }
  }

  private void addLink(Subject subject, String text, String href) {
    linksBySubject.computeIfAbsent(subject, _ -> new LinkedHashSet<>()).add(createLink(text, href));
  }

  private static Badge createLink(String text, String href) {
    return new Badge(text, StatusStyle.PLAIN, href);
  }
}
