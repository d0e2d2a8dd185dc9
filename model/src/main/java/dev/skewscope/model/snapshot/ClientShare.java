package dev.skewscope.model.snapshot;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The part of some load that one client caused. A command inside a script belongs to the script's
 * caller. {@code name}, {@code user} and {@code library} are empty where they are unknown.
 *
 * @param host an address without its port, or a socket's path; the busiest of {@code hostCount}
 * @param hostCount above 1 if the row sums hosts that each have a small share
 * @param share from 0 to 1; estimated from a sample where the load has many commands
 */
public record ClientShare(
    String host, String name, String user, String library, int hostCount, double share) {
  private static final int MAX_LISTED = 8;
  private static final double MIN_SEPARATE_HOST_SHARE = 0.05;
  public static final Comparator<ClientShare> LARGEST_FIRST =
      Comparator.comparingDouble(ClientShare::share)
          .reversed()
          .thenComparing(ClientShare::host)
          .thenComparing(ClientShare::name);

  public ClientShare withShare(double newShare) {
    return new ClientShare(host, name, user, library, hostCount, newShare);
  }

  /** The name, user and library, which the hosts of one application have in common. */
  public List<String> buildApplicationKey() {
    return List.of(name, user, library);
  }

  /**
   * Returns the largest of {@code clients}, in descending order. Rows of the same client are
   * summed, and so are an application's hosts with under 5% each.
   */
  public static List<ClientShare> summarize(List<ClientShare> clients) {
    // Rows that already sum several hosts are from different nodes, which the same hosts connect
    // to.
    Map<List<Object>, ClientShare> byClient = new LinkedHashMap<>();
    for (ClientShare client : clients) {
      byClient.merge(
          List.of(client.buildApplicationKey(), client.hostCount > 1 ? true : client.host),
          client,
          (first, second) -> first.add(second, Math.max(first.hostCount, second.hostCount)));
    }
    List<ClientShare> rows = new ArrayList<>();
    Map<List<String>, ClientShare> byApplication = new LinkedHashMap<>();
    for (ClientShare client : byClient.values().stream().sorted(LARGEST_FIRST).toList()) {
      if (client.hostCount == 1 && client.share >= MIN_SEPARATE_HOST_SHARE) {
        rows.add(client);
      } else {
        byApplication.merge(
            client.buildApplicationKey(),
            client,
            (first, second) -> first.add(second, first.hostCount + second.hostCount));
      }
    }
    rows.addAll(byApplication.values());
    return rows.stream()
        .sorted(LARGEST_FIRST)
        .limit(MAX_LISTED)
        .map(row -> row.withShare(Math.round(row.share * 1e4) / 1e4))
        .toList();
  }

  /** The sum of two rows, under this row's host. */
  public ClientShare add(ClientShare other, int totalHostCount) {
    return new ClientShare(host, name, user, library, totalHostCount, share + other.share);
  }
}
