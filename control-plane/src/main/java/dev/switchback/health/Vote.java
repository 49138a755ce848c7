package dev.switchback.health;

import java.util.List;
import java.util.Map;

/** What one daemon sees of every channel. The time only makes each vote differ from the last. */
public record Vote(long atMs, Map<String, Observation> channels) {
  boolean seesEveryChannelFail() {
    List<Observation> probed = probed();
    return !probed.isEmpty() && probed.stream().allMatch(Observation::justFailed);
  }

  boolean reachesAChannel() {
    return probed().stream().anyMatch(Observation::answers);
  }

  private List<Observation> probed() {
    return channels.values().stream().filter(seen -> !seen.readings().isEmpty()).toList();
  }
}
