package dev.skewscope.analyzer.redact;

import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.START;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newEvenCluster;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Snapshot;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class RedactorTest {
  private static final String SECRET = "sixteen or more characters";

  /** Text in a snapshot that is never a key, a tag, a pattern or a client's own name. */
  private static final String NON_NAME_FIELDS =
      """
      CounterDeltas.CommandStat.command MonitorCaptureStats.CommandGaps.command MonitorCaptureStats.LongGap.command
      MonitorCaptureStats.ParseFailure.reason ClientBufferStats.Buffer.lastCommand
      ClusterView.OpenSlot.peer ClusterView.failed ClusterView.slotMapDigest ClusterView.suspected
      CollectionGap.reason KeyDetail.type KeySample.Entry.hashes KeySample.hashNames
      KeyspaceStats.Shape.inspectedTypes NodeIdentity.address NodeIdentity.id NodeIdentity.shard SnapshotMetadata.redactionId
      SnapshotMetadata.toolVersion ShardingScheme.Shard.address ShardingScheme.Shard.name ShardingScheme.distribution ShardingScheme.hash
      ShardingScheme.hashTag ServerInfo.KeySizes.type ServerInfo.SlowCall.command
      ServerInfo.ReplicaLink.address ServerInfo.figures ServerInfo.product ServerInfo.settings ServerInfo.version
      TrafficStats.Command.command TrafficStats.CrossSlot.command
      SnapshotMetadata.deployment TrafficStats.BlockingCall.command KeyLimitCounts.PatternSettings.settings
      ClientBufferStats.QueryBuffer.lastCommand
      PacketCaptureStats.CommandReplies.command
      PacketCaptureStats.ErrorCount.code PacketCaptureStats.ErrorCount.command
      Incident.Trigger.rule Incident.Trigger.node Incident.Timeline.node
      ConnectionInfo.targets ConnectionInfo.options ConnectionInfo.targetOptions ConnectionInfo.reachableAddresses
      CallStats.Operation.command CallStats.Operation.subcommand
      """;

  private static final Snapshot PLAIN =
      newEvenCluster(3)
          .addDefaultData()
          .addDefaultTraffic()
          .configureNode(0, node -> node.addBigKey("acme:cart:9", "hash", 300 * MIB, 300_000))
          .configureNode(0, node -> node.addBlockingCall("HGETALL", "acme:cart:9", 5))
          .configureNode(
              0,
              node ->
                  node.addSlowCall(
                      new ServerInfo.SlowCall(START, 90_000, "DEL", "acme:cart:9", "192.0.2.7:1")))
          .configureNode(
              1,
              node ->
                  node.addTaggedKeys("globex", "order:{*}:*", 90_000, 900)
                      .addMisplacedKeys(900, 90, "acme:*"))
          .configureNode(
              2,
              node ->
                  node.addHotKey("用户:initech", 9000, 0).addHotTag("globex", "order:{*}:*", 9, 9))
          .configureNode(
              2,
              node ->
                  node.addOutputBuffer(
                      new ClientBufferStats.Buffer(
                          "192.0.2.7:2",
                          "acme-worker",
                          "initech",
                          ClientBufferStats.Kind.MONITOR,
                          "monitor",
                          9L,
                          true,
                          50 * MIB,
                          0,
                          50 * MIB,
                          0,
                          List.of())))
          .build();

  @Test
  void everyTextFieldIsRedactedOrKnownToHoldNoName() {
    Set<String> fields = new TreeSet<>();
    collectTextFields(Snapshot.class, "", fields);
    List<String> expected = new ArrayList<>(List.of(NON_NAME_FIELDS.strip().split("\\s+")));
    SnapshotNameRewriter.NAME_FIELDS.forEach((type, names) ->
        names.keySet().forEach(name -> expected.add(formatFieldLabel(type, name))));
    assertThat(fields)
        .as(
            "Add a new text field to SnapshotNameRewriter or, if it never holds a name, to NOT_NAMES")
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  private static void collectTextFields(Type type, String label, Set<String> labels) {
    if (type instanceof ParameterizedType container) {
      for (Type argument : container.getActualTypeArguments()) {
        collectTextFields(argument, label, labels);
      }
    } else if (type instanceof Class<?> recordType && recordType.isRecord()) {
      for (RecordComponent field : recordType.getRecordComponents()) {
        collectTextFields(
            field.getGenericType(), formatFieldLabel(recordType, field.getName()), labels);
      }
    } else if (type == String.class || (type instanceof Class<?> raw && raw.isArray())) {
      labels.add(label);
    }
  }

  private static String formatFieldLabel(Class<?> type, String field) {
    return type.getCanonicalName().substring(type.getPackageName().length() + 1) + "." + field;
  }

  @Test
  void removesNamesFromSnapshotAndFindings() {
    String[] names = {"acme", "globex", "initech", "用户", "session", "order:", "192.0.2.7"};
    assertThat(PLAIN.toString()).contains(names);
    Snapshot redactedSnapshot = new Redactor(SECRET).redact(PLAIN, List.of("acme:*"));
    assertThat(redactedSnapshot.toString()).doesNotContain(names);
    assertThat(PolicyGate.evaluate(redactedSnapshot).findings().toString()).doesNotContain(names);
  }

  @Test
  void redactionChangesOnlyNamesInFindings() {
    Redactor redactor = new Redactor(SECRET);
    AnalysisResult redactedResult = PolicyGate.evaluate(redactor.redact(PLAIN, List.of()));
    assertThat(
            redactedResult.findings().stream()
                .map(AnalysisResult.GatedFinding::finding)
                .map(finding ->
                    List.of(
                        finding.rule(),
                        redactor.unredact(finding.subject()),
                        finding.severity(),
                        finding.metrics())))
        .hasSizeGreaterThan(3)
        .containsExactlyElementsOf(
            PolicyGate.evaluate(PLAIN).findings().stream()
                .map(AnalysisResult.GatedFinding::finding)
                .map(finding ->
                    List.of(
                        finding.rule(), finding.subject(), finding.severity(), finding.metrics()))
                .toList());
  }

  @Test
  void hashesDependOnlyOnSecret() {
    Snapshot redactedSnapshot = new Redactor(SECRET).redact(PLAIN, List.of());
    assertThat(new Redactor(SECRET).redact(PLAIN, List.of())).isEqualTo(redactedSnapshot);
    // printf 'key:acme:cart:9' | openssl dgst -sha256 -hmac 'sixteen or more characters'
    assertThat(redactedSnapshot.toString()).contains("key-cccf72f26876c21e");
    Snapshot other = new Redactor(SECRET + "!").redact(PLAIN, List.of());
    assertThat(other.toString()).doesNotContain("key-cccf72f26876c21e");
    assertThat(other.provenance().redactionId())
        .isNotEqualTo(redactedSnapshot.provenance().redactionId());
  }

  @Test
  void clientHostHasOneHashWithAndWithoutPort() {
    Redactor redactor = new Redactor(SECRET);
    assertThat(redactor.redactClientAddress("192.0.2.7:51"))
        .isEqualTo(redactor.redactClientAddress("192.0.2.7") + ":51");
    assertThat(redactor.redactClientAddress("[2001:db8::7]:51"))
        .isEqualTo(redactor.redactClientAddress("2001:db8::7") + ":51");
  }

  @Test
  void redactedClientGetsNoKillCommand() {
    assertThat(PolicyGate.evaluate(PLAIN).findings().toString()).contains("KILL ADDR");
    assertThat(
            PolicyGate.evaluate(new Redactor(SECRET).redact(PLAIN, List.of()))
                .findings()
                .toString())
        .doesNotContain("KILL ADDR");
  }
}
