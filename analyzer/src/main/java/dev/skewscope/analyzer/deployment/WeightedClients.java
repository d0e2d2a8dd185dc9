package dev.skewscope.analyzer.deployment;

import dev.skewscope.model.snapshot.ClientShare;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The clients of one part of a load; {@code clients} is null if they were not collected. */
public record WeightedClients(double weight, @Nullable List<ClientShare> clients) {
  /** Converts the weight from a sampled count to a rate. A capture of one instant has no rate. */
  public WeightedClients scale(SampleRateScaler scaler) {
    double rate = scaler.toRate(weight);
    return rate > 0 ? new WeightedClients(rate, clients) : this;
  }

  /** Each client's share of the sum of {@code parts}. */
  public static List<ClientShare> combine(List<WeightedClients> parts) {
    double total = parts.stream().mapToDouble(WeightedClients::weight).sum();
    return ClientShare.summarize(
        parts.stream()
            .filter(part -> part.weight > 0)
            .flatMap(part ->
                Stream.ofNullable(part.clients)
                    .flatMap(List::stream)
                    .map(client -> client.withShare(client.share() * part.weight / total)))
            .toList());
  }
}
