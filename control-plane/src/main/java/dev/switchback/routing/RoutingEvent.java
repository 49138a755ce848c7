package dev.switchback.routing;

import org.jspecify.annotations.Nullable;

/**
 * One line of a channel's history.
 *
 * @param from with {@code to}, present when traffic moved; {@code none} stands for no channel
 * @param action with {@code by}, present when an operator or a gateway acted
 */
public record RoutingEvent(
    long atMs,
    String channel,
    ChannelState was,
    ChannelState state,
    @Nullable String from,
    @Nullable String to,
    @Nullable String action,
    @Nullable String by,
    String reason) {}
