package dev.switchback.routing;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the probes last saw of a channel. It is there for people, and decides nothing. */
public record ChannelDetail(
    double failRate,
    double latencyAvgMs,
    long lastCheckMs,
    List<Layer> probes,
    List<Stage> recovery) {

  public record Layer(
      String type,
      boolean passing,
      double failRate,
      double latencyMs,
      long checkedAtMs,
      @Nullable String error) {}

  public record Stage(String type, int passed, int needed) {}
}
