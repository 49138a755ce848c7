package dev.switchback.health;

import dev.switchback.config.Durations;
import dev.switchback.health.probe.ProbeStatus;
import dev.switchback.health.probe.ProbeType;
import dev.switchback.routing.ChannelDetail;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/** A channel's health and the evidence for it, put into words and figures for people. */
record Assessment(HealthMachine machine, Health health, Evidence evidence) {

  /** It goes into the routing table, so it holds nothing that changes from probe to probe. */
  String reason(Instant now) {
    return switch (health.state()) {
      case DEGRADED -> health.cause() + waitBeforeRecovery();
      case RECOVERING -> "recovering from: " + health.cause();
      case RAMPING ->
          "recovered; at " + Math.round(machine.ramp(health, now) * 100) + "% of its weight";
      default ->
          evidence
              .median()
              .inconclusive()
              .map(probe -> probe.type().title() + " probe: " + probe.latest().meaning())
              .orElseGet(this::reasonWhileServing);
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

  private String waitBeforeRecovery() {
    Duration wait = machine.schedule().waitAfter(health.strikes());
    return wait.isZero() ? "" : "; out for at least " + Durations.format(wait);
  }

  private String reasonWhileServing() {
    if (machine.schedule().probes().isEmpty()) {
      return "no probes are configured";
    }
    if (evidence.median().failRate() > 0) {
      return "some probes failed";
    }
    return evidence.answers() ? "probes pass" : "waiting for probes";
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
