package dev.switchback.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Stack;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What routing a request costs, beside plain nginx and HAProxy, and how that grows with the
 * configuration.
 */
public final class SpeedBenchmark implements Benchmark {
  static final String BODY =
      "{\"out_trade_no\":\"20240101000001\",\"amount\":1999,\"method\":\"wallet\"}";
  private static final String PATH = "/payments";

  /** A proxy, and its processor time per request in each round. */
  private record Subject(Wrk load, long pid, List<Double> micros) {
    Subject(Stack stack) {
      this(Wrk.post(stack.gateway(PATH), BODY), stack.nginx().pid(), new ArrayList<>());
    }

    Subject(Server server) {
      this(Wrk.post(server.url() + PATH, BODY), server.pid(), new ArrayList<>());
    }

    /** Each name comes in two letter cases. */
    Subject withHeaderNames(int count) {
      IntStream.range(0, count)
          .forEach(n -> load.header("X-Name-" + n, "a").header("x-name-" + n, "b"));
      return this;
    }

    double measure(Duration span) {
      Duration before = Cpu.of(pid);
      Wrk.Result result = load.run(span);
      assertThat(result.errors()).as("errors from process %d", pid).isZero();
      return Cpu.of(pid).minus(before).toNanos() / 1000.0 / result.requests();
    }

    String cost() {
      Series series = new Series();
      micros.forEach(series::add);
      return "%.1f µs (%.1f to %.1f)".formatted(series.median(), series.min(), series.max());
    }

    /** Round by round, so that a slow spell of the machine weighs on both. */
    double against(Subject peer) {
      Series ratios = new Series();
      IntStream.range(0, micros.size())
          .forEach(round -> ratios.add(micros.get(round) / peer.micros.get(round)));
      return ratios.median();
    }
  }

  @Override
  public void run(Report report, Effort effort) {
    int rounds = effort.pick(1, 25);
    report.section(
        "Speed",
        ("Processor time of the proxy for each small POST over 32 kept connections, with one worker."
                + " Detection and metrics are on, and both nginx write a JSON access log. The"
                + " proxies take turns; medians of %d rounds, with the range in brackets.")
            .formatted(rounds));
    try (Nginx backend = Nginx.answering("{\"ok\":true}");
        Nginx nginx = Nginx.plainProxy(backend.port(), 1);
        Haproxy haproxy = Haproxy.start(Layout.THREE_CHANNELS, backend.port(), 1);
        Stack small = gateway(backend.url(), 3, 1);
        Stack wide = gateway(backend.url(), 50, 1);
        Stack deep = gateway(backend.url(), 3, 100);
        Stack learning = learningGateway(backend.url())) {
      Subject plain = new Subject(nginx);
      Subject peer = new Subject(haproxy);
      Subject routed = new Subject(small);
      Subject channels = new Subject(wide);
      Subject routes = new Subject(deep);
      Subject segments = new Subject(learning);
      Subject plainHeads = new Subject(nginx).withHeaderNames(490);
      Subject heads = new Subject(small).withHeaderNames(490);
      List<Subject> subjects =
          List.of(peer, plain, routed, channels, routes, segments, plainHeads, heads);
      subjects.forEach(subject -> subject.measure(Duration.ofSeconds(1)));
      for (int round = 0; round < rounds; round++) {
        for (Subject subject : subjects) {
          subject.micros.add(subject.measure(Duration.ofSeconds(1)));
        }
      }

      report.figure("Plain `proxy_pass`", plain.cost());
      report.figure("HAProxy, with no log", peer.cost());
      report.figure("Switchback, 3 channels and 1 route", routed.cost());
      ratio(report, "Against plain `proxy_pass`: the limit", routed.against(plain), 1.4);
      ratio(report, "Against plain `proxy_pass`: the aim", routed.against(plain), 1.15);
      report.figure("Against HAProxy", "%.2f ×".formatted(routed.against(peer)));
      report.figure(
          "With 490 header names in two cases each",
          "%s, %.1f × plain `proxy_pass`".formatted(heads.cost(), heads.against(plainHeads)));
      ratio(report, "50 channels against 3", channels.against(routed), 1.2);
      ratio(report, "100 routes against 1, the last one matching", routes.against(routed), 1.2);
      report.figure(
          "With `prefer: approval` and a segment in the body, against without",
          "%.2f ×".formatted(segments.against(routed)));
    }
  }

  private static void ratio(Report report, String name, double ratio, double limit) {
    report.figure(name, "%.2f ×".formatted(ratio), Target.atMost(limit, "×").judge(ratio));
  }

  private static Stack learningGateway(String backend) {
    return configured(backend, 3, 1)
        .configure(
            "routes: [{match: {path: %s}, prefer: approval, segment_by: [method]}]".formatted(PATH))
        .startGateway();
  }

  private static Stack gateway(String backend, int channels, int routes) {
    return configured(backend, channels, routes).startGateway();
  }

  private static Stack configured(String backend, int channels, int routes) {
    String channelLines =
        IntStream.rangeClosed(1, channels)
            .mapToObj(index -> "  channel%d: {weight: %d}\n".formatted(index, 10 + index % 3 * 20))
            .collect(Collectors.joining());
    String routeLines =
        IntStream.range(1, routes)
            .mapToObj(index -> "  - match: {path: /shops/%d/payments}\n".formatted(index))
            .collect(Collectors.joining());
    return Stack.create(
        "gateway: {backend: \"%s\", workers: 1}\nchannels:\n%sroutes:\n%s  - match: {path: %s}\n"
            .formatted(backend, channelLines, routeLines, PATH));
  }
}
