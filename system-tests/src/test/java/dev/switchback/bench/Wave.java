package dev.switchback.bench;

import dev.switchback.bench.Shoppers.Result;
import dev.switchback.harness.Unchecked;
import dev.switchback.system.harness.Samples;
import dev.switchback.system.harness.Stack;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Faults played at the same time, each against a fresh Switchback and a fresh HAProxy. */
final class Wave implements AutoCloseable {
  private static final Map<String, Integer> PERCENT =
      Map.of("wechat", 50, "alipay", 30, "bank", 20);

  /** More would saturate two cores, and measure the machine instead of the proxies. */
  private static final int MAX_PER_SECOND = 600;

  /** With the daemon, every channel has an HTTP probe that keeps passing. */
  record Scenario(Traffic traffic, Fault fault, boolean withDaemon) {}

  enum Proxy {
    HAPROXY,
    SWITCHBACK
  }

  /**
   * @param ejections counted for Switchback only
   */
  record Trial(Proxy proxy, Traffic traffic, Fault fault, List<Result> results, int ejections) {
    long failed() {
      return results.stream().filter(Result::failed).count();
    }

    /** How long after the fault began the last payment that failed was sent. */
    long lastFailureMs() {
      return results.stream()
          .filter(Result::failed)
          .mapToLong(result -> result.sentMs() - traffic.faultAtMs())
          .max()
          .orElse(0);
    }

    /** The largest gap between a channel's share of the answers and its weight. */
    double offPoints() {
      List<String> channels =
          results.stream().map(Result::channel).filter(PERCENT::containsKey).toList();
      return PERCENT.keySet().stream()
          .mapToDouble(
              name ->
                  100.0 * channels.stream().filter(name::equals).count() / channels.size()
                      - PERCENT.get(name))
          .map(Math::abs)
          .max()
          .orElseThrow();
    }
  }

  private final Nginx backend;
  private final long seed;
  private final List<Callable<Trial>> trials = new ArrayList<>();
  private final List<AutoCloseable> servers = new ArrayList<>();
  private int perSecond;

  Wave(Nginx backend, long seed) {
    this.backend = backend;
    this.seed = seed;
  }

  boolean hasRoomFor(Scenario scenario) {
    return perSecond + scenario.traffic().perSecond() <= MAX_PER_SECOND;
  }

  void add(Scenario scenario) {
    Traffic traffic = scenario.traffic();
    Fault fault = scenario.fault();
    perSecond += traffic.perSecond();

    Haproxy haproxy = Haproxy.start(backend.port(), 2);
    servers.add(haproxy);
    trials.add(
        () -> {
          List<Result> results = Shoppers.pay(haproxy.port(), traffic.payments(fault, 503, seed));
          return new Trial(Proxy.HAPROXY, traffic, fault, results, 0);
        });

    Stack stack = Stack.create(configuration());
    servers.add(stack);
    if (scenario.withDaemon()) {
      stack.startDaemon();
    }
    stack.startGateway();
    trials.add(
        () -> {
          List<Result> results =
              Shoppers.pay(stack.gatewayPort(), traffic.payments(fault, 421, seed));
          return new Trial(Proxy.SWITCHBACK, traffic, fault, results, ejections(stack));
        });
  }

  private String configuration() {
    return """
        gateway: {backend: "%1$s", timeout: %2$dms}
        channels:
          wechat: {weight: 50, probes: {http: {url: "%1$s/health"}}}
          alipay: {weight: 30, probes: {http: {url: "%1$s/health"}}}
          bank: {weight: 20, probes: {http: {url: "%1$s/health"}}}
        """
        .formatted(backend.url(), Traffic.TIMEOUT_MS);
  }

  private static int ejections(Stack stack) {
    String metrics = stack.gatewayMetrics();
    if (Double.isNaN(Samples.sum(metrics, "switchback_requests_total"))) {
      throw new IllegalStateException("the gateway has no metrics: " + metrics);
    }
    double ejections = Samples.sum(metrics, "switchback_ejections_total");
    return Double.isNaN(ejections) ? 0 : (int) ejections;
  }

  List<Trial> play() throws InterruptedException {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      List<Future<Trial>> played = threads.invokeAll(trials);
      return played.stream().map(trial -> Unchecked.get(trial::get)).toList();
    } finally {
      threads.shutdownNow();
    }
  }

  @Override
  public void close() {
    servers.forEach(server -> Unchecked.run(server::close));
  }
}
