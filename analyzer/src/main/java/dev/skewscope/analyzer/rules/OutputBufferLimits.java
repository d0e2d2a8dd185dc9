package dev.skewscope.analyzer.rules;

import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the setting {@code client-output-buffer-limit}. */
public final class OutputBufferLimits {
  private OutputBufferLimits() {}

  /**
   * The hard and soft limit of a client class, 0 for none; empty if CONFIG GET did not return them.
   */
  public static List<Long> parseLimits(NodeSnapshot node, ClientBufferStats.Kind kind) {
    String clientClassRegex =
        switch (kind) {
          case NORMAL, MONITOR -> "normal";
          case SUBSCRIBER -> "pubsub";
          case REPLICA -> "(?:slave|replica)";
        };
    ServerInfo server = node.server();
    Matcher matcher =
        Pattern.compile(clientClassRegex + " (\\d{1,18}) (\\d{1,18})")
            .matcher(
                server == null
                    ? ""
                    : server.settings().getOrDefault("client-output-buffer-limit", ""));
    return matcher.find()
        ? List.of(Long.valueOf(matcher.group(1)), Long.valueOf(matcher.group(2)))
        : List.of();
  }
}
