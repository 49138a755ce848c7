package dev.switchback.health;

import dev.switchback.health.probe.ProbeType;
import dev.switchback.routing.Cause;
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
 * @param fault the same for programs; earlier releases stored none
 */
record Health(
    ChannelState state,
    Instant since,
    Instant stepSince,
    @Nullable ProbeType stage,
    long attempt,
    int strikes,
    boolean liveOnly,
    String cause,
    @Nullable Cause fault) {

  static Health unknown(Instant now) {
    return new Health(ChannelState.UNKNOWN, now, now, null, 0, 0, false, "", null);
  }

  Health degraded(String cause, Cause fault, boolean liveOnly, int strikes, Instant now) {
    return new Health(
        ChannelState.DEGRADED, now, now, null, attempt, strikes, liveOnly, cause, fault);
  }

  /** Probes now fail too. The wait that has begun goes on. */
  Health confirmedByProbes(String cause, Cause fault) {
    return new Health(state, since, stepSince, stage, attempt, strikes, false, cause, fault);
  }

  Health nextAttempt() {
    return new Health(state, since, stepSince, stage, attempt + 1, strikes, liveOnly, cause, fault);
  }

  Health recovering(ProbeType stage, Instant now) {
    Instant began = state == ChannelState.RECOVERING ? since : now;
    return new Health(
        ChannelState.RECOVERING, began, now, stage, attempt, strikes, liveOnly, cause, fault);
  }

  Health serving(ChannelState state, Instant now) {
    return new Health(state, now, now, null, attempt, strikes, false, cause, fault);
  }

  /** Between ACTIVE and UNKNOWN, which does not interrupt a spell of full service. */
  Health relabelled(ChannelState label, Instant now) {
    return label == state
        ? this
        : new Health(label, now, stepSince, null, attempt, strikes, false, cause, fault);
  }

  Health restored(Instant now) {
    return new Health(ChannelState.ACTIVE, now, now, null, attempt + 1, 0, false, "", null);
  }
}
