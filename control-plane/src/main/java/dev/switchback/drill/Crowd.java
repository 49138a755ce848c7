package dev.switchback.drill;

import dev.switchback.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Starts customers at the planned rate, and keeps what each was told in the end. */
final class Crowd {
  static final String COUPONS = "coupons";
  static final String SALES = "sales";

  // Newcomers stay away beyond these, so that a small machine is not tested on overload alone.
  private static final int MOST_WAITING = 2000;
  private static final int MOST_REQUESTS = 100;

  enum Told {
    PAID,
    NOT_PAID,
    NOTHING
  }

  final Rig rig;
  final Caller caller;
  final Trace trace;
  private final Plan plan;
  private final Map<String, Told> told = new ConcurrentHashMap<>();
  private final Set<String> withCoupon = ConcurrentHashMap.newKeySet();
  private final AtomicInteger waiting = new AtomicInteger();

  Crowd(Rig rig, Caller caller, Trace trace, Plan plan) {
    this.rig = rig;
    this.caller = caller;
    this.trace = trace;
    this.plan = plan;
  }

  static void openAccounts(Rig rig, Caller caller) {
    for (String id : List.of(COUPONS, SALES)) {
      CompletableFuture<Caller.Reply> opened = new CompletableFuture<>();
      callLedger(
          rig,
          caller,
          0,
          "/v1/accounts",
          id,
          Map.of("id", id, "currency", "CNY", "allow_negative", true),
          opened::complete);
      if (opened.join().status() / 100 != 2) {
        throw new Refusal("the ledger did not open an account: " + opened.join());
      }
    }
  }

  static void callLedger(
      Rig rig,
      Caller caller,
      int site,
      String path,
      String key,
      Object body,
      Consumer<Caller.Reply> then) {
    Map<String, String> headers =
        Map.of("Authorization", "Bearer " + rig.token(), "Idempotency-Key", key);
    caller.post(
        rig.sites().get(site).adminUrl() + path, headers, body, Duration.ofSeconds(5), then);
  }

  void arrive() {
    SplittableRandom random = new SplittableRandom(plan.seed());
    for (int number = 0; number < plan.rate() * plan.length().toSeconds(); number++) {
      trace.sleepUntil(number * 1000L / plan.rate());
      // The guard's absence is what an observing drill shows, and holds follow guarded payments.
      Customer customer = new Customer(this, number, random.split(), !plan.observe());
      if (waiting.get() < MOST_WAITING && caller.inFlight() < MOST_REQUESTS) {
        waiting.incrementAndGet();
        customer.begin();
      }
    }
  }

  void usesCoupon(String order) {
    withCoupon.add(order);
  }

  void leave(String order, Told result) {
    told.put(order, result);
    waiting.decrementAndGet();
  }

  int waiting() {
    return waiting.get();
  }

  Map<String, Told> told() {
    return told;
  }

  Set<String> ordersWithCoupon() {
    return withCoupon;
  }
}
