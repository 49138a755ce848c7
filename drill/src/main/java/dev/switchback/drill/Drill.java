package dev.switchback.drill;

import dev.switchback.Background;
import dev.switchback.cli.DrillCommand.Plan;
import dev.switchback.harness.Ports;
import dev.switchback.harness.Scratch;
import dev.switchback.process.Waiting;
import dev.switchback.sandbox.Sandbox;
import dev.switchback.sql.Database;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Starts the system, pays and refunds through a schedule of faults, lets it settle, and audits it.
 */
public final class Drill {
  static final String SANDBOX_FOLDER = "sandbox";

  private static final Duration TIME_TO_SETTLE = Duration.ofMinutes(2);
  private static final long AUDIT_PAUSE_MS = 2000;
  private static final long WATCH_PAUSE_MS = 1000;

  /**
   * How much was refunded.
   *
   * @param orders those for which refunds were asked
   * @param made by the channels' books
   * @param refused keys that were told that too little is left
   */
  public record Refunds(long orders, long requests, long made, long refused) {}

  /**
   * What a drill did and found.
   *
   * @param requests the customers'
   * @param resolvedByHand attempts whose number was lost with the cashier's answer
   * @param logs the folder that is kept after a breach
   */
  public record Result(
      Plan plan,
      long orders,
      long charges,
      long requests,
      Refunds refunds,
      long resolvedByHand,
      List<Impact> impacts,
      List<Audit.Check> checks,
      @Nullable String logs) {
    public boolean passed() {
      return isClean(checks);
    }

    public String summary() {
      return "Seed %d%s: %d orders, %d requests, %d charges, %d faults."
              .formatted(
                  plan.seed(),
                  (plan.cashier() ? " with the cashier" : "")
                      + (plan.cluster() ? " on a Redis Cluster" : ""),
                  orders,
                  requests,
                  charges,
                  impacts.size())
          + " Refunds: %d orders, %d requests, %d made, %d refused as too much."
              .formatted(refunds.orders, refunds.requests, refunds.made, refunds.refused)
          + (plan.cashier() ? " Resolved by hand: %d.".formatted(resolvedByHand) : "");
    }
  }

  private final Plan plan;
  private final Consumer<String> progress;

  public Drill(Plan plan, Consumer<String> progress) {
    this.plan = plan;
    this.progress = progress;
  }

  public Result run(Writer report) throws IOException {
    Scratch scratch = Scratch.create("switchback-drill");
    // Under root, nginx's workers run as another user.
    Files.setPosixFilePermissions(scratch.path(), PosixFilePermissions.fromString("rwx--x--x"));
    Result result;
    progress.accept(
        "Starting the sandbox, %s, PostgreSQL, two gateways and two daemons."
            .formatted(plan.cluster() ? "a Redis Cluster" : "Redis under Sentinel"));
    Trace trace = new Trace();
    Path keys = scratch.folder(SANDBOX_FOLDER);
    try (Sandbox sandbox =
        plan.cashier()
            ? Sandbox.startWithCashier(keys, Ports::free)
            : Sandbox.start(keys, Ports::free)) {
      Service service = plan.cashier() ? new CashierService(sandbox) : new ShopService(sandbox);
      try (ServiceInstance first = new ServiceInstance(service, trace::arrived);
          ServiceInstance second = new ServiceInstance(service, trace::arrived);
          WebhookReceiver events = new WebhookReceiver(Ports.free());
          AsyncHttp http = new AsyncHttp();
          AsyncHttp merchantsHttp = new AsyncHttp()) {
        Installation system =
            Installation.start(scratch, sandbox, service, List.of(first, second), events, plan);
        RefundLoad refunds = new RefundLoad(system, merchantsHttp, plan.length());
        result =
            play(new LoadGenerator(system, http, trace, refunds, plan), events, scratch.path());
      }
      report.write(HtmlReport.of(result, trace));
    } finally {
      scratch.stopPrograms();
    }
    if (result.logs() == null) {
      scratch.close();
    }
    return result;
  }

  private Result play(LoadGenerator load, WebhookReceiver events, Path logs) {
    Trace trace = load.trace;
    RefundLoad refunds = load.refunds;
    load.coupons.openAccounts();
    Operator operator = new Operator(load.system, refunds.http);
    if (!load.system.service().knowsSwitchback()) {
      operator.work();
    }
    trace.begin();
    progress.accept("Paying, from %s.".formatted(Instant.now().truncatedTo(ChronoUnit.MILLIS)));
    CompletableFuture<Void> arriving =
        CompletableFuture.runAsync(load::arrive, task -> new Thread(task).start());
    Background.start("refill watch", () -> watchRefills(load.system, trace));
    List<ScheduledFault> injected =
        new FaultInjector(
                load.system,
                trace,
                plan.length(),
                fault ->
                    progress.accept(
                        "%5.1f s  %s".formatted(fault.startMs() / 1000.0, fault.title())))
            .run(FaultSchedule.of(plan));
    arriving.join();

    progress.accept("Letting it settle.");
    Audit.Facts facts = settle(load, injected, events);
    load.http.requireNoCrash();
    refunds.http.requireNoCrash();
    List<Audit.Check> checks = new ArrayList<>(Audit.of(facts));
    checks.add(RefusalAudit.of(trace.requests, injected, trace.refillingMs));
    return new Result(
        plan,
        (long) facts.answers().size() + facts.customersWaiting(),
        facts.charges().size(),
        trace.requests.size(),
        new Refunds(
            refunds.orders(),
            refunds.requests.get(),
            facts.refunds().made().size(),
            Collections.frequency(facts.refunds().answers().values(), Merchant.Told.TOO_MUCH)),
        operator.resolved(),
        injected.stream().map(fault -> Impact.of(fault, trace)).toList(),
        checks,
        isClean(checks) || plan.observe() ? null : logs.toString());
  }

  /** A refill lasts the longer, the more the journal holds. */
  private void watchRefills(Installation system, Trace trace) {
    for (long atMs = 0; atMs < plan.length().toMillis(); atMs = trace.nowMs() + WATCH_PAUSE_MS) {
      trace.sleepUntil(atMs);
      if (system.nodes().stream()
          .flatMap(node -> node.flag("switchback_journal_refilling").stream())
          .findFirst()
          .orElse(false)) {
        trace.refillingMs.add(trace.nowMs());
      }
    }
  }

  /** Only waiting can end a breach: no money moves once the last client has left. */
  private Audit.Facts settle(
      LoadGenerator load, List<ScheduledFault> faults, WebhookReceiver events) {
    long endMs = load.trace.nowMs() + TIME_TO_SETTLE.toMillis();
    Waiting.until(TIME_TO_SETTLE, () -> load.waiting() == 0 && load.refunds.waiting() == 0);
    load.system.nodes().forEach(Node::awaitReady);
    try (Database database = new Database(load.system.config().database())) {
      while (true) {
        load.trace.sleepUntil(load.trace.nowMs() + AUDIT_PAUSE_MS);
        Audit.Facts facts = Audit.gather(load, faults, events, database);
        if (plan.observe() || isClean(Audit.of(facts)) || load.trace.nowMs() > endMs) {
          return facts;
        }
      }
    }
  }

  private static boolean isClean(List<Audit.Check> checks) {
    return checks.stream().allMatch(check -> check.cases().isEmpty());
  }
}
