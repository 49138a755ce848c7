package dev.switchback.drill;

import dev.switchback.cli.DrillCommand.Plan;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Starts customers at the planned rate, and keeps what each was told in the end. */
final class LoadGenerator {
  // Newcomers stay away beyond these, so that a small machine is not tested on overload alone.
  private static final int MOST_WAITING = 2000;
  private static final int MOST_REQUESTS = 100;

  enum FinalAnswer {
    PAID,
    NOT_PAID,
    NOTHING
  }

  final Installation system;
  final AsyncHttp http;
  final Trace trace;
  final RefundLoad refunds;
  final Coupons coupons;
  private final Plan plan;
  private final Map<String, FinalAnswer> answers = new ConcurrentHashMap<>();
  private final AtomicInteger waiting = new AtomicInteger();

  LoadGenerator(Installation system, AsyncHttp http, Trace trace, RefundLoad refunds, Plan plan) {
    this.system = system;
    this.http = http;
    this.trace = trace;
    this.refunds = refunds;
    this.plan = plan;
    coupons = new Coupons(system, http, trace);
  }

  void arrive() {
    SplittableRandom random = new SplittableRandom(plan.seed());
    for (int number = 0; number < plan.rate() * plan.length().toSeconds(); number++) {
      trace.sleepUntil(number * 1000L / plan.rate());
      Customer customer = new Customer(this, number, random.split());
      if (waiting.get() < MOST_WAITING && http.inFlight() < MOST_REQUESTS) {
        waiting.incrementAndGet();
        customer.begin();
      }
    }
  }

  /** Who cannot follow a habit in this drill just pays. */
  Habit allowed(Habit habit) {
    // A hold follows a guarded payment by its key.
    boolean hasHolds = system.service().knowsSwitchback() && !plan.observe();
    boolean isBarred =
        habit == Habit.USES_COUPON ? !hasHolds : habit.triesTwice() && !system.upgraded().isDone();
    return isBarred ? Habit.PAYS : habit;
  }

  boolean lastsAnother(long millis) {
    return trace.nowMs() + millis < plan.length().toMillis();
  }

  void leave(String order, FinalAnswer result) {
    answers.put(order, result);
    waiting.decrementAndGet();
  }

  int waiting() {
    return waiting.get();
  }

  Map<String, FinalAnswer> answers() {
    return answers;
  }
}
