package dev.skewscope.analyzer.rules.remediation;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.findings.Remediation;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Builds a remediation. Its commands target one shard, change no data and do not block. A command
 * that could not work is omitted: for a capture, which has no address, or with a redacted name.
 */
public final class RemediationBuilder {
  /** A rule does not know the snapshot's path; see {@link Remediation#withSnapshotPaths}. */
  private static final String DEFAULT_SNAPSHOT_PATH = "snapshot.json.gz";

  private final Snapshot snapshot;
  private final NodeCommandLines commandLines;
  private final Set<String> advice = new LinkedHashSet<>();
  private final Set<String> commands = new LinkedHashSet<>();
  private final Map<String, String> namesByCommand = new HashMap<>();
  private final Map<String, String> planMetricsByCommand = new HashMap<>();

  public RemediationBuilder(Snapshot snapshot, String address) {
    this.snapshot = snapshot;
    commandLines = new NodeCommandLines(snapshot, address);
  }

  public RemediationBuilder addAdvice(String sentences) {
    advice.add(sentences);
    return this;
  }

  /** Adds a redis-cli command that contains no key name. */
  public RemediationBuilder addCommand(String... tokens) {
    commandLines.formatRedisCli(0, List.of(), List.of(tokens)).ifPresent(commands::add);
    return this;
  }

  /** Like {@link #addCommand}, for another node of the shard. */
  RemediationBuilder addNodeCommand(String address, String... tokens) {
    new NodeCommandLines(snapshot, address)
        .formatRedisCli(0, List.of(), List.of(tokens))
        .ifPresent(commands::add);
    return this;
  }

  public RemediationBuilder addKeyCommand(
      int database, String key, String command, String... arguments) {
    List<String> tokens = new ArrayList<>(List.of(command.split(" ")));
    tokens.add(key);
    tokens.addAll(List.of(arguments));
    return addNamedCommand(
        key,
        commandLines.formatRedisCli(
            database, snapshot.isCluster() ? List.of("-c") : List.of(), tokens));
  }

  /** Adds the {@code skewscope keys} command that lists the node's keys of {@code pattern}. */
  public RemediationBuilder addPatternListing(String pattern) {
    // As a separate argument, such a pattern would be read as an option or an argument file.
    boolean needsEqualsSign = pattern.startsWith("-") || pattern.startsWith("@");
    return addNamedCommand(
        pattern,
        commandLines.formatKeyListing(
            needsEqualsSign ? List.of("--match=" + pattern) : List.of("--match", pattern)));
  }

  /** Adds the {@code skewscope keys} command for {@code tag}, or for its slot if it has no name. */
  public RemediationBuilder addTagListing(@Nullable String tag, int slot) {
    List<String> filters = new ArrayList<>();
    if (snapshot.isCluster()) {
      filters.addAll(List.of("--slot", Integer.toString(slot)));
    }
    if (tag == null || isRedacted()) {
      commandLines
          .formatKeyListing(filters)
          .filter(_ -> !filters.isEmpty())
          .ifPresent(commands::add);
      return this;
    }
    ShardingScheme scheme = snapshot.layout().scheme();
    String braces = scheme == null || scheme.hashTag() == null ? "{}" : scheme.hashTag();
    String bracedTag = braces.charAt(0) + tag + braces.substring(1);
    filters.addAll(List.of("--match", "*" + bracedTag.replaceAll("[*?]", "\\\\$0") + "*"));
    return addNamedCommand(tag, commandLines.formatKeyListing(filters));
  }

  /**
   * Adds CLIENT KILL. All clients of a unix socket share one address, and a redacted address is a
   * hash, so for those it adds CLIENT LIST.
   */
  public RemediationBuilder addClientKill(String client) {
    return !isRedacted() && NodeCommandLines.HOST_AND_PORT_PATTERN.matcher(client).matches()
        ? addCommand("CLIENT", "KILL", "ADDR", client)
        : addCommand("CLIENT", "LIST");
  }

  /** Adds the read-only {@code redis-cli --cluster check}. */
  public RemediationBuilder addClusterCheck() {
    commands.add(commandLines.formatClusterCheck());
    return this;
  }

  /**
   * Adds {@code moveAdvice}, and {@code skewscope plan} for one of {@code
   * RebalanceOptions.METRICS}. Where the service forbids slot moves, it adds what is possible
   * instead. Requires a cluster.
   */
  public RemediationBuilder addSlotMove(String moveAdvice, ShardMetric balanceMetric) {
    if (!canMoveSlots()) {
      return addAdvice(
          "This service does not let clients migrate slots: rebalance or add shards through its own API, or use larger nodes.");
    }
    String command =
        Remediation.formatPlanCommand(List.of(DEFAULT_SNAPSHOT_PATH), balanceMetric.getLabel());
    commands.add(command);
    planMetricsByCommand.put(command, balanceMetric.getLabel());
    return addAdvice(moveAdvice);
  }

  boolean canMoveSlots() {
    return snapshot.isCluster() && !snapshot.forbidsSlotMoves();
  }

  /** False for a capture, which may come from one shard of many. */
  public boolean hasOneShard() {
    return !snapshot.isCapture() && snapshot.getPrimaries().size() == 1;
  }

  public Remediation build() {
    return new Remediation(
        String.join(" ", advice),
        List.copyOf(commands),
        Map.copyOf(namesByCommand),
        Map.copyOf(planMetricsByCommand));
  }

  private RemediationBuilder addNamedCommand(String name, Optional<String> command) {
    command
        .filter(_ -> !isRedacted())
        .ifPresent(line -> {
          commands.add(line);
          namesByCommand.put(line, name);
        });
    return this;
  }

  private boolean isRedacted() {
    return snapshot.provenance().redactionId() != null;
  }
}
