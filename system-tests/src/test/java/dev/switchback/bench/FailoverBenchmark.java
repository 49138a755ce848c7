package dev.switchback.bench;

import static dev.switchback.bench.Wave.Proxy.HAPROXY;
import static dev.switchback.bench.Wave.Proxy.SWITCHBACK;

import dev.switchback.bench.Traffic.Latency;
import dev.switchback.bench.Wave.Proxy;
import dev.switchback.bench.Wave.Scenario;
import dev.switchback.bench.Wave.Trial;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/** How many payments a broken channel costs, behind Switchback and behind HAProxy. */
public final class FailoverBenchmark implements Benchmark {
  private static final Traffic BUSY = new Traffic(300, Latency.FAST, 3, 6);
  private static final Traffic BUSY_AND_SLOW = new Traffic(300, Latency.SLOW, 3, 6);
  private static final Set<Fault> FAULTS = EnumSet.complementOf(EnumSet.of(Fault.NONE));

  private final List<Trial> trials = new ArrayList<>();

  @Override
  public void run(Report report, Effort effort) throws Exception {
    int rounds = effort.pick(1, 5);
    List<Traffic> others =
        effort.pick(
            List.of(),
            List.of(
                BUSY_AND_SLOW,
                new Traffic(30, Latency.FAST, 5, 20),
                new Traffic(30, Latency.SLOW, 5, 20),
                new Traffic(1, Latency.FAST, 20, 30),
                new Traffic(1, Latency.SLOW, 20, 30)));
    try (Nginx backend = backend()) {
      // Not counted: in a cold JVM the load itself stalls, for both proxies.
      play(backend, 0, List.of(new Scenario(BUSY, Fault.HANG, true)));
      List<Scenario> repeated = new ArrayList<>(withEachFault(List.of(BUSY), true));
      repeated.add(new Scenario(BUSY_AND_SLOW, Fault.NONE, true));
      for (int round = 1; round <= rounds; round++) {
        trials.addAll(play(backend, round, repeated));
      }
      trials.addAll(play(backend, 1, withEachFault(others, false)));
    }

    report.section(
        "Failover",
        ("Weights 50/30/20, 300 payments a second, 20 ms latency and a 3 s timeout. The 50%% channel"
                + " breaks after 3 s, for 6 s, while its probes pass. Both proxies meet the same"
                + " payments at the same time. Medians of %d runs after a warm-up, with the worst in brackets.")
            .formatted(rounds));
    reportTargets(report);
    report.note("Failed payments, Switchback / HAProxy. Below the first row, one run each.");
    List<String> header = new ArrayList<>(List.of("Payments a second", "Latency", "Fault lasts"));
    FAULTS.forEach(fault -> header.add(fault.title));
    List<List<String>> rows = new ArrayList<>(List.of(row(BUSY)));
    others.forEach(traffic -> rows.add(row(traffic)));
    report.table(header, rows);
    report.file(
        "failover.svg",
        FailoverPlot.svg(
            of(HAPROXY, BUSY, Fault.HANG).get(0), of(SWITCHBACK, BUSY, Fault.HANG).get(0)));
  }

  private static List<Scenario> withEachFault(List<Traffic> traffics, boolean withDaemon) {
    return traffics.stream()
        .flatMap(traffic -> FAULTS.stream().map(fault -> new Scenario(traffic, fault, withDaemon)))
        .toList();
  }

  private static List<Trial> play(Nginx backend, long seed, List<Scenario> scenarios)
      throws InterruptedException {
    List<Trial> played = new ArrayList<>();
    Deque<Scenario> waiting = new ArrayDeque<>(scenarios);
    while (!waiting.isEmpty()) {
      try (Wave wave = new Wave(backend, seed)) {
        do {
          wave.add(waiting.remove());
        } while (!waiting.isEmpty() && wave.hasRoomFor(waiting.element()));
        played.addAll(wave.play());
      }
    }
    return played;
  }

  private static Nginx backend() throws Exception {
    String lua = Files.readString(Scripts.path("channels.lua"));
    return Nginx.start(
        1,
        port ->
            "server { listen 127.0.0.1:%d backlog=4096; location / { content_by_lua_block {\n%s} } }"
                .formatted(port, lua));
  }

  private void reportTargets(Report report) {
    target(report, "Hangs: payments sent into it", Fault.HANG, Trial::failed, 45, "");
    target(report, "Hangs: the last of them, ms", Fault.HANG, Trial::lastFailureMs, 500, "ms");
    target(report, "Says \"not sent\": failed", Fault.NOT_SENT, Trial::failed, 0, "");
    target(report, "30% errors: failed", Fault.SOME_ERRORS, Trial::failed, 30, "");
    report.figure(
        "Fast 500s: failed",
        beside(Fault.ERRORS, Trial::failed),
        Target.atMost(7, "(median)")
            .judge(series(SWITCHBACK, BUSY, Fault.ERRORS, Trial::failed).median()));

    double ejections = series(SWITCHBACK, BUSY_AND_SLOW, Fault.NONE, Trial::ejections).max();
    report.figure(
        "No fault (2% failures, slow answers, bursts of declines): ejections",
        "%.0f".formatted(ejections), Target.atMost(0, "").judge(ejections));
    Series off = series(SWITCHBACK, BUSY_AND_SLOW, Fault.NONE, Trial::offPoints);
    report.figure(
        "No fault: largest error of a share, points",
        "%.1f (%.1f)".formatted(off.median(), off.max()),
        Target.atMost(3, "points").judge(off.max()));
  }

  /** The worst run has to meet the limit. */
  private void target(
      Report report,
      String name,
      Fault fault,
      ToDoubleFunction<Trial> figure,
      int limit,
      String unit) {
    report.figure(
        name,
        beside(fault, figure),
        Target.atMost(limit, unit).judge(series(SWITCHBACK, BUSY, fault, figure).max()));
  }

  private String beside(Fault fault, ToDoubleFunction<Trial> figure) {
    Series ours = series(SWITCHBACK, BUSY, fault, figure);
    Series theirs = series(HAPROXY, BUSY, fault, figure);
    return "%.0f (%.0f); HAProxy %.0f (%.0f)"
        .formatted(ours.median(), ours.max(), theirs.median(), theirs.max());
  }

  private List<String> row(Traffic traffic) {
    List<String> cells =
        new ArrayList<>(
            List.of(
                "" + traffic.perSecond(), traffic.latency().title, traffic.faultySeconds() + " s"));
    for (Fault fault : FAULTS) {
      cells.add(
          "%.0f / %.0f"
              .formatted(
                  series(SWITCHBACK, traffic, fault, Trial::failed).median(),
                  series(HAPROXY, traffic, fault, Trial::failed).median()));
    }
    return cells;
  }

  private Series series(Proxy proxy, Traffic traffic, Fault fault, ToDoubleFunction<Trial> figure) {
    Series series = new Series();
    of(proxy, traffic, fault).forEach(trial -> series.add(figure.applyAsDouble(trial)));
    return series;
  }

  private List<Trial> of(Proxy proxy, Traffic traffic, Fault fault) {
    return trials.stream()
        .filter(trial -> trial.proxy() == proxy && trial.fault() == fault)
        .filter(trial -> trial.traffic().equals(traffic))
        .toList();
  }
}
