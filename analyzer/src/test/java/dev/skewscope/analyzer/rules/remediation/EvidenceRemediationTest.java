package dev.skewscope.analyzer.rules.remediation;

import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.model.snapshot.CallStats;
import dev.skewscope.model.snapshot.ConnectionInfo;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvidenceRemediationTest {
  private static final NodeSnapshot NODE =
      newStandalone()
          .configureNode(
              0,
              node ->
                  node.addBigKey("bull:{sms}:wait", "list", 9 * MIB, 90_000)
                      .addBigKey("{shop}:mail:completed", "zset", 9 * MIB, 90_000)
                      .addBigKey("redisson__timeout__set:{prices}", "zset", 9 * MIB, 90_000))
          .build()
          .nodes()
          .getFirst();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          bull:{emails}:*|hash|removeOnComplete
          bull:{sms}:*|hash|concurrency
          bull:{sms}:events|stream|streams.events.maxLen
          {shop}:mail:*|hash|removeOnComplete
          asynq:{default}:t:*|hash|Retention
          queue:default|list|Sidekiq
          dead|zset|dead_max_jobs
          celery-task-meta-*|string|result_expires
          celery|list|worker_concurrency
          unacked|hash|visibility_timeout
          rq:job:*|hash|failure_ttl
          prices|hash|cleanUpKeysAmount
          spring:session:sessions:*|hash|spring.session.timeout
          """)
  void advisesLibrarySpecificSetting(String name, String type, String setting) {
    assertThat(createGroup(name, type).findLibraryAdvice(false).orElseThrow()).contains(setting);
  }

  @ParameterizedTest
  @CsvSource({
    "bulletin:*,hash",
    "pitbull:*,hash",
    "user:*,hash",
    "dead,string",
    "queue:a:*,list",
    "carts,hash"
  })
  void matchesNoLibraryForSimilarNames(String name, String type) {
    assertThat(createGroup(name, type).streamLayouts()).isEmpty();
  }

  @Test
  void recognizesSocketIoChannel() {
    assertThat(KeyGroup.ofChannel(NODE, "socket.io#/#").findLibraryAdvice(true).orElseThrow())
        .contains("createShardedAdapter");
  }

  @Test
  void detectsKeysThatAreUsedTogether() {
    assertThat(TagRemediation.findJointUser(createGroup("bull:{a}:*", "hash"))).isPresent();
    assertThat(TagRemediation.findJointUser(createGroupUsedBy("ZUNIONSTORE")))
        .contains("ZUNIONSTORE");
    assertThat(TagRemediation.findJointUser(createGroupUsedBy("LMOVE"))).contains("LMOVE");
    assertThat(TagRemediation.findJointUser(createGroupUsedBy("GET"))).isEmpty();
  }

  @Test
  void reportsIdleAndWriteOnlyKeysWithoutTtl() {
    assertThat(findRetentionAdvice(100, 90_000L, "GET")).contains("not accessed");
    assertThat(findRetentionAdvice(100, 5L, "HSET")).contains("only writes");
    assertThat(findRetentionAdvice(100, 5L, "HGET"))
        .contains("TTL")
        .doesNotContain("only writes", "not accessed");
    assertThat(findRetentionAdvice(20, 90_000L, "HSET")).isEmpty();
  }

  @Test
  void doesNotAdviseSplittingFewHugeFieldsByField() {
    assertThat(getBigHashAdvice(3)).contains("chunks").doesNotContain("HSCAN");
    assertThat(getBigHashAdvice(300_000)).contains("HSCAN");
  }

  @Test
  void commandsUseAuditConnectionOptions() {
    Snapshot snapshot =
        newStandalone()
            .build()
            .withConnection(
                new ConnectionInfo(
                    List.of("h:1"),
                    List.of("--tls", "--cacert", "my ca.pem"),
                    List.of(),
                    "ops",
                    Map.of("10.0.0.1:6379", "localhost:7001")));
    assertThat(
            new RemediationBuilder(snapshot, "10.0.0.1:6379")
                .addKeyCommand(2, "k", "TYPE")
                .addPatternListing("-a:*")
                .build()
                .commands())
        .containsExactly(
            "redis-cli -h localhost -p 7001 --tls --cacert 'my ca.pem' --user ops -n 2 TYPE k",
            "skewscope keys localhost:7001 --tls --cacert 'my ca.pem' --user ops '--match=-a:*'");
  }

  private static String getBigHashAdvice(long fieldCount) {
    Snapshot snapshot =
        newStandalone()
            .configureNode(0, node -> node.addBigKey("doc", "hash", 30 * MIB, fieldCount))
            .build();
    NodeSnapshot node = snapshot.nodes().getFirst();
    return KeyRemediation.addBigKeyAdvice(
            new RemediationBuilder(snapshot, node.getAddress()),
            node,
            node.keyspace().largestKeys().keys().getFirst())
        .build()
        .advice();
  }

  private static String findRetentionAdvice(int withoutTtl, Long idleSeconds, String command) {
    var shape =
        new KeyspaceStats.Shape(
            "log:*", 9000, 9000, 0, 0, 1, 0, 0, Map.of("hash", 100), withoutTtl, idleSeconds, null);
    return RetentionEvidence.findGroupAdvice(
            new KeyGroup(NODE, List.of(), List.of(shape), List.of(createOperation(command))))
        .orElse("");
  }

  private static KeyGroup createGroup(String name, String type) {
    return new KeyGroup(NODE, List.of(new KeyGroup.Member(name, type, 1000)), List.of(), List.of());
  }

  private static KeyGroup createGroupUsedBy(String command) {
    return new KeyGroup(NODE, List.of(), List.of(), List.of(createOperation(command)));
  }

  private static CallStats.Operation createOperation(String command) {
    return new CallStats.Operation(
        command, null, null, 50, 0, 0, 500, List.of(), List.of(), List.of(), List.of());
  }
}
