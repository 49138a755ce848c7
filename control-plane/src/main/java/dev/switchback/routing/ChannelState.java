package dev.switchback.routing;

/** A channel's state as users see it. */
public enum ChannelState {
  ACTIVE,
  DEGRADED,
  /** Out of rotation, and earning its way back. */
  RECOVERING,
  RAMPING,
  FORCED_OFF,
  MAINTENANCE,
  /** No fresh verdict. The channel serves. */
  UNKNOWN
}
