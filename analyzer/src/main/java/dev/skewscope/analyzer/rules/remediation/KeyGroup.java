package dev.skewscope.analyzer.rules.remediation;

import dev.skewscope.model.pattern.PatternIndex;
import dev.skewscope.model.pattern.ShapeCodec;
import dev.skewscope.model.snapshot.CallStats;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeySample;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.snapshot.NodeSnapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys that one piece of advice is about, with what the scan and the traffic show of them.
 *
 * @param members the largest first
 * @param shapes the scanned shapes of the keys; empty for a single key
 * @param operations the sampled operations that used the keys
 */
record KeyGroup(
    NodeSnapshot node,
    List<Member> members,
    List<KeyspaceStats.Shape> shapes,
    List<CallStats.Operation> operations) {
  /** A shape with a smaller part of a tag's bytes does not represent the tag. */
  private static final double MIN_SHAPE_SHARE = 0.1;

  /** A key, shape or channel. {@code type} is null if it is unknown. */
  record Member(String name, @Nullable String type, long keyCount) {}

  static KeyGroup ofKey(NodeSnapshot node, NamedKey key, @Nullable KeyDetail detail) {
    return new KeyGroup(
        node,
        List.of(new Member(key.name(), detail == null ? null : detail.type(), 1)),
        List.of(),
        findOperations(
            node,
            operation ->
                operation.keys().stream().anyMatch(usedShare -> usedShare.key().equals(key))));
  }

  static KeyGroup ofChannel(NodeSnapshot node, String channel) {
    return new KeyGroup(
        node, List.of(new Member(channel, LibraryLayout.CHANNEL_TYPE, 1)), List.of(), List.of());
  }

  static KeyGroup ofScript(NodeSnapshot node, String script) {
    return create(node, List.of(), List.of(), operation -> script.equals(operation.script()));
  }

  static KeyGroup ofPattern(NodeSnapshot node, String pattern, PatternIndex patterns) {
    Predicate<String> isInPattern = shape -> patterns.getPattern(shape).equals(pattern);
    List<KeyspaceStats.Shape> shapes =
        streamScan(node)
            .flatMap(scan -> scan.shapes().stream())
            .filter(shape -> isInPattern.test(shape.shape()))
            .toList();
    List<Member> members = new ArrayList<>(shapes.stream().map(KeyGroup::toMember).toList());
    if (members.isEmpty()) {
      members.add(new Member(pattern, null, 1));
    }
    return new KeyGroup(
        node,
        members,
        shapes,
        findOperations(
            node,
            operation ->
                operation.shapes().stream()
                    .anyMatch(usedShare -> isInPattern.test(usedShare.shape()))));
  }

  static KeyGroup ofTag(NodeSnapshot node, String tag) {
    List<Member> largeKeys =
        streamScan(node)
            .flatMap(scan -> scan.largestKeys().keys().stream())
            .filter(key -> tag.equals(key.key().tag()))
            .map(key -> new Member(key.key().name(), key.detail().type(), 1))
            .toList();
    return create(
        node,
        streamScan(node).flatMap(scan -> findTagShapes(scan, tag)).toList(),
        largeKeys,
        operation -> operation.tags().stream().anyMatch(usedShare -> usedShare.tag().equals(tag)));
  }

  /** The advice of the library that owns the keys, if one is known. */
  Optional<String> findLibraryAdvice(boolean forTraffic) {
    return streamLayouts().flatMap(layout -> layout.findAdvice(forTraffic).stream()).findFirst();
  }

  Stream<LibraryLayout> streamLayouts() {
    return members.stream().flatMap(member -> LibraryLayout.findLayouts(node, member));
  }

  private static KeyGroup create(
      NodeSnapshot node,
      List<KeyspaceStats.Shape> shapes,
      List<Member> keys,
      Predicate<CallStats.Operation> usesKeys) {
    List<CallStats.Operation> operations = findOperations(node, usesKeys);
    List<Member> members = new ArrayList<>(shapes.stream().map(KeyGroup::toMember).toList());
    members.addAll(keys);
    if (members.isEmpty()) {
      // A command such as GET also uses unrelated keys, so only a script's keys identify a library.
      operations.stream()
          .filter(operation -> operation.script() != null)
          .flatMap(operation -> operation.shapes().stream())
          .forEach(usedShare ->
              members.add(new Member(ShapeCodec.stripChecksum(usedShare.shape()), null, 1)));
    }
    return new KeyGroup(node, members, shapes, operations);
  }

  /** The key sample is the only record of which shapes a tag's keys have. */
  private static Stream<KeyspaceStats.Shape> findTagShapes(KeyspaceStats scan, String tag) {
    int tagIndex = scan.tags().tags().stream().map(KeyspaceStats.Tag::tag).toList().indexOf(tag);
    Map<Integer, Double> bytesByShape = new HashMap<>();
    for (KeySample.Entry entry : scan.sample().entries()) {
      if (tagIndex >= 0 && entry.tag() == tagIndex) {
        bytesByShape.merge(entry.shape(), entry.weight() * Math.max(1, entry.bytes()), Double::sum);
      }
    }
    double totalBytes = bytesByShape.values().stream().mapToDouble(Double::doubleValue).sum();
    return bytesByShape.entrySet().stream()
        .filter(entry -> entry.getValue() >= MIN_SHAPE_SHARE * totalBytes)
        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
        .map(entry -> scan.shapes().get(entry.getKey()));
  }

  private static Member toMember(KeyspaceStats.Shape shape) {
    String mainType =
        shape.inspectedTypes().entrySet().stream()
            .max(Map.Entry.comparingByValue())
            .map(Map.Entry::getKey)
            .orElse(null);
    return new Member(ShapeCodec.stripChecksum(shape.shape()), mainType, shape.keys());
  }

  private static List<CallStats.Operation> findOperations(
      NodeSnapshot node, Predicate<CallStats.Operation> usesKeys) {
    return Stream.ofNullable(node.traffic())
        .flatMap(traffic -> Stream.ofNullable(traffic.calls()))
        .flatMap(calls -> calls.operations().stream())
        .filter(usesKeys)
        .toList();
  }

  private static Stream<KeyspaceStats> streamScan(NodeSnapshot node) {
    return Stream.ofNullable(node.keyspace());
  }
}
