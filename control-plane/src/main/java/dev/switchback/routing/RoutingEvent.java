package dev.switchback.routing;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One line of a channel's history.
 *
 * @param from with {@code to}, present when traffic moved: its largest part. {@code none} stands
 *     for no channel
 * @param fromChannels every channel that traffic left, the largest part first
 * @param toChannels every channel that it went to, likewise
 * @param emptiedRoutes left with no channel in rotation, or without a last resort that they used
 * @param lastResortRoutes those of them that go on with a last resort
 * @param action with {@code by}, present when an operator or a gateway acted
 */
public record RoutingEvent(
    long atMs,
    String channel,
    ChannelState was,
    ChannelState state,
    @Nullable String from,
    @Nullable String to,
    List<String> fromChannels,
    List<String> toChannels,
    List<String> emptiedRoutes,
    List<String> lastResortRoutes,
    @Nullable String action,
    @Nullable String by,
    String reason,
    @Nullable Cause cause) {

  /** Redis leaves out empty lists, and keeps earlier releases' events, which have none. */
  public RoutingEvent {
    fromChannels = Objects.requireNonNullElse(fromChannels, alone(from));
    toChannels = Objects.requireNonNullElse(toChannels, alone(to));
    emptiedRoutes = Objects.requireNonNullElse(emptiedRoutes, List.of());
    lastResortRoutes = Objects.requireNonNullElse(lastResortRoutes, List.of());
  }

  private static List<String> alone(@Nullable String channel) {
    return channel == null || channel.equals("none") ? List.of() : List.of(channel);
  }
}
