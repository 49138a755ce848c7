package dev.switchback.routing;

import org.jspecify.annotations.Nullable;

/**
 * How a channel stands once verdict, ejection, maintenance and overrides are combined. The
 * gateway's own Lua works it out.
 *
 * @param share what it is due, from 0 to 1: the mean over the routes that take payments
 * @param measuredShare its part of the requests that reached a channel lately; 0 with no traffic
 * @param sinceMs when the state last changed, whatever changed it
 * @param alive every verdict allows the channel
 * @param serving it can get traffic, though a standby has no share while a better tier serves
 * @param lastResort it is out, and serves only the routes that have no channel in rotation
 * @param weight after overrides, failure rate and ramp
 */
public record ChannelStatus(
    String name,
    ChannelState state,
    double share,
    double measuredShare,
    String reason,
    @Nullable Cause cause,
    @Nullable Long sinceMs,
    boolean alive,
    boolean serving,
    boolean lastResort,
    int priority,
    double weight,
    int configuredWeight,
    @Nullable Overridden forceOff,
    @Nullable Overridden weightOverride,
    @Nullable ChannelDetail health,
    @Nullable Traffic traffic) {

  /** Who overrode the channel, why, and until when. */
  public record Overridden(
      String by,
      String reason,
      long atMs,
      @Nullable Long untilMs,
      @Nullable Integer weight,
      @Nullable Cause cause) {}

  public boolean inRotation() {
    return alive && serving;
  }

  public boolean failsAProbe() {
    return health != null && health.probes().stream().anyMatch(layer -> !layer.passing());
  }

  ChannelStatus with(@Nullable ChannelDetail newHealth, @Nullable Traffic newTraffic) {
    return new ChannelStatus(
        name,
        state,
        share,
        measuredShare,
        reason,
        cause,
        sinceMs,
        alive,
        serving,
        lastResort,
        priority,
        weight,
        configuredWeight,
        forceOff,
        weightOverride,
        newHealth,
        newTraffic);
  }
}
