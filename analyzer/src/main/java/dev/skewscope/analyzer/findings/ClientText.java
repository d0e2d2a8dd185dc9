package dev.skewscope.analyzer.findings;

import dev.skewscope.model.snapshot.ClientShare;
import dev.skewscope.model.text.UnitFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Formats the clients behind a load, with the hosts of one named application together. */
public final class ClientText {
  private static final int MAX_LISTED = 3;
  private static final double MIN_LISTED_SHARE = 0.05;

  private ClientText() {}

  /** As in {@code recs at 10.0.0.7 (user svc, ioredis) 97%}. Empty if {@code clients} is. */
  public static String formatClients(List<ClientShare> clients) {
    Map<List<Object>, ClientShare> groups = new LinkedHashMap<>();
    for (ClientShare client : clients) {
      groups.merge(
          List.of(client.buildApplicationKey(), client.name().isEmpty() ? client.host() : ""),
          client,
          (first, second) -> first.add(second, first.hostCount() + second.hostCount()));
    }
    List<ClientShare> largestShares =
        groups.values().stream().sorted(ClientShare.LARGEST_FIRST).limit(MAX_LISTED).toList();
    return largestShares.stream()
        .filter(
            client -> client.share() >= MIN_LISTED_SHARE || client.equals(largestShares.getFirst()))
        .map(ClientText::formatClient)
        .collect(Collectors.joining(", "));
  }

  private static String formatClient(ClientShare client) {
    boolean hasOwnUser = !client.user().isEmpty() && !client.user().equals("default");
    String attributes =
        Stream.of(hasOwnUser ? "user " + client.user() : "", client.library())
            .filter(attribute -> !attribute.isEmpty())
            .collect(Collectors.joining(", "));
    return (client.name().isEmpty() ? "" : client.name() + " at ")
        + client.host()
        + (client.hostCount() > 1
            ? " and " + UnitFormat.formatCount(client.hostCount() - 1, "other host")
            : "")
        + (attributes.isEmpty() ? " " : " (" + attributes + ") ")
        + UnitFormat.formatPercent(client.share());
  }
}
