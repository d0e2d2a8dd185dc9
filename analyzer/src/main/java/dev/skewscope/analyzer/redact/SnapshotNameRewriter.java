package dev.skewscope.analyzer.redact;

import static java.util.Map.entry;

import dev.skewscope.model.pattern.PatternIndex;
import dev.skewscope.model.sharding.PlacementHashes;
import dev.skewscope.model.snapshot.CallStats;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.ClientShare;
import dev.skewscope.model.snapshot.ConnectionInfo;
import dev.skewscope.model.snapshot.KeyLimitCounts;
import dev.skewscope.model.snapshot.KeySample;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.MonitorCaptureStats;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.snapshot.PacketCaptureStats;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotMetadata;
import dev.skewscope.model.snapshot.TrafficStats;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the snapshot fields that contain names. A test checks the list against every text field
 * of the model.
 */
final class SnapshotNameRewriter {
  enum NameKind {
    KEY,
    TAG,
    SHAPE,
    PATTERN,
    BOUNDARY,
    CHANNEL,
    SCRIPT,
    CLIENT,
    CLIENT_ADDRESS
  }

  static final Map<Class<?>, Map<String, NameKind>> NAME_FIELDS =
      Map.ofEntries(
          entry(SnapshotMetadata.class, Map.of("pinnedPatterns", NameKind.PATTERN)),
          entry(
              NamedKey.class,
              Map.of("name", NameKind.KEY, "tag", NameKind.TAG, "shape", NameKind.SHAPE)),
          entry(KeyspaceStats.Tag.class, Map.of("tag", NameKind.TAG)),
          entry(KeyspaceStats.Shape.class, Map.of("shape", NameKind.SHAPE)),
          entry(KeyspaceStats.MisplacedKeys.class, Map.of("shapes", NameKind.SHAPE)),
          entry(KeyLimitCounts.PatternSettings.class, Map.of("pattern", NameKind.PATTERN)),
          entry(KeyLimitCounts.UnlistedKeys.class, Map.of("shape", NameKind.SHAPE)),
          entry(TrafficStats.Tag.class, Map.of("tag", NameKind.TAG)),
          entry(TrafficStats.Shape.class, Map.of("shape", NameKind.SHAPE)),
          entry(PacketCaptureStats.ShapeReplies.class, Map.of("shape", NameKind.SHAPE)),
          entry(TrafficStats.CrossSlot.class, Map.of("shapes", NameKind.SHAPE)),
          entry(MonitorCaptureStats.Prefix.class, Map.of("prefix", NameKind.PATTERN)),
          entry(MonitorCaptureStats.LongGap.class, Map.of("key", NameKind.KEY)),
          entry(ShardingScheme.Shard.class, Map.of("firstKey", NameKind.BOUNDARY)),
          entry(
              ClientShare.class,
              Map.of(
                  "host",
                  NameKind.CLIENT_ADDRESS,
                  "name",
                  NameKind.CLIENT,
                  "user",
                  NameKind.CLIENT,
                  "library",
                  NameKind.CLIENT)),
          entry(TrafficStats.Client.class, Map.of("client", NameKind.CLIENT_ADDRESS)),
          entry(TrafficStats.BlockingCall.class, Map.of("client", NameKind.CLIENT_ADDRESS)),
          entry(PacketCaptureStats.ClientReplies.class, Map.of("client", NameKind.CLIENT_ADDRESS)),
          entry(CallStats.Operation.class, Map.of("script", NameKind.SCRIPT)),
          entry(CallStats.TagShare.class, Map.of("tag", NameKind.TAG)),
          entry(CallStats.ShapeShare.class, Map.of("shape", NameKind.SHAPE)),
          entry(CallStats.Channel.class, Map.of("channel", NameKind.CHANNEL)),
          entry(ClientBufferStats.Subscription.class, Map.of("channel", NameKind.CHANNEL)),
          entry(
              ClientBufferStats.QueryBuffer.class,
              Map.of("address", NameKind.CLIENT_ADDRESS, "name", NameKind.CLIENT)),
          entry(ConnectionInfo.class, Map.of("user", NameKind.CLIENT)),
          entry(
              ServerInfo.SlowCall.class,
              Map.of("key", NameKind.KEY, "client", NameKind.CLIENT_ADDRESS)),
          entry(
              ClientBufferStats.Buffer.class,
              Map.of(
                  "address",
                  NameKind.CLIENT_ADDRESS,
                  "name",
                  NameKind.CLIENT,
                  "user",
                  NameKind.CLIENT)));

  private final Redactor redactor;
  private final PatternIndex patterns;
  private final Map<Class<?>, RecordComponent[]> components = new HashMap<>();

  private SnapshotNameRewriter(Redactor redactor, PatternIndex patterns) {
    this.patterns = patterns;
    this.redactor = redactor;
  }

  static Snapshot rewrite(Snapshot snapshot, Redactor redactor, PatternIndex patterns) {
    try {
      return (Snapshot) new SnapshotNameRewriter(redactor, patterns).rewriteRecord(snapshot);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("The snapshot's records are all public.", e);
    }
  }

  private Object rewrite(Object value, @Nullable NameKind kind)
      throws ReflectiveOperationException {
    return switch (value) {
      case String text when kind != null -> redactName(text, kind);
      // In combination, its unkeyed hashes could confirm a guessed name.
      case KeySample sample -> PlacementHashes.retainOnlySlots(sample);
      case List<?> list -> {
        List<Object> copy = new ArrayList<>(list.size());
        for (Object item : list) {
          copy.add(rewrite(item, kind));
        }
        yield copy;
      }
      case Record original -> rewriteRecord(original);
      default -> value;
    };
  }

  private String redactName(String text, NameKind kind) {
    return switch (kind) {
      case KEY -> redactor.redactName("key", text);
      case TAG -> redactor.redactName("tag", text);
      case CHANNEL -> redactor.redactName("channel", text);
      case SCRIPT -> redactor.redactName("script", text);
      case SHAPE -> redactor.redactPattern(patterns.getPattern(text));
      case PATTERN -> redactor.redactPattern(text);
      case BOUNDARY -> text.isEmpty() ? text : redactor.redactName("key", text);
      case CLIENT_ADDRESS -> redactor.redactClientAddress(text);
      case CLIENT ->
          text.isEmpty() || text.equals("default") ? text : redactor.redactName("name", text);
    };
  }

  private Record rewriteRecord(Record original) throws ReflectiveOperationException {
    RecordComponent[] fields =
        components.computeIfAbsent(original.getClass(), Class::getRecordComponents);
    Map<String, NameKind> kindByField = NAME_FIELDS.getOrDefault(original.getClass(), Map.of());
    Object[] values = new Object[fields.length];
    boolean isChanged = false;
    for (int index = 0; index < fields.length; index++) {
      Object value = fields[index].getAccessor().invoke(original);
      if (value != null) {
        values[index] = rewrite(value, kindByField.get(fields[index].getName()));
        isChanged |= !values[index].equals(value);
      }
    }
    if (!isChanged) {
      return original;
    }
    Class<?>[] types = Arrays.stream(fields).map(RecordComponent::getType).toArray(Class<?>[]::new);
    return original.getClass().getConstructor(types).newInstance(values);
  }
}
