package dev.skewscope.analyzer.rules.remediation;

import dev.skewscope.model.snapshot.ConnectionInfo;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.ShellQuoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Formats shell commands that reach the node at {@code address} as the audit did. */
record NodeCommandLines(Snapshot snapshot, String address) {
  static final Pattern HOST_AND_PORT_PATTERN = Pattern.compile("\\[?([^/]+?)]?:(\\d+)");

  /** Empty if the node has no address: it is a capture, or an RDB file that names no server. */
  Optional<String> formatRedisCli(int database, List<String> options, List<String> tokens) {
    Matcher tcp = HOST_AND_PORT_PATTERN.matcher(getReachableAddress());
    if (snapshot.isCapture() || (snapshot.isFromRdbFiles() && !tcp.matches())) {
      return Optional.empty();
    }
    List<String> line = new ArrayList<>(List.of("redis-cli"));
    line.addAll(
        tcp.matches()
            ? List.of("-h", tcp.group(1), "-p", tcp.group(2))
            : List.of("-s", getReachableAddress()));
    line.addAll(getLoginOptions());
    if (database != 0) {
      line.addAll(List.of("-n", Integer.toString(database)));
    }
    line.addAll(options);
    // No shell can pass a NUL, and a terminal would mangle other bytes: redis-cli decodes them.
    boolean noEscapes = tokens.stream().noneMatch(token -> token.contains("\\"));
    if (!noEscapes) {
      line.add("--quoted-input");
    }
    tokens.forEach(
        token -> line.add(noEscapes || token.matches("[\\w-]+") ? token : quoteArgument(token)));
    return Optional.of(joinQuoted(line));
  }

  /** {@code redis-cli --cluster} takes an IPv6 address without brackets. */
  String formatClusterCheck() {
    List<String> line = new ArrayList<>(List.of("redis-cli"));
    line.addAll(getLoginOptions());
    line.addAll(List.of("--cluster", "check", getReachableAddress().replaceAll("[\\[\\]]", "")));
    return joinQuoted(line);
  }

  /** Lists the node's keys that pass {@code filters}. Empty for a capture. */
  Optional<String> formatKeyListing(List<String> filters) {
    if (snapshot.isCapture()) {
      return Optional.empty();
    }
    ConnectionInfo connection = getConnection();
    // A seed's host name is the one that a certificate has, and one seed finds the whole cluster.
    boolean usesTargets =
        (snapshot.isCluster() || snapshot.isFromRdbFiles()) && !connection.targets().isEmpty();
    List<String> line = new ArrayList<>(List.of("skewscope", "keys"));
    line.addAll(usesTargets ? connection.targets() : List.of(getReachableAddress()));
    line.addAll(getLoginOptions());
    if (usesTargets) {
      line.addAll(connection.targetOptions());
    }
    if ((usesTargets || snapshot.isCluster())
        && snapshot.getPrimaries().size() > 1
        && !filters.contains("--slot")) {
      line.addAll(List.of("--node", address));
    }
    line.addAll(filters);
    return Optional.of(joinQuoted(line));
  }

  /** A redacted snapshot has only a hash of the user. */
  private List<String> getLoginOptions() {
    ConnectionInfo connection = getConnection();
    List<String> options = new ArrayList<>(connection.options());
    if (connection.user() != null && snapshot.provenance().redactionId() == null) {
      options.addAll(List.of("--user", connection.user()));
    }
    return options;
  }

  private String getReachableAddress() {
    return getConnection().reachableAddresses().getOrDefault(address, address);
  }

  private ConnectionInfo getConnection() {
    return Objects.requireNonNullElse(snapshot.provenance().connection(), ConnectionInfo.NONE);
  }

  private static String joinQuoted(List<String> words) {
    return words.stream().map(ShellQuoting::quote).collect(Collectors.joining(" "));
  }

  /** Between double quotes, redis-cli reads the same escapes that {@code KeyEscaping} writes. */
  private static String quoteArgument(String keyText) {
    return '"' + keyText.replace("\"", "\\\"") + '"';
  }
}
