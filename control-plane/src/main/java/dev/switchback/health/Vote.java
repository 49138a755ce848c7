package dev.switchback.health;

import java.util.List;
import java.util.Map;

/** What one daemon sees of every channel. The time only makes each vote differ from the last. */
record Vote(long atMs, Map<String, ProbeReport> channels) {
  boolean seesEveryChannelFail() {
    List<ProbeReport> probed = probed();
    return !probed.isEmpty() && probed.stream().allMatch(ProbeReport::justFailed);
  }

  boolean reachesAChannel() {
    return probed().stream().anyMatch(ProbeReport::answers);
  }

  private List<ProbeReport> probed() {
    return channels.values().stream().filter(seen -> !seen.readings().isEmpty()).toList();
  }
}
