package dev.switchback.routing;

import org.jspecify.annotations.Nullable;

/**
 * The leader's row of the routing table for one channel. Any change makes a new table version.
 *
 * @param factor what the weight is multiplied by, from 0 to 1
 * @param liveOnly only live traffic keeps the channel out, so it serves when no other can
 * @param ejectionId the last ejection that this verdict takes into account
 * @param restoreId the last {@code restore --now} that this verdict takes into account
 * @param memory what the next leader needs to carry on; gateways keep it and do not read it
 */
public record Verdict(
    ChannelState state,
    double factor,
    String reason,
    long sinceMs,
    boolean liveOnly,
    @Nullable String ejectionId,
    @Nullable String restoreId,
    @Nullable String memory,
    @Nullable Cause cause) {}
