package dev.switchback.bench;

import dev.switchback.cli.DrillCommand.Plan;
import dev.switchback.drill.Drill;
import dev.switchback.drill.Impact;
import dev.switchback.json.Json;
import dev.switchback.system.upgrade.Release;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Many seeds of {@code switchback drill}, and their totals. */
public final class DrillBenchmark implements Benchmark {
  @Override
  public void run(Report report, Effort effort) throws IOException {
    int firstSeed = Integer.getInteger("drill.first", 1);
    int seeds = Integer.getInteger("drill.seeds", effort.pick(1, 40));
    Duration length = Duration.ofSeconds(Integer.getInteger("drill.seconds", effort.pick(20, 500)));
    int rate = Integer.getInteger("drill.rate", effort.pick(100, 600));
    report.section(
        "The drill",
        "%d seeds from %d, each for %d s at up to %d orders a second."
                .formatted(seeds, firstSeed, length.toSeconds(), rate)
            + " Of every ten, four guard the cashier, two run on a cluster and one is upgraded.");
    List<Drill.Result> results = new ArrayList<>();
    for (int seed = firstSeed; seed < firstSeed + seeds; seed++) {
      StringWriter page = new StringWriter();
      int place = Math.floorMod(seed, 10);
      boolean isCashier = place % 2 == 0 && place != 0;
      boolean isCluster = place == 3 || place == 8;
      Path release = place == 0 ? Release.jar() : null;
      Plan plan = new Plan(seed, length, rate, false, isCluster, isCashier, release);
      List<String> progress = new CopyOnWriteArrayList<>();
      Drill.Result result = new Drill(plan, progress::add).run(page);
      report.file("drill-" + seed + ".txt", String.join("\n", progress));
      report.file("drill-" + seed + ".html", page.toString());
      report.file("drill-" + seed + ".json", Json.write(result));
      System.err.println(result.summary() + (result.passed() ? "" : " Breach: " + result.logs()));
      results.add(result);
    }
    reportTotals(report, results);
  }

  private static void reportTotals(Report report, List<Drill.Result> results) {
    long orders = results.stream().mapToLong(Drill.Result::orders).sum();
    List<Impact> impacts = results.stream().flatMap(result -> result.impacts().stream()).toList();
    long breached = results.stream().filter(result -> !result.passed()).count();
    report.figure("Seeds", "" + results.size(), Target.atLeast(40, "").judge(results.size()));
    report.figure(
        "Payments", "%,d".formatted(orders), Target.atLeast(2_000_000, "").judge((double) orders));
    long refunds = results.stream().mapToLong(result -> result.refunds().made()).sum();
    report.figure("Refunds", "%,d".formatted(refunds));
    report.figure("Faults", "" + impacts.size(), Target.atLeast(2000, "").judge(impacts.size()));
    report.figure(
        "Seeds with a breach", "" + breached, Target.atMost(0, "").judge((double) breached));
  }
}
