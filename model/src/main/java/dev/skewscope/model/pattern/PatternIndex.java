package dev.skewscope.model.pattern;

import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Maps each shape of a snapshot to its pattern, identically for keyspace and traffic. */
public final class PatternIndex {
  private final Map<String, String> byShape;

  private PatternIndex(Map<String, String> byShape) {
    this.byShape = byShape;
  }

  /**
   * Generalizes the snapshot's shapes. {@code userPatterns} take precedence over inferred patterns.
   */
  public static PatternIndex infer(Snapshot snapshot, List<String> userPatterns) {
    // Hashed words cannot be classified, so shapes are generalized before a snapshot is redacted.
    if (snapshot.provenance().redactionId() != null) {
      return new PatternIndex(Map.of());
    }
    Map<String, Long> keys = new HashMap<>();
    Map<String, Long> accessedKeys = new HashMap<>();
    for (NodeSnapshot node : snapshot.nodes()) {
      if (node.keyspace() != null) {
        node.keyspace().shapes().forEach(row -> keys.merge(row.shape(), row.keys(), Long::sum));
      }
      if (node.traffic() != null) {
        node.traffic()
            .shapes()
            .forEach(row -> accessedKeys.merge(row.shape(), row.distinctKeys(), Long::sum));
      }
    }
    accessedKeys.forEach((shape, count) -> keys.merge(shape, count, Math::max));
    return infer(keys, snapshot.provenance().pinnedPatterns(), userPatterns);
  }

  /**
   * {@code collectionPatterns} are the custom patterns used during collection, which are shapes
   * too.
   */
  static PatternIndex infer(
      Map<String, Long> keys, List<String> collectionPatterns, List<String> userPatterns) {
    Map<String, String> skeletons = new TreeMap<>();
    keys.keySet().forEach(shape -> skeletons.put(shape, ShapeCodec.decode(shape)));
    collectionPatterns.forEach(skeletons::remove);
    // No collector writes a longer one, and generalizing recurses once for each word.
    skeletons.values().removeIf(skeleton -> skeleton.length() > 2 * KeyLexer.MAX_SKELETON_LENGTH);
    restoreMaskedWords(skeletons);
    Map<String, Long> weights = new HashMap<>();
    skeletons.forEach((shape, skeleton) -> weights.merge(skeleton, keys.get(shape), Long::sum));
    Map<String, String> generalizedShapes = PatternGeneralizer.generalize(weights);

    List<String> allUserPatterns = new ArrayList<>(collectionPatterns);
    allUserPatterns.addAll(userPatterns);
    UserPatternMatcher matcher = new UserPatternMatcher(allUserPatterns);
    Map<String, String> byShape = new HashMap<>();
    skeletons.forEach((shape, skeleton) -> {
      String inferredPattern =
          ShapeCodec.encode(generalizedShapes.getOrDefault(skeleton, skeleton));
      byShape.put(
          shape, matcher.findCoveringPattern(ShapeCodec.encode(skeleton)).orElse(inferredPattern));
    });
    return new PatternIndex(byShape);
  }

  public String getPattern(String shape) {
    String pattern = byShape.get(shape);
    return pattern == null ? ShapeCodec.stripChecksum(shape) : pattern;
  }

  private static void restoreMaskedWords(Map<String, String> skeletons) {
    Map<String, List<String>> byChecksum = new HashMap<>();
    skeletons.forEach((shape, skeleton) -> {
      if (ShapeCodec.stripChecksum(shape).equals(shape)) {
        byChecksum
            .computeIfAbsent(ShapeCodec.computeChecksumSuffix(skeleton), _ -> new ArrayList<>())
            .add(skeleton);
      }
    });
    skeletons.replaceAll((shape, skeleton) -> {
      String checksum = shape.substring(ShapeCodec.stripChecksum(shape).length());
      return byChecksum.getOrDefault(checksum, List.of()).stream()
          .filter(unmaskedShape -> WildcardTrie.matches(skeleton, unmaskedShape))
          .findFirst()
          .orElse(skeleton);
    });
  }
}
