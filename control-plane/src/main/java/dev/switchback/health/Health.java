package dev.switchback.health;

import dev.switchback.health.probe.ProbeType;
import dev.switchback.routing.ChannelState;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * All that is remembered of a channel. It travels in the routing table, as JSON, so whichever
 * daemon leads next carries on from it.
 *
 * @param stepSince when the current wait, stage, ramp or spell of full service began
 * @param stage the probe that is being counted, while recovering
 * @param attempt grows whenever the windows are to start afresh
 * @param strikes sets the wait before recovery; grows with each relapse
 * @param liveOnly whether only live traffic, and no probe, speaks against the channel
 * @param cause why it was last degraded
 */
record Health(
    ChannelState state,
    Instant since,
    Instant stepSince,
    @Nullable ProbeType stage,
    long attempt,
    int strikes,
    boolean liveOnly,
    String cause) {

  static Health unknown(Instant now) {
    return new Health(ChannelState.UNKNOWN, now, now, null, 0, 0, false, "");
  }

  Health degraded(String cause, boolean liveOnly, int strikes, Instant now) {
    return new Health(ChannelState.DEGRADED, now, now, null, attempt, strikes, liveOnly, cause);
  }

  /** Probes now fail too. The wait that has begun goes on. */
  Health confirmedByProbes(String cause) {
    return new Health(state, since, stepSince, stage, attempt, strikes, false, cause);
  }

  Health nextAttempt() {
    return new Health(state, since, stepSince, stage, attempt + 1, strikes, liveOnly, cause);
  }

  Health recovering(ProbeType stage, Instant now) {
    Instant began = state == ChannelState.RECOVERING ? since : now;
    return new Health(
        ChannelState.RECOVERING, began, now, stage, attempt, strikes, liveOnly, cause);
  }

  Health serving(ChannelState state, Instant now) {
    return new Health(state, now, now, null, attempt, strikes, false, cause);
  }

  /** Between ACTIVE and UNKNOWN, which does not interrupt a spell of full service. */
  Health relabelled(ChannelState label, Instant now) {
    return label == state
        ? this
        : new Health(label, now, stepSince, null, attempt, strikes, false, cause);
  }

  Health restored(Instant now) {
    return new Health(ChannelState.ACTIVE, now, now, null, attempt + 1, 0, false, "");
  }
}
