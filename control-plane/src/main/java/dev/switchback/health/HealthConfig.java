package dev.switchback.health;

import dev.switchback.config.Durations;
import dev.switchback.config.Section;
import dev.switchback.config.Values;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** When channels degrade and recover. */
public record HealthConfig(
    Duration probeInterval,
    Duration fastInterval,
    Duration tradeInterval,
    Duration window,
    double failRate,
    int minSamples,
    Recovery recovery,
    Duration ramp,
    Duration relapseWait,
    Duration maxRelapseWait,
    URI callbackUrl) {

  /** How many passes in a row each stage of recovery needs. */
  public record Recovery(int tcp, int http, int trade) {}

  public static HealthConfig read(Section health, URI adminUrl) {
    Duration interval = health.get("probe_interval", Values::duration, Duration.ofSeconds(5));
    Duration window = health.get("window", Values::duration, Duration.ofSeconds(30));
    Duration fast = longer(interval.dividedBy(10), Duration.ofMillis(100));
    Duration wait =
        health.get("relapse_wait", Values::duration, longer(window, Duration.ofSeconds(5)));
    Duration maxWait =
        health.get("max_relapse_wait", Values::duration, longer(wait, Duration.ofMinutes(15)));
    if (maxWait.compareTo(wait) < 0) {
      throw health.error(
          "max_relapse_wait", "must be at least relapse_wait, " + Durations.format(wait));
    }
    Section recovery = health.section("recovery");
    return new HealthConfig(
        interval,
        Collections.min(List.of(interval, health.get("fast_interval", Values::duration, fast))),
        health.get("trade_interval", Values::duration, Duration.ofSeconds(60)),
        window,
        health.get("fail_rate", Values.decimal(0.01, 1), 0.6),
        health.get("min_samples", Values.integer(1, 1000), 5),
        new Recovery(
            recovery.get("tcp", Values.integer(0, 1000), 10),
            recovery.get("http", Values.integer(0, 1000), 5),
            recovery.get("trade", Values.integer(0, 1000), 1)),
        health.get("ramp", Values::durationOrZero, Duration.ofSeconds(60)),
        wait,
        maxWait,
        health.get("callback_url", Values::baseUrl, adminUrl));
  }

  private static Duration longer(Duration one, Duration other) {
    return Collections.max(List.of(one, other));
  }
}
