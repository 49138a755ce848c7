package dev.switchback.incident;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.switchback.tally.Sum;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A channel's time out of rotation or failing on a route, and what became of the payments.
 * docs/incidents.md says how each figure is counted.
 *
 * @param from when the failures began that took the channel out, or else {@code outAt}
 * @param outAt when it left the rotation, or else when it was seen to fail on a route
 * @param to when it was fully back; null while it lasts
 * @param lengthMs until {@code to}, or until now
 * @param reason as it was recorded
 * @param reasonCause the same for programs, if its event had that
 * @param by the operator or gateway that acted
 * @param periodOnly it reaches more than a day past the period, and only the period is counted
 * @param failed attempts that the fault left unpaid or UNKNOWN
 * @param rerouted attempts that went to another channel instead
 * @param saved those of the rerouted that were paid
 * @param recovered those of the failed whose order was paid after all
 * @param lost orders with a failed attempt that are not paid, and no longer being paid
 * @param unknown orders with a failed attempt that are not paid, and still may be
 * @param repeatsStopped repeated requests that the guard kept from being charged again
 * @param turnedAway payments refused because no channel could take them
 * @param unguardedFailed writes that failed or were turned away, and have no row in the journal
 * @param unguardedRerouted writes with no row that went to another channel instead
 * @param amounts one for each currency
 * @param turnedAwayAmounts of those whose amount is known
 */
public record Incident(
    String channel,
    Instant from,
    Instant outAt,
    @JsonInclude(JsonInclude.Include.ALWAYS) @Nullable Instant to,
    long lengthMs,
    Cause cause,
    String reason,
    dev.switchback.routing.@Nullable Cause reasonCause,
    @Nullable String by,
    Ending ending,
    boolean periodOnly,
    long failed,
    long rerouted,
    long saved,
    long recovered,
    long lost,
    long unknown,
    long repeatsStopped,
    long turnedAway,
    long unguardedFailed,
    long unguardedRerouted,
    List<Amounts> amounts,
    List<Sum.Amount> turnedAwayAmounts) {

  /** What took the channel out, or was wrong while it stayed in. */
  public enum Cause {
    PROBES,
    LIVE_TRAFFIC,
    /** Every payment of a route failed, and the channel went on serving it. */
    ROUTE_FAILING,
    /** It failed on one route only, and was kept off that. */
    SUSPENDED,
    OPERATOR,
    MAINTENANCE,
    /** The event that began it was lost. */
    UNRECORDED;

    @JsonValue
    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public enum Ending {
    ONGOING,
    BACK,
    /** The channel was taken out of the configuration. */
    REMOVED,
    /** The event that ended it was lost, and {@code to} is when the channel was found back. */
    UNRECORDED;

    @JsonValue
    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * The money behind the counts of the same names, in minor units. An order is in {@code failed}
   * once, so that is the sum of {@code recovered}, {@code lost} and {@code unknown}.
   *
   * @param currency absent for payments that named none
   */
  public record Amounts(
      @Nullable String currency,
      long failed,
      long rerouted,
      long saved,
      long recovered,
      long lost,
      long unknown) {}
}
