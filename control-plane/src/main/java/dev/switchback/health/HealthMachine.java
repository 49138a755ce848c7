package dev.switchback.health;

import static dev.switchback.routing.ChannelState.ACTIVE;
import static dev.switchback.routing.ChannelState.DEGRADED;
import static dev.switchback.routing.ChannelState.RAMPING;
import static dev.switchback.routing.ChannelState.UNKNOWN;

import dev.switchback.health.probe.ProbeType;
import dev.switchback.routing.Cause;
import dev.switchback.routing.ChannelState;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;

/**
 * A channel's transitions, as pure functions of its health, the evidence and the time.
 *
 * <pre>
 * any other        -> DEGRADED         a probe's window reaches fail_rate, or a gateway ejects it
 * DEGRADED         -> RECOVERING       the wait is over and every probe gets through
 * RECOVERING       -> its next stage   enough passes in a row
 * RECOVERING       -> DEGRADED         the stage's deadline
 * RECOVERING       -> RAMPING          the last stage is done
 * RAMPING          -> ACTIVE           the ramp is over
 * ACTIVE          <-> UNKNOWN          the probes give no verdict, or give one again
 * </pre>
 */
record HealthMachine(Schedule schedule) {
  private static final int RAMP_STEPS = 10;

  Health next(Health health, Evidence evidence, Instant now) {
    Optional<Reading> failure = evidence.median().failing();
    if (health.state() != DEGRADED && failure.isPresent()) {
      return health.degraded(
          describe(failure.get()), fault(failure.get()), false, strikes(health, now) + 1, now);
    }
    return switch (health.state()) {
      case DEGRADED -> whileDegraded(health, evidence, failure, now);
      case RECOVERING -> whileRecovering(health, evidence, now);
      case RAMPING ->
          hasLasted(health, schedule.config().ramp(), now)
              ? health.serving(label(ACTIVE, evidence), now)
              : health;
      default -> health.relabelled(label(health.state(), evidence), now);
    };
  }

  /** The probes may well be passing, so even a first ejection counts as a relapse and waits. */
  Health ejected(Health health, String reason, Instant now) {
    if (health.state() == DEGRADED) {
      return health;
    }
    int strikes = Math.max(strikes(health, now), 1) + 1;
    Cause fault = Cause.of(Cause.Kind.EJECTED, reason);
    return health.degraded("ejected by live traffic: " + reason, fault, true, strikes, now);
  }

  /** What multiplies the configured weight: (1 - failure rate) x ramp. */
  double factor(Health health, Evidence evidence, Instant now) {
    double ramp =
        switch (health.state()) {
          case DEGRADED, RECOVERING -> 0;
          case RAMPING -> ramp(health, now);
          default -> 1;
        };
    // A channel that serves keeps some weight, or rounding could take it out unannounced.
    return ramp == 0
        ? 0
        : Math.max(1, Math.round((1 - evidence.median().failRate()) * ramp * 100)) / 100.0;
  }

  /** In steps of 10%, since each new weight is a new version of the routing table. */
  double ramp(Health health, Instant now) {
    long elapsedMs = Math.max(0, Duration.between(health.stepSince(), now).toMillis());
    long steps = (RAMP_STEPS - 1) * elapsedMs / Math.max(1, schedule.config().ramp().toMillis());
    return Math.min(1, (1.0 + steps) / RAMP_STEPS);
  }

  private Health whileDegraded(
      Health health, Evidence evidence, Optional<Reading> failure, Instant now) {
    if (evidence.answers() && hasLasted(health, schedule.waitAfter(health.strikes()), now)) {
      return advance(health.nextAttempt(), evidence, now);
    }
    return failure
        .filter(failing -> health.liveOnly())
        .map(failing -> health.confirmedByProbes(describe(failing), fault(failing)))
        .orElse(health);
  }

  private Health whileRecovering(Health health, Evidence evidence, Instant now) {
    ProbeType stage = health.stage();
    if (stage == null
        || !schedule.stages().contains(stage)
        || evidence.passes() >= schedule.passesNeeded(stage)) {
      return advance(health, evidence, now);
    }
    if (!hasLasted(health, schedule.deadline(stage), now)) {
      return health;
    }
    // A probe that can give no verdict is like one that is absent. Our own wrong key must not keep
    // a channel out for good.
    if (evidence.answers() && evidence.median().inconclusive().isPresent()) {
      return advance(health, evidence, now);
    }
    String cause = "recovery missed the deadline of its " + stage.title() + " stage";
    Cause fault = Cause.ofProbe(Cause.Kind.RECOVERY_TIMED_OUT, stage.label(), null);
    return health.degraded(cause, fault, false, health.strikes() + 1, now);
  }

  private Health advance(Health health, Evidence evidence, Instant now) {
    for (ProbeType stage : schedule.stages()) {
      if (health.stage() == null || stage.compareTo(health.stage()) > 0) {
        return health.recovering(stage, now);
      }
    }
    return health.serving(
        schedule.config().ramp().isZero() ? label(ACTIVE, evidence) : RAMPING, now);
  }

  /** For a channel in full service. Until the probes have spoken, it keeps the label it has. */
  private ChannelState label(ChannelState current, Evidence evidence) {
    if (schedule.probes().isEmpty() || evidence.median().inconclusive().isPresent()) {
      return UNKNOWN;
    }
    return evidence.answers() ? ACTIVE : current;
  }

  /** Relapses are forgotten after full service for as long as the longest wait. */
  private int strikes(Health health, Instant now) {
    boolean inFullService = health.state() == ACTIVE || health.state() == UNKNOWN;
    return inFullService && hasLasted(health, schedule.config().maxRelapseWait(), now)
        ? 0
        : health.strikes();
  }

  private static boolean hasLasted(Health health, Duration duration, Instant now) {
    return duration.isZero() || !now.isBefore(health.stepSince().plus(duration));
  }

  private static Cause fault(Reading failing) {
    return Cause.ofProbe(Cause.Kind.PROBE_FAILING, failing.type().label(), failing.failure());
  }

  private static String describe(Reading failing) {
    return failing.type().title() + " probe failing: " + Objects.requireNonNull(failing.failure());
  }
}
