package dev.switchback.health;

import dev.switchback.health.probe.ProbeResult;
import dev.switchback.health.probe.ProbeStatus;
import dev.switchback.health.probe.ProbeType;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One daemon's watch over one channel: which probes are due, and what they have found. */
final class Watch {
  private static final int SLOWDOWN_WHEN_RATE_LIMITED = 4;

  private static final class Layer {
    final Window window = new Window();
    @Nullable Instant lastStart;
    boolean running;
    boolean hurried;
  }

  private final Map<ProbeType, Layer> layers = new EnumMap<>(ProbeType.class);
  private Schedule schedule;
  private long attempt;
  private @Nullable ProbeType stage;
  private int passes;

  Watch(Schedule schedule) {
    this.schedule = schedule;
  }

  /** Probes that remain keep their results. */
  void reschedule(Schedule schedule) {
    this.schedule = schedule;
    layers.keySet().retainAll(schedule.probes());
  }

  Schedule schedule() {
    return schedule;
  }

  /** Falls in with the leader's decision. */
  void follow(Health health) {
    if (health.attempt() == attempt && health.stage() == stage) {
      return;
    }
    if (health.attempt() != attempt) {
      layers.values().forEach(layer -> layer.window.clear());
    }
    attempt = health.attempt();
    stage = health.stage();
    passes = 0;
  }

  /** A payment failed, so the cheap probes run early. */
  void hurry() {
    layers.forEach((type, layer) -> layer.hurried = type != ProbeType.TRADE);
  }

  /** The probes to start now. Each is left alone until it has {@link #finished}. */
  List<ProbeType> takeDue(Instant now) {
    List<ProbeType> due = new ArrayList<>();
    for (ProbeType type : schedule.probes()) {
      Layer layer = layers.computeIfAbsent(type, added -> new Layer());
      if (!layer.running && isDue(type, layer, now)) {
        layer.running = true;
        layer.hurried = false;
        layer.lastStart = now;
        due.add(type);
      }
      if (!layer.window.hasResult() || layer.window.lastWas(ProbeStatus.DOWN)) {
        break;
      }
    }
    return due;
  }

  void finished(ProbeType type, ProbeResult result) {
    Layer layer = layers.get(type);
    if (layer == null) {
      return;
    }
    layer.running = false;
    layer.window.add(result, schedule.config());
    if (result.outcome() == ProbeStatus.DOWN) {
      passes = 0;
    } else if (result.outcome() == ProbeStatus.PASSED && type == stage) {
      passes++;
    }
  }

  ProbeReport report(Instant now) {
    List<Reading> readings = new ArrayList<>();
    layers.forEach(
        (type, layer) ->
            layer.window.reading(type, now, schedule.config()).ifPresent(readings::add));
    return new ProbeReport(
        attempt, stage, passes, readings.size() == schedule.probes().size(), readings);
  }

  private boolean isDue(ProbeType type, Layer layer, Instant now) {
    return layer.lastStart == null
        || Duration.between(layer.lastStart, now).abs().compareTo(pause(type, layer, now)) >= 0;
  }

  private Duration pause(ProbeType type, Layer layer, Instant now) {
    Window window = layer.window;
    if (window.lastWas(ProbeStatus.RATE_LIMITED)) {
      return schedule.interval(type).multipliedBy(SLOWDOWN_WHEN_RATE_LIMITED);
    }
    // Once the window has its verdict, haste would only add to the provider's trouble.
    if (window.lastWas(ProbeStatus.DOWN)) {
      return window.isFailing(now, schedule.config())
          ? schedule.interval(type)
          : schedule.fastInterval(type);
    }
    if (type == stage) {
      return schedule.stageInterval(type);
    }
    // Busy channels always have some failing payments, so this pace can last all day.
    Duration hurried = schedule.fastInterval(type).multipliedBy(2);
    return layer.hurried && hurried.compareTo(schedule.interval(type)) < 0
        ? hurried
        : schedule.interval(type);
  }
}
