package dev.switchback.routing;

import dev.switchback.routing.config.ChannelConfig;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What an operator asks of one channel. The factories refuse bad input with an {@link
 * IllegalArgumentException} whose message is meant for the operator.
 *
 * @param force go ahead even when a route would be left with no channel
 */
public record Intervention(
    String action,
    String channel,
    String by,
    String reason,
    Cause cause,
    @Nullable Integer weight,
    @Nullable Long forMs,
    boolean force) {
  private static final int LONGEST_REASON = 500;

  public static Intervention degrade(
      String channel, String by, @Nullable String reason, @Nullable Duration span, boolean force) {
    if (reason == null || reason.isBlank()) {
      throw new IllegalArgumentException("a reason is required: the next person on call reads it");
    }
    String why = checked(reason);
    return new Intervention(
        "degrade",
        channel,
        by,
        why,
        Cause.of(Cause.Kind.FORCED_OFF, why),
        null,
        millis(span),
        force);
  }

  public static Intervention restore(
      String channel, String by, @Nullable String reason, boolean now) {
    String why = explained(now ? "restored without recovery" : "restored", reason);
    Cause cause = Cause.of(now ? Cause.Kind.RESTORED_NOW : Cause.Kind.RESTORED, given(reason));
    return new Intervention(
        now ? "restore_now" : "restore", channel, by, why, cause, null, null, false);
  }

  /** With no weight, the configured one applies again. */
  public static Intervention weight(
      String channel,
      String by,
      @Nullable String reason,
      @Nullable Integer weight,
      @Nullable Duration span,
      boolean force) {
    if (weight == null) {
      String why = explained("weight reset", reason);
      Cause cause = Cause.of(Cause.Kind.WEIGHT_RESET, given(reason));
      return new Intervention("reset_weight", channel, by, why, cause, null, null, force);
    }
    if (weight < 0 || weight > ChannelConfig.MAX_WEIGHT) {
      throw new IllegalArgumentException(
          "a weight is from 0 to " + ChannelConfig.MAX_WEIGHT + ", not " + weight);
    }
    String why = explained("weight set to " + weight, reason);
    Cause cause = Cause.weightSet(weight, given(reason));
    return new Intervention("weight", channel, by, why, cause, weight, millis(span), force);
  }

  private static String explained(String what, @Nullable String reason) {
    String words = given(reason);
    return words == null ? what : what + ": " + words;
  }

  private static @Nullable String given(@Nullable String reason) {
    return reason == null || reason.isBlank() ? null : checked(reason);
  }

  private static String checked(String reason) {
    if (reason.codePointCount(0, reason.length()) > LONGEST_REASON) {
      throw new IllegalArgumentException("a reason has at most " + LONGEST_REASON + " characters");
    }
    return reason.strip();
  }

  private static @Nullable Long millis(@Nullable Duration span) {
    return span == null ? null : span.toMillis();
  }
}
