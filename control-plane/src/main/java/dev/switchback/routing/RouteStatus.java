package dev.switchback.routing;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a route that chooses a channel stands.
 *
 * @param mode {@code enforce} or {@code observe}
 * @param serving its channels that are in rotation
 * @param lastResort the channels that it uses although they are out, while none is in rotation
 * @param shares the part of its traffic that each channel is due, from 0 to 1
 * @param failing on some gateway, its newest real payments have all failed
 * @param suspended channels that some gateway keeps off this route, because they fail only here
 * @param declining channels that have approved almost nothing for a minute, while a peer approves
 * @param approval absent without {@code prefer: approval}
 */
public record RouteStatus(
    String name,
    String mode,
    List<String> channels,
    List<String> serving,
    List<String> lastResort,
    Map<String, Double> shares,
    boolean failing,
    List<String> suspended,
    List<String> declining,
    @Nullable Approval approval) {

  public RouteStatus {
    suspended = suspended == null ? List.of() : suspended;
    declining = declining == null ? List.of() : declining;
    Map<String, Double> ofEveryChannel = new LinkedHashMap<>();
    for (String channel : channels) {
      ofEveryChannel.put(channel, shares.getOrDefault(channel, 0.0));
    }
    shares = ofEveryChannel;
  }

  /** Whether the service still chooses its channels, so that the rest is only what would be. */
  public boolean observes() {
    return mode.equals("observe");
  }

  RouteStatus with(GatewayAlarms alarms) {
    return new RouteStatus(
        name,
        mode,
        channels,
        serving,
        lastResort,
        shares,
        alarms.isFailing(name),
        channels.stream().filter(channel -> alarms.isSuspended(name, channel)).toList(),
        declining,
        approval);
  }
}
