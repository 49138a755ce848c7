package dev.switchback.incident;

import dev.switchback.routing.ChannelState;
import dev.switchback.routing.ChannelStatus;
import dev.switchback.routing.RoutingEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds where events are missing, by comparing each channel's last one with how the channel stands.
 * Redis may have lost them, and none tells of a channel that left the configuration.
 */
final class Gaps {
  /** An override that expires shows in the status a moment before its event is written. */
  static final Duration PATIENCE = Duration.ofSeconds(2);

  private record Doubt(@Nullable RoutingEvent last, RoutingEvent missing, long sinceMs) {}

  private Map<String, Doubt> doubts = Map.of();

  /**
   * The events to add.
   *
   * @param last by channel, read after the status was
   */
  List<RoutingEvent> find(Map<String, RoutingEvent> last, List<ChannelStatus> now, long nowMs) {
    Map<String, Doubt> standing = new HashMap<>();
    for (RoutingEvent missing : disagreements(last, now, nowMs)) {
      RoutingEvent latest = last.get(missing.channel());
      Doubt earlier = doubts.get(missing.channel());
      boolean isSame = earlier != null && Objects.equals(earlier.last(), latest);
      standing.put(missing.channel(), isSame ? earlier : new Doubt(latest, missing, nowMs));
    }
    doubts = standing;
    return standing.values().stream()
        .filter(doubt -> nowMs - doubt.sinceMs() >= PATIENCE.toMillis())
        .map(Doubt::missing)
        .toList();
  }

  private static List<RoutingEvent> disagreements(
      Map<String, RoutingEvent> last, List<ChannelStatus> now, long nowMs) {
    List<RoutingEvent> missing = new ArrayList<>();
    Map<String, RoutingEvent> unlisted = new HashMap<>(last);
    for (ChannelStatus channel : now) {
      RoutingEvent latest = unlisted.remove(channel.name());
      boolean wasBack = latest == null || Outages.isBack(latest.state());
      if (wasBack != Outages.isBack(channel.state())) {
        missing.add(found(latest, channel, nowMs));
      }
    }
    for (RoutingEvent latest : unlisted.values()) {
      if (!Outages.isBack(latest.state())) {
        String reason = "no longer configured";
        missing.add(
            after(
                latest,
                latest.channel(),
                nowMs,
                ChannelState.UNKNOWN,
                Outages.REMOVED,
                null,
                reason));
      }
    }
    return missing;
  }

  private static RoutingEvent found(
      @Nullable RoutingEvent latest, ChannelStatus channel, long nowMs) {
    // A channel that is back tells the age of its verdict, which an override may have hidden.
    Long sinceMs = Outages.isBack(channel.state()) ? null : channel.sinceMs();
    boolean isNews = sinceMs != null && (latest == null || sinceMs > latest.atMs());
    ChannelStatus.Overridden off = channel.forceOff();
    return after(
        latest,
        channel.name(),
        isNews ? Math.min(Objects.requireNonNull(sinceMs), nowMs) : nowMs,
        channel.state(),
        Outages.FOUND,
        off == null ? null : off.by(),
        channel.reason());
  }

  /** Later than the last event, even if Redis's clock has gone back. */
  private static RoutingEvent after(
      @Nullable RoutingEvent latest,
      String channel,
      long atMs,
      ChannelState state,
      String action,
      @Nullable String by,
      String reason) {
    return new RoutingEvent(
        latest == null ? atMs : Math.max(atMs, latest.atMs() + 1),
        channel,
        latest == null ? ChannelState.UNKNOWN : latest.state(),
        state,
        null,
        null,
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        action,
        by,
        reason,
        null);
  }
}
