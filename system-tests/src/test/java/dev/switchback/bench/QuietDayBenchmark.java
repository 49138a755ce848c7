package dev.switchback.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.harness.Program;
import dev.switchback.json.Json;
import dev.switchback.system.harness.Checkout;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Whether the live rules leave healthy channels alone. */
public final class QuietDayBenchmark implements Benchmark {
  private static final Duration PATIENCE = Duration.ofMinutes(15);

  @Override
  public void run(Report report, Effort effort) throws Exception {
    String hours = effort.pick("0.25", "24");
    report.section(
        "A day without faults",
        ("The gateway's own rules in a seeded simulation of %s hours: random arrivals, 2%% failures,"
                + " latency of median 300 ms and p99 2 s, and a burst of declines every minute.")
            .formatted(hours));
    Map<Integer, Program> days = new LinkedHashMap<>();
    for (int rate : List.of(1, 30, 300)) {
      List<String> command =
          List.of("luajit", Scripts.path("quiet_day.lua").toString(), "" + rate, hours);
      days.put(rate, Program.start(Checkout.root().resolve("gateway-lua"), command));
    }
    for (Map.Entry<Integer, Program> entry : days.entrySet()) {
      try (Program day = entry.getValue()) {
        day.handle().onExit().get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        assertThat(day.awaitExit()).as(day.output()).isZero();
        print(report, entry.getKey(), Json.tree(day.output()));
      }
    }
  }

  private static void print(Report report, int rate, JsonNode day) {
    int ejections = day.path("ejections").asInt();
    double offPoints = day.path("off_points").asDouble();
    report.figure(
        "Ejections at %d/s".formatted(rate),
        "%d in %,d requests (%,d brief pauses)"
            .formatted(ejections, day.path("requests").asLong(), day.path("pauses").asLong()),
        Target.atMost(0, "").judge(ejections));
    report.figure(
        "Largest error of a share at %d/s".formatted(rate),
        "%.2f points".formatted(offPoints),
        Target.atMost(3, "points").judge(offPoints));
  }
}
