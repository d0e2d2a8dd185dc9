package dev.skewscope.analyzer.rules.remediation;

import dev.skewscope.model.pattern.Glob;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.text.TextResources;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One block of {@code libraries.txt}, which describes the components. */
record LibraryLayout(
    String library,
    Pattern names,
    List<String> types,
    @Nullable String sibling,
    boolean requiresTag,
    @Nullable String memoryAdvice,
    @Nullable String trafficAdvice) {
  static final String CHANNEL_TYPE = "channel";

  private static final List<LibraryLayout> ALL = loadLayouts();

  /** The layouts that match {@code subject} on {@code node}, the most specific first. */
  static Stream<LibraryLayout> findLayouts(NodeSnapshot node, KeyGroup.Member subject) {
    return ALL.stream().filter(layout -> layout.matches(node, subject));
  }

  Optional<String> findAdvice(boolean forTraffic) {
    return Optional.ofNullable(forTraffic ? trafficAdvice : memoryAdvice);
  }

  private boolean matches(NodeSnapshot node, KeyGroup.Member subject) {
    Matcher name = names.matcher(subject.name());
    if (!name.matches()
        || !(types.isEmpty() || subject.type() == null || types.contains(subject.type()))) {
      return false;
    } else if (sibling == null) {
      return true;
    }
    Glob siblingName = Glob.of(sibling.replace("$1", name.group(1)));
    KeyspaceStats scan = node.keyspace();
    return scan != null
        && scan.largestKeys().keys().stream()
            .anyMatch(key ->
                siblingName.matches(key.key().name())
                    && 2 * key.detail().countElements() >= subject.keyCount());
  }

  private static List<LibraryLayout> loadLayouts() {
    return Stream.of(TextResources.readText(LibraryLayout.class, "libraries.txt").split("\n\n"))
        .filter(block -> !block.startsWith("#"))
        .map(LibraryLayout::parseBlock)
        .toList();
  }

  private static LibraryLayout parseBlock(String block) {
    Map<String, String> fields =
        block
            .lines()
            .map(line -> line.split(": ", 2))
            .collect(Collectors.toMap(field -> field[0], field -> field[1]));
    String types = fields.get("types");
    return new LibraryLayout(
        Objects.requireNonNull(fields.get("library")),
        Pattern.compile(Objects.requireNonNull(fields.get("names"))),
        types == null ? List.of() : List.of(types.split(" ")),
        fields.get("sibling"),
        "required".equals(fields.get("tag")),
        fields.get("memory"),
        fields.get("traffic"));
  }
}
