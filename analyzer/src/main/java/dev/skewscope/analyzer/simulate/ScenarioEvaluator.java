package dev.skewscope.analyzer.simulate;

import dev.skewscope.analyzer.simulate.SimulationResult.Basis;
import dev.skewscope.model.sharding.Placement;
import dev.skewscope.model.sharding.SampledKeyPlacer;
import dev.skewscope.model.snapshot.KeySample;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Assigns all keys of a deployment to their nodes under one placement. */
final class ScenarioEvaluator {
  private static final int REMOVED_NODE = -1;

  /** A hash tag or a big key, and its target node. */
  record IndivisibleItem(boolean tag, String name, long bytes, int node) {}

  private final SimulationInput input;
  private final Placement target;
  private final @Nullable Placement previous;
  private final boolean startsFromCurrent;
  private final int[] targetIndexByPreviousIndex;
  private final double[] hashShares;
  private final RedistributionEstimator keys;
  private final RedistributionEstimator bytes;
  private final List<IndivisibleItem> indivisibleItems = new ArrayList<>();
  private final Map<List<String>, SampledKeyPlacer> placers = new HashMap<>();
  private Basis basis = Basis.COUNTED;
  private long sequenceNumber;

  private ScenarioEvaluator(
      SimulationInput input,
      Placement target,
      @Nullable Placement previous,
      boolean startsFromCurrent) {
    List<String> nodes = target.getAddresses();
    this.input = input;
    this.target = target;
    this.previous = previous;
    this.startsFromCurrent = startsFromCurrent;
    this.targetIndexByPreviousIndex =
        previous == null
            ? new int[0]
            : previous.getAddresses().stream().mapToInt(nodes::indexOf).toArray();
    this.hashShares = target.computeHashShares();
    this.keys = new RedistributionEstimator(nodes.size());
    this.bytes = new RedistributionEstimator(nodes.size());
    input.sources().forEach(source -> new SourceNodePlacement(source).placeAllKeys());
  }

  /** Keys start on the nodes where they were found. */
  static ScenarioEvaluator fromCurrentPlacement(SimulationInput input, Placement target) {
    return new ScenarioEvaluator(input, target, input.placement(), true);
  }

  /** Keys start on their nodes under {@code previous}, the same scheme on other nodes. */
  static ScenarioEvaluator fromPreviousPlacement(
      SimulationInput input, Placement previous, Placement target) {
    return new ScenarioEvaluator(input, target, previous, false);
  }

  RedistributionEstimator getKeyEstimator() {
    return keys;
  }

  RedistributionEstimator getByteEstimator() {
    return bytes;
  }

  List<IndivisibleItem> getIndivisibleItems() {
    return indivisibleItems;
  }

  Basis getBasis() {
    return basis;
  }

  private int toTargetIndex(int previousNode) {
    return previousNode == Placement.NO_OWNER
        ? REMOVED_NODE
        : targetIndexByPreviousIndex[previousNode];
  }

  /** Places the keys of one current node. */
  private final class SourceNodePlacement {
    private final KeyspaceStats keyspace;
    private final int currentNode;
    private final RedistributionEstimator.SourceAccumulator keyAccumulator;
    private final RedistributionEstimator.SourceAccumulator byteAccumulator;
    private final boolean bySlot = target.followsClusterSlots();
    private final boolean hasSlotTotals = bySlot && input.hasSlotTotals();

    SourceNodePlacement(SimulationInput.SourceNode source) {
      keyspace = source.keyspace();
      currentNode = target.getAddresses().indexOf(source.member().address());
      keyAccumulator = keys.new SourceAccumulator(keyspace.keys());
      byteAccumulator = bytes.new SourceAccumulator(keyspace.bytes());
    }

    void placeAllKeys() {
      placeListedKeysAndTags();
      if (hasSlotTotals) {
        for (KeyspaceStats.Slot slot : keyspace.slots()) {
          placeExact(
              placement -> placement.findNodeByHash(slot.slot()), slot.keys(), slot.bytes(), 0, 0);
        }
      } else {
        placeSample();
      }
      double unmovedFraction = currentNode == REMOVED_NODE ? 0 : hashShares[currentNode];
      keyAccumulator.distributeRemainder(1, 0, hashShares, unmovedFraction);
      byteAccumulator.distributeRemainder(
          keyspace.largestKeys().bytesFloor(), keyspace.bytesError(), hashShares, unmovedFraction);
    }

