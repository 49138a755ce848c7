package dev.switchback.bench;

import dev.switchback.harness.Program;
import dev.switchback.system.harness.Samples;
import dev.switchback.system.harness.Stack;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.DoubleSupplier;

/** Guarded payments at a steady rate for a long time, and whether anything keeps growing. */
public final class SoakBenchmark implements Benchmark {
  private static final int RATE = 1000;
  private static final int CONNECTIONS = 64;
  private static final int SAMPLES = 60;
  private static final String SETTINGS =
      """
      gateway: {backend: "%1$s", access_log: "off"}
      channels:
        wechat: {weight: 50, probes: {http: {url: "%1$s"}}}
        alipay: {weight: 30, probes: {http: {url: "%1$s"}}}
        bank: {weight: 20, probes: {http: {url: "%1$s"}}}
      payments: {order_field: order, amount_field: amount, retention: %2$ds}
      routes: [{match: {path: /payments}, action: pay}]
      outcomes: [{match: {status: 200}, health: success, payment: SUCCEEDED}]
      outbox: {stream: {enabled: true, max_length: 10000}}
      """;

  @Override
  public void run(Report report, Effort effort) throws Exception {
    Duration length = Duration.ofMinutes(effort.pick(1, 30));
    long retentionSeconds = length.toSeconds() / 10;
    report.section(
        "Soak",
        ("%,d guarded payments a second for %d minutes, with probes, SQLite, the event stream and a retention"
                + " of %d s. Each figure is the median of the second third's samples, then of the last third's.")
            .formatted(RATE, length.toMinutes(), retentionSeconds));
    try (Nginx backend = Nginx.answering("{\"ok\":true}");
        Stack stack = Stack.create(SETTINGS.formatted(backend.url(), retentionSeconds));
        Program daemon = DaemonProcess.start(stack)) {
      stack.startGateway();
      Map<String, DoubleSupplier> gauges = gauges(stack, daemon);
      Map<String, Series> middle = new HashMap<>();
      Map<String, Series> last = new HashMap<>();
      Load load =
          Load.start(
              stack.gatewayPort(),
              CONNECTIONS,
              RATE,
              RATE * (int) length.toSeconds(),
              number -> Load.payment("order_" + number, 1999));
      for (int sample = 0; sample < SAMPLES; sample++) {
        load.sleepUntil(length.multipliedBy(sample).dividedBy(SAMPLES));
        Map<String, Series> third = sample < 2 * SAMPLES / 3 ? middle : last;
        if (sample >= SAMPLES / 3) {
          gauges.forEach(
              (name, gauge) ->
                  third.computeIfAbsent(name, unused -> new Series()).add(gauge.getAsDouble()));
        }
      }
      Load.Result paid = load.await();
      report.figure(
          "Payments",
          "%,d, at %,.0f/s".formatted(paid.succeeded(), paid.perSecond()),
          Target.atLeast(0.99 * RATE, "a second").judge(paid.perSecond()));
      report.figure(
          "Payments that failed",
          "" + paid.failed(),
          Target.atMost(0, "").judge((double) paid.failed()));
      for (String name : gauges.keySet()) {
        double before = middle.get(name).median();
        double after = last.get(name).median();
        report.figure(
            name,
            "%.1f, then %.1f".formatted(before, after),
            Target.atMost(1.1, "×").judge(after / before));
      }
    }
  }

  private static Map<String, DoubleSupplier> gauges(Stack stack, Program daemon) {
    Map<String, DoubleSupplier> gauges = new LinkedHashMap<>();
    gauges.put("Gateway memory, MiB", () -> Memory.residentKib(stack.nginx().pid()) / 1024.0);
    gauges.put(
        "Gateway file descriptors",
        () -> stack.workerPids().stream().mapToLong(pid -> entries(pid, "fd")).sum());
    gauges.put(
        "A worker's timers",
        () -> Samples.sum(stack.gatewayMetrics(), "switchback_gateway_timers"));
    gauges.put("Daemon memory, MiB", () -> Memory.residentKib(daemon.pid()) / 1024.0);
    gauges.put("Daemon file descriptors", () -> entries(daemon.pid(), "fd"));
    gauges.put("Daemon threads", () -> entries(daemon.pid(), "task"));
    gauges.put("Redis memory, MiB", () -> Memory.redisBytes(stack.redis()) / (1 << 20));
    gauges.put("Redis keys, thousands", () -> stack.redis().client().dbSize() / 1000.0);
    return gauges;
  }

  private static int entries(long pid, String folder) {
    return Path.of("/proc/" + pid, folder).toFile().list().length;
  }
}
