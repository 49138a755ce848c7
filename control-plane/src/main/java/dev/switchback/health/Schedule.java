package dev.switchback.health;

import dev.switchback.health.probe.ProbeType;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The pace of one channel's probes and recovery, from the settings and each probe's timeout. */
record Schedule(HealthConfig config, Map<ProbeType, Duration> timeouts) {
  private static final int TRADE_RETRIES_PER_INTERVAL = 6;
  private static final int MAX_DOUBLINGS = 20;

  /** Shallowest first. */
  List<ProbeType> probes() {
    return Arrays.stream(ProbeType.values()).filter(timeouts::containsKey).toList();
  }

  List<ProbeType> stages() {
    return probes().stream().filter(type -> passesNeeded(type) > 0).toList();
  }

  int passesNeeded(ProbeType stage) {
    return switch (stage) {
      case TCP -> config.recovery().tcp();
      case HTTP -> config.recovery().http();
      case TRADE -> config.recovery().trade();
    };
  }

  Duration interval(ProbeType type) {
    return type == ProbeType.TRADE ? config.tradeInterval() : config.probeInterval();
  }

  Duration fastInterval(ProbeType type) {
    return type == ProbeType.TRADE
        ? config.tradeInterval().dividedBy(TRADE_RETRIES_PER_INTERVAL)
        : config.fastInterval();
  }

  Duration stageInterval(ProbeType stage) {
    return stage == ProbeType.TRADE ? fastInterval(stage) : interval(stage);
  }

  /** Twice what the slowest passing probes would take. */
  Duration deadline(ProbeType stage) {
    return stageInterval(stage)
        .plus(Objects.requireNonNull(timeouts.get(stage)))
        .multipliedBy(2L * passesNeeded(stage));
  }

  /** Nothing after the first strike, relapse_wait after the second, and doubling from there. */
  Duration waitAfter(int strikes) {
    if (strikes < 2) {
      return Duration.ZERO;
    }
    Duration wait = config.relapseWait().multipliedBy(1L << Math.min(strikes - 2, MAX_DOUBLINGS));
    return wait.compareTo(config.maxRelapseWait()) < 0 ? wait : config.maxRelapseWait();
  }
}