    private void placeListedKeysAndTags() {
      List<KeyspaceStats.Tag> tags =
          target.followsClusterTags() ? keyspace.tags().tags() : List.of();
      for (KeyspaceStats.Tag tag : tags) {
        ToIntFunction<Placement> node = createNodeFinder("{" + tag.tag() + "}", tag.slot());
        indivisibleItems.add(
            new IndivisibleItem(true, tag.tag(), tag.bytes(), node.applyAsInt(target)));
        if (!hasSlotTotals) {
          placeExact(node, tag.keys(), tag.bytes(), tag.keysError(), tag.bytesError());
        }
      }
      Set<String> placedTags =
          tags.stream().map(KeyspaceStats.Tag::tag).collect(Collectors.toSet());
      for (KeyspaceStats.LargeKey largeKey : keyspace.largestKeys().keys()) {
        NamedKey key = largeKey.key();
        if (!placedTags.contains(key.tag())) {
          ToIntFunction<Placement> node = createNodeFinder(key.name(), key.slot());
          indivisibleItems.add(
              new IndivisibleItem(
                  false, key.name(), largeKey.detail().bytes(), node.applyAsInt(target)));
          if (!hasSlotTotals) {
            placeExact(node, 1, largeKey.detail().bytes(), 0, 0);
          }
        }
      }
    }

    // A redacted name no longer has its original hash, but its slot is stored.
    private ToIntFunction<Placement> createNodeFinder(String name, int slot) {
      if (bySlot) {
        return placement -> placement.findNodeByHash(slot);
      }
      byte[] key = KeyEscaping.unescape(name);
      return placement -> placement.findNodeByKey(key);
    }

    private void placeExact(
        ToIntFunction<Placement> nodeFinder,
        long count,
        long size,
        long countError,
        long sizeError) {
      int node = nodeFinder.applyAsInt(target);
      int startNode =
          startsFromCurrent || previous == null
              ? currentNode
              : toTargetIndex(nodeFinder.applyAsInt(previous));
      keyAccumulator.addExact(node, node != startNode, count, countError);
      byteAccumulator.addExact(node, node != startNode, size, sizeError);
    }

    private void placeSample() {
      SampledKeyPlacer placer =
          placers.computeIfAbsent(
              keyspace.sample().hashNames(),
              names -> new SampledKeyPlacer(input.snapshot().layout(), names, target, previous));
      basis = basis == Basis.COUNTED ? Basis.SAMPLE : basis;
      boolean tagsPlaced = target.followsClusterTags();
      for (KeySample.Entry key : keyspace.sample().entries()) {
        if (key.listed() || (tagsPlaced && key.tag() >= 0)) {
          continue;
        }
        SampledKeyPlacer.SampledKeyPlacement keyPlacement =
            placer.placeKey(key.hashes(), sequenceNumber++);
        basis = keyPlacement.fullyRandom() ? Basis.EVEN_HASH : basis;
        // Random bits must determine both the source and the target node, or they would count as
        // moves.
        boolean startsOnCurrentNode =
            startsFromCurrent
                && (keyPlacement.exact() || keyPlacement.previousNode() == Placement.NO_OWNER);
        boolean moves =
            keyPlacement.node()
                != (startsOnCurrentNode ? currentNode : toTargetIndex(keyPlacement.previousNode()));
        if (keyPlacement.exact()) {
          keyAccumulator.addExact(keyPlacement.node(), moves, 1, 0);
          byteAccumulator.addExact(keyPlacement.node(), moves, key.bytes(), 0);
        }
        double unsampledKeys = Math.max(0, key.weight() - (keyPlacement.exact() ? 1 : 0));
        keyAccumulator.addSampled(keyPlacement.node(), moves, 1, unsampledKeys);
        byteAccumulator.addSampled(keyPlacement.node(), moves, key.bytes(), unsampledKeys);
        if (!keyPlacement.exact() && keyPlacement.randomGroup() != 0) {
          keys.addCorrelatedAmount(keyPlacement.randomGroup(), unsampledKeys);
          bytes.addCorrelatedAmount(keyPlacement.randomGroup(), unsampledKeys * key.bytes());
        }
      }
    }
  }
}
