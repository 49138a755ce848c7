package dev.switchback.routing;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * What enforcing would have done with the requests that the gateways only observed.
 *
 * @param changed those that would not simply have been forwarded and answered as they were
 */
public record Observed(long requests, long changed, List<Effect> effects) {
  private static final String METRIC = "switchback_observed_total";
  private static final Set<String> UNEVENTFUL = Set.of("routed", "guarded", "followed", "passed");

  /** The requests of one route that would have met the same fate, and their first channels. */
  public record Effect(String route, String effect, long requests, Map<String, Long> channels) {
    public boolean changesTheAnswer() {
      return !UNEVENTFUL.contains(effect);
    }

    private Effect plus(Effect other) {
      Map<String, Long> both = new TreeMap<>(channels);
      other.channels.forEach((channel, count) -> both.merge(channel, count, Long::sum));
      return new Effect(route, effect, requests + other.requests, both);
    }
  }

  public static Observed of(List<GatewayMetric> metrics) {
    Map<List<String>, Effect> merged = new HashMap<>();
    metrics.stream()
        .filter(metric -> metric.name().equals(METRIC))
        .flatMap(metric -> metric.samples().stream())
        .map(Observed::effect)
        .filter(one -> one.requests() > 0)
        .forEach(one -> merged.merge(List.of(one.route(), one.effect()), one, Effect::plus));
    List<Effect> effects =
        merged.values().stream()
            .sorted(
                Comparator.comparing(Effect::route)
                    .thenComparing(Effect::requests, Comparator.reverseOrder())
                    .thenComparing(Effect::effect))
            .toList();
    return new Observed(
        effects.stream().mapToLong(Effect::requests).sum(),
        effects.stream().filter(Effect::changesTheAnswer).mapToLong(Effect::requests).sum(),
        effects);
  }

  private static Effect effect(GatewayMetric.Sample sample) {
    long count = Math.round(sample.value());
    String channel = sample.labels().getOrDefault("channel", "");
    return new Effect(
        sample.labels().getOrDefault("route", ""),
        sample.labels().getOrDefault("effect", ""),
        count,
        channel.isEmpty() ? Map.of() : Map.of(channel, count));
  }
}
