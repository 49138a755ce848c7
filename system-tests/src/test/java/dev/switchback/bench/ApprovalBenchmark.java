package dev.switchback.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.json.Json;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** What {@code prefer: approval} wins, beside fixed weights and an oracle that knows every rate. */
public final class ApprovalBenchmark implements Benchmark {
  private static final Target MOST_OF_THE_GAIN = Target.atLeast(80, "%");
  private static final int PER_SECOND = 200;

  private record Pace(String name, int perSecond, int payments) {}

  private static final List<Pace> PACES =
      List.of(
          new Pace("200/s for a minute", PER_SECOND, 12_000),
          new Pace("1/s for an hour", 1, 3600),
          new Pace("1/s for 4 hours", 1, 14_400),
          new Pace("1/s for a day", 1, 86_400));

  @Override
  public void run(Report report, Effort effort) {
    int seeds = effort.pick(2, 40);
    report.section(
        "Routing for approval",
        ("The daemon's learner in %d seeded simulations for each row. Rates differ by card scheme,"
                + " and the best channel turns bad halfway. Approvals are those to be expected of"
                + " each choice.")
            .formatted(seeds));
    for (Market market : List.of(Market.TWO_CHANNELS, Market.THREE_CHANNELS, Market.SMALL_GAPS)) {
      PACES.forEach(pace -> gain(report, market, pace, simulate(market, pace, seeds)));
    }
    PACES.forEach(pace -> calm(report, pace, simulate(Market.EQUAL, pace, seeds)));

    int seconds = effort.pick(10, 60);
    report.note(
        "Through the real gateway, daemon and SQLite journal: %d payments a second for %d s."
            .formatted(PER_SECOND, seconds));
    for (Market market : List.of(Market.TWO_CHANNELS, Market.THREE_CHANNELS, Market.EQUAL)) {
      throughTheGateway(report, market, PER_SECOND * seconds);
    }
  }

  private static List<ApprovalSimulation> simulate(Market market, Pace pace, int seeds) {
    return LongStream.rangeClosed(1, seeds)
        .parallel()
        .mapToObj(seed -> ApprovalSimulation.run(market, pace.perSecond(), pace.payments(), seed))
        .toList();
  }

  private static DoubleSummaryStatistics over(
      List<ApprovalSimulation> runs, ToDoubleFunction<ApprovalSimulation> figure) {
    return runs.stream().mapToDouble(figure).summaryStatistics();
  }

  private static void gain(Report report, Market market, Pace pace, List<ApprovalSimulation> runs) {
    DoubleSummaryStatistics won = over(runs, run -> run.score().percentOfOracle());
    double[] rates =
        IntStream.range(0, 3)
            .mapToDouble(way -> over(runs, run -> run.score().rates()[way]).getAverage())
            .toArray();
    report.figure(
        market.name() + ", " + pace.name() + ": gain won",
        "%.0f%%, at worst %.0f%% %s".formatted(won.getAverage(), won.getMin(), approvals(rates)),
        MOST_OF_THE_GAIN.judge(won.getAverage()));
  }

  private static String approvals(double[] rates) {
    return "(fixed %.1f%%, learned %.1f%%, oracle %.1f%%)".formatted(rates[0], rates[1], rates[2]);
  }

  /** Between equal channels no choice loses anything, so only the shifts are counted. */
  private static void calm(Report report, Pace pace, List<ApprovalSimulation> runs) {
    report.figure(
        Market.EQUAL.name() + ", " + pace.name() + ": shifts",
        "in %d of %d runs, at most %.0f"
            .formatted(
                runs.stream().filter(run -> run.shifts() > 0).count(),
                runs.size(),
                over(runs, ApprovalSimulation::shifts).getMax()),
        Target.atMost(1, "a run, on average")
            .judge(over(runs, ApprovalSimulation::shifts).getAverage()));
  }

  private static void throughTheGateway(Report report, Market market, int payments) {
    try (Stack stack = Stack.create(settings(market))) {
      stack.spawnDaemon();
      stack.startGateway();
      Random issuers = new Random(1);
      stack.backend().answer(request -> answer(request, market, issuers));
      LocalDate firstDay = LocalDate.now(ZoneOffset.UTC).minusDays(1);
      Market.Score score = new Market.Score();
      List<Integer> chosen = send(stack, market, payments, score);
      if (market.equals(Market.EQUAL)) {
        double off = largestShareError(chosen, market.channels().size());
        report.figure(
            market.name() + ": a share's largest error in any 1,000 payments",
            "%.1f points".formatted(off),
            Target.atMost(5, "points").judge(off));
        return;
      }
      report.figure(
          market.name() + ": gain won",
          "%.0f%% %s".formatted(score.percentOfOracle(), approvals(score.rates())),
          MOST_OF_THE_GAIN.judge(score.percentOfOracle()));
      JsonNode estimate =
          stack.api("GET", "/v1/report?from=" + firstDay, null).json().at("/approval_gain/0");
      report.figure(
          market.name() + ": approvals gained",
          "%.0f; the report estimates %s ± %s"
              .formatted(score.gained(), estimate.path("estimated_gain"), estimate.path("margin")));
    }
  }

  private static String settings(Market market) {
    return """
        channels: {%s}
        payments: {order_field: order}
        routes: [{match: {path: /payments}, action: pay, prefer: approval, segment_by: [scheme]}]
        """
        .formatted(String.join(": {weight: 1}, ", market.channels()) + ": {weight: 1}");
  }

  private static Reply answer(Received request, Market market, Random issuers) {
    JsonNode rates = Json.tree(request.text()).path("rates");
    boolean isApproved =
        issuers.nextDouble() < rates.path(market.channels().indexOf(request.channel())).asDouble();
    return (isApproved
            ? Reply.status(200).header("X-Payment-Status", "SUCCEEDED")
            : Reply.status(402))
        .after(Duration.ofMillis(50));
  }

  /** Returns the index of each payment's channel. */
  private static List<Integer> send(Stack stack, Market market, int payments, Market.Score score) {
    Random customers = new Random(2);
    List<List<Double>> rates = new ArrayList<>();
    List<CompletableFuture<Answer>> answers = new ArrayList<>();
    long startNanos = System.nanoTime();
    for (int payment = 0; payment < payments; payment++) {
      LockSupport.parkNanos(startNanos + payment * 1_000_000_000L / PER_SECOND - System.nanoTime());
      Market.Scheme scheme = market.draw(customers);
      rates.add(scheme.rates(payment >= payments / 2));
      String body =
          "{\"order\":\"%d\",\"scheme\":\"%s\",\"rates\":%s}"
              .formatted(payment, scheme.name(), Json.write(rates.get(payment)));
      answers.add(Http.postAsync(stack.gateway("/payments"), body));
    }
    List<Integer> chosen = new ArrayList<>();
    for (int payment = 0; payment < payments; payment++) {
      Answer answer = answers.get(payment).join();
      assertThat(answer.status()).as(answer.text()).isIn(200, 402);
      chosen.add(market.channels().indexOf(answer.header("X-Payment-Channel")));
      score.add(rates.get(payment), chosen.get(payment));
    }
    return chosen;
  }

  private static double largestShareError(List<Integer> chosen, int channels) {
    double largest = 0;
    for (int from = 0; from + 1000 <= chosen.size(); from += 100) {
      int[] counts = new int[channels];
      chosen.subList(from, from + 1000).forEach(channel -> counts[channel]++);
      for (int count : counts) {
        largest = Math.max(largest, Math.abs(count / 10.0 - 100.0 / channels));
      }
    }
    return largest;
  }
}
