package dev.switchback.health;

import dev.switchback.config.Durations;
import dev.switchback.health.probe.ProbeStatus;
import dev.switchback.health.probe.ProbeType;
import dev.switchback.routing.Cause;
import dev.switchback.routing.ChannelDetail;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A channel's health and the evidence for it, put into words and figures for people. */
record Assessment(HealthMachine machine, Health health, Evidence evidence) {

  record Why(String reason, @Nullable Cause cause) {}

  /** It goes into the routing table, so it holds nothing that changes from probe to probe. */
  Why why(Instant now) {
    return switch (health.state()) {
      case DEGRADED -> whyDegraded();
      case RECOVERING -> new Why("recovering from: " + health.cause(), health.fault());
      case RAMPING -> whyRamping(Math.round(machine.ramp(health, now) * 100));
      default ->
          evidence.median().inconclusive().map(Assessment::whyUnknown).orElseGet(this::whyServing);
    };
  }

  ChannelDetail detail() {
    List<Reading> readings = evidence.median().readings();
    // The HTTP probe is the one that is most like a payment's request.
    double latencyMs =
        readings.stream()
            .min(Comparator.comparing(reading -> reading.type() != ProbeType.HTTP))
            .map(Reading::latencyMs)
            .orElse(0.0);
    return new ChannelDetail(
        rounded(evidence.median().failRate()),
        rounded(latencyMs),
        readings.stream().mapToLong(Reading::checkedAtMs).max().orElse(0),
        readings.stream().map(Assessment::layer).toList(),
        progress());
  }

  private Why whyDegraded() {
    Duration wait = machine.schedule().waitAfter(health.strikes());
    Cause fault = health.fault();
    return wait.isZero()
        ? new Why(health.cause(), fault)
        : new Why(
            health.cause() + "; out for at least " + Durations.format(wait),
            fault == null ? null : fault.outForAtLeast(wait.toMillis()));
  }

  private static Why whyRamping(long percent) {
    return new Why("recovered; at " + percent + "% of its weight", Cause.ramping(percent));
  }

  private static Why whyUnknown(Reading probe) {
    return new Why(
        probe.type().title() + " probe: " + probe.latest().meaning(),
        Cause.inconclusive(probe.type().label(), probe.latest().label()));
  }

  private Why whyServing() {
    if (machine.schedule().probes().isEmpty()) {
      return new Why("no probes are configured", Cause.of(Cause.Kind.NO_PROBES));
    }
    if (evidence.median().failRate() > 0) {
      return new Why("some probes failed", Cause.of(Cause.Kind.SOME_PROBES_FAILED));
    }
    return evidence.answers()
        ? new Why("probes pass", Cause.of(Cause.Kind.PROBES_PASS))
        : new Why("waiting for probes", Cause.of(Cause.Kind.WAITING_FOR_PROBES));
  }

  private List<ChannelDetail.Stage> progress() {
    ProbeType current = health.stage();
    if (current == null) {
      return List.of();
    }
    return machine.schedule().stages().stream().map(stage -> progress(stage, current)).toList();
  }

  private ChannelDetail.Stage progress(ProbeType stage, ProbeType current) {
    int needed = machine.schedule().passesNeeded(stage);
    int passed = stage.compareTo(current) < 0 ? needed : 0;
    return new ChannelDetail.Stage(
        stage.label(), stage == current ? Math.min(evidence.passes(), needed) : passed, needed);
  }

  private static ChannelDetail.Layer layer(Reading reading) {
    boolean passing = reading.latest() == ProbeStatus.PASSED;
    return new ChannelDetail.Layer(
        reading.type().label(),
        passing,
        rounded(reading.failRate()),
        rounded(reading.latencyMs()),
        reading.checkedAtMs(),
        passing ? null : reading.detail());
  }

  private static double rounded(double value) {
    return Math.round(value * 1000) / 1000.0;
  }
}
