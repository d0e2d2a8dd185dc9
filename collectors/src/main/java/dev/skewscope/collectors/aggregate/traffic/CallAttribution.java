package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.model.pattern.ShapeAggregation;
import dev.skewscope.model.redis.CommandId;
import dev.skewscope.model.redis.KeyId;
import dev.skewscope.model.snapshot.CallStats;
import dev.skewscope.model.snapshot.ClientShare;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Estimates from the sampled calls which clients and operations use each key, tag and shape. */
final class CallAttribution {
  /** With fewer samples of a key or channel, its most recent clients are the better estimate. */
  private static final int MIN_SAMPLES = 4;

  private static final int MAX_TARGETS_PER_OPERATION = 4;
  private static final double MIN_TARGET_SHARE = 0.02;

  /** A sampled call or key access, which represents {@code weight} of them. */
  private record Sample(int clientId, double weight) {}

  private final List<OperationCounts.Counters> operations;
  private final ClientCounts clients;
  private final ShapeAggregation shapes;
  private final Map<Long, String> shapesByKeyHash = new HashMap<>();
  private final Map<Long, List<Sample>> byKey = new HashMap<>();
  private final Map<Long, List<Sample>> byTag = new HashMap<>();
  private final Map<Long, List<Sample>> byChannel = new HashMap<>();
  private final Map<String, List<Sample>> byShape = new HashMap<>();

  CallAttribution(
      List<OperationCounts.Counters> operations, ClientCounts clients, ShapeAggregation shapes) {
    this.operations = operations;
    this.clients = clients;
    this.shapes = shapes;
    for (OperationCounts.Counters operation : operations) {
      // A script only declares its keys. The accesses are those of its commands.
      if (operation.command.role() != CommandId.Role.SCRIPT) {
        operation
            .sample
            .getCalls()
            .forEach(call -> addCall(call, operation.sample.getCallWeight()));
      }
    }
  }

  /** {@code recentIds} is from {@link ClientCounts#appendRecentId}. */
  List<ClientShare> getKeyClients(long keyHash, long recentIds) {
    return selectShares(byKey.getOrDefault(keyHash, List.of()), recentIds);
  }

  List<ClientShare> getChannelClients(long channelHash, long recentIds) {
    return selectShares(byChannel.getOrDefault(channelHash, List.of()), recentIds);
  }

  List<ClientShare> getTagClients(long tagHash) {
    return buildShares(byTag.getOrDefault(tagHash, List.of()));
  }

  List<ClientShare> getShapeClients(String shape) {
    return buildShares(byShape.getOrDefault(shape, List.of()));
  }

  /** Names only the keys and tags that {@code keys} and {@code tags} disclose. */
  List<CallStats.Operation> buildOperations(TrafficStats.Keys keys, TrafficStats.Tags tags) {
    Map<Long, NamedKey> keysByHash = new HashMap<>();
    for (TrafficStats.Key row : keys.keys()) {
      keysByHash.put(new KeyId(row.key().database(), row.key().name()).computeHash(), row.key());
    }
    Map<Long, TrafficStats.Tag> tagsByHash = new HashMap<>();
    tags.tags().forEach(tag -> tagsByHash.put(new KeyId(0, tag.tag()).computeHash(), tag));
    return operations.stream()
        .map(operation -> buildOperation(operation, keysByHash, tagsByHash))
        .sorted(Comparator.comparingLong(CallStats.Operation::count).reversed())
        .toList();
  }

  private CallStats.Operation buildOperation(
      OperationCounts.Counters operation,
      Map<Long, NamedKey> keysByHash,
      Map<Long, TrafficStats.Tag> tagsByHash) {
    List<CallReservoir.Call> calls = operation.sample.getCalls();
    List<CallReservoir.Call> keyCalls =
        calls.stream().anyMatch(call -> call.keyCount > 0)
            ? calls
            : operation.innerSample.getCalls();
    boolean isScript = operation.command.role() == CommandId.Role.SCRIPT;
    return new CallStats.Operation(
        operation.command.name(),
        isScript ? null : operation.operand,
        isScript ? operation.operand : null,
        operation.count,
        operation.countFromScripts,
        operation.innerCommands,
        operation.requestBytes,
        findTopTargets(keyCalls, key -> keysByHash.get(key.hash), CallStats.KeyShare::new),
        findTopTargets(
            keyCalls,
            key -> tagsByHash.get(key.tagHash),
            (tag, share) -> new CallStats.TagShare(tag.tag(), tag.slot(), share)),
        findTopTargets(keyCalls, this::getShape, CallStats.ShapeShare::new),
        buildShares(calls.stream().map(call -> new Sample(call.clientId, 1)).toList()));
  }

  private static <T, R> List<R> findTopTargets(
      List<CallReservoir.Call> calls,
      Function<CallReservoir.SampledKey, @Nullable T> targetOfKey,
      BiFunction<T, Double, R> rowFactory) {
    double total = calls.stream().mapToDouble(call -> call.keyCount * call.keyWeight).sum();
    Map<T, Double> shares = new LinkedHashMap<>();
    for (CallReservoir.Call call : calls) {
      for (int index = 0; index < call.keyCount; index++) {
        T target = targetOfKey.apply(call.keys.get(index));
        if (target != null) {
          shares.merge(target, call.keyWeight / total, Double::sum);
        }
      }
    }
    return shares.entrySet().stream()
        .filter(entry -> entry.getValue() >= MIN_TARGET_SHARE)
        .sorted(Map.Entry.<T, Double>comparingByValue().reversed())
        .limit(MAX_TARGETS_PER_OPERATION)
        .map(entry -> rowFactory.apply(entry.getKey(), Math.round(entry.getValue() * 1e4) / 1e4))
        .toList();
  }

  private void addCall(CallReservoir.Call call, double callWeight) {
    if (call.operandHash != 0) {
      addSample(byChannel, call.operandHash, new Sample(call.clientId, callWeight));
    }
    var access = new Sample(call.clientId, callWeight * call.keyWeight);
    for (int index = 0; index < call.keyCount; index++) {
      CallReservoir.SampledKey key = call.keys.get(index);
      addSample(byKey, key.hash, access);
      addSample(byTag, key.tagHash, access);
      addSample(byShape, getShape(key), access);
    }
  }

  private static <K> void addSample(Map<K, List<Sample>> samples, K subject, Sample sample) {
    samples.computeIfAbsent(subject, _ -> new ArrayList<>()).add(sample);
  }

  private String getShape(CallReservoir.SampledKey key) {
    return shapesByKeyHash.computeIfAbsent(key.hash, _ -> shapes.getShape(key.copyPrefix()));
  }

  private List<ClientShare> selectShares(List<Sample> samples, long recentIds) {
    return samples.size() < MIN_SAMPLES && recentIds != 0
        ? clients.buildRecentShares(recentIds)
        : buildShares(samples);
  }

  private List<ClientShare> buildShares(List<Sample> samples) {
    Map<Integer, Double> weights = new HashMap<>();
    samples.forEach(sample -> weights.merge(sample.clientId(), sample.weight(), Double::sum));
    return clients.buildShares(weights);
  }
}
