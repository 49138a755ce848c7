package dev.switchback.drill;

import dev.switchback.cli.DrillCommand.Plan;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** Starts customers at the planned rate, and keeps what each was told in the end. */
final class LoadGenerator {
  // The whole system shares the machine with its customers. Beyond these, newcomers stay away and
  // retries wait, or the daemons would starve and the drill would test overload alone.
  private static final int MOST_WAITING = 1000;
  private static final int MOST_AT_WORK = 6 * Runtime.getRuntime().availableProcessors();
  private static final int LOOK_AGAIN_MS = 10;

  // Refusals are so quick that they would take the processor from the daemon that can end them.
  private static final int OUTAGE_LASTS_MS = 500;
  private static final int GAP_IN_AN_OUTAGE_MS = 20;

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
  private final Queue<Runnable> dueRetries = new ConcurrentLinkedQueue<>();
  private final AtomicInteger waiting = new AtomicInteger();
  private volatile long outageUntilMs;

  LoadGenerator(Installation system, AsyncHttp http, Trace trace, RefundLoad refunds, Plan plan) {
    this.system = system;
    this.http = http;
    this.trace = trace;
    this.refunds = refunds;
    this.plan = plan;
    coupons = new Coupons(system, http, trace);
  }

  void arrive() {
    keepRetrying();
    long lastMs = 0;
    SplittableRandom random = new SplittableRandom(plan.seed());
    for (int number = 0; number < plan.rate() * plan.length().toSeconds(); number++) {
      trace.sleepUntil(number * 1000L / plan.rate());
      Customer customer = new Customer(this, number, random.split());
      long nowMs = trace.nowMs();
      boolean isDue = nowMs >= Math.min(outageUntilMs, lastMs + GAP_IN_AN_OUTAGE_MS);
      if (sendDueRetries() && isDue && waiting.get() < MOST_WAITING) {
        lastMs = nowMs;
        waiting.incrementAndGet();
        customer.begin();
      }
    }
  }

  private void keepRetrying() {
    sendDueRetries();
    http.after(LOOK_AGAIN_MS, this::keepRetrying);
  }

  void note(Trace.Request request) {
    trace.requests.add(request);
    if (request.outcome() == Trace.Outcome.UNAVAILABLE) {
      outageUntilMs = request.answeredMs() + OUTAGE_LASTS_MS;
    }
  }

  /** After the pause, and before any newcomer. */
  void retry(long pauseMs, Runnable step) {
    http.after(pauseMs, () -> dueRetries.add(step));
  }

  /** Returns whether there is room for more. */
  private boolean sendDueRetries() {
    while (http.atWork() < MOST_AT_WORK) {
      Runnable step = dueRetries.poll();
      if (step == null) {
        return true;
      }
      step.run();
    }
    return false;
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
