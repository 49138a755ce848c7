package dev.switchback.drill;

import dev.switchback.drill.Merchant.Told;
import dev.switchback.drill.Merchant.Wish;
import java.time.Duration;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Refunds a share of the paid orders, and keeps what each merchant was told in the end. */
final class RefundLoad {
  private static final int ONE_ORDER_IN = 10;
  private static final int MOST_WAITING = 1000;

  /** Longer than {@code retention}, so that some find their payment only in the journal. */
  private static final int LONGEST_DELAY_MS = 25_000;

  final Installation system;
  final AsyncHttp http;
  final AtomicLong requests = new AtomicLong();
  private final long lengthMs;
  private final Map<Wish, Told> answers = new ConcurrentHashMap<>();
  private final AtomicInteger orders = new AtomicInteger();
  private final AtomicInteger waiting = new AtomicInteger();

  /** {@code http} is not the customers', since refunds that hang must not keep them away. */
  RefundLoad(Installation system, AsyncHttp http, Duration length) {
    lengthMs = length.toMillis();
    this.system = system;
    this.http = http;
  }

  /** The first order is always refunded, so that the smallest drill has refunds to audit. */
  void mayRefund(Service.Sale sale, SplittableRandom random) {
    boolean isChosen = random.nextInt(ONE_ORDER_IN) == 0 || orders.get() == 0;
    if (!isChosen || waiting.get() >= MOST_WAITING) {
      return;
    }
    orders.incrementAndGet();
    String order = sale.order();
    long paid = sale.amount();
    int parts = 1 + random.nextInt(3);
    long amount = Math.max(1, paid / parts);
    // A part short of the payment, all of it, or one too many.
    int count = Math.max(1, parts - 1 + random.nextInt(3));
    boolean isRace = random.nextBoolean();
    long raceMs = delayMs(random);
    for (int part = 1; part <= count; part++) {
      String number = order + "_r" + part;
      int keys = random.nextInt(3) == 0 ? 2 : 1;
      for (int key = 1; key <= keys; key++) {
        Wish wish = new Wish(order, number, number + "-" + key, amount, count * amount <= paid);
        waiting.incrementAndGet();
        http.after(
            system.upgraded(),
            isRace ? raceMs : delayMs(random),
            new Merchant(this, sale, wish, random.split())::ask);
      }
    }
  }

  private long delayMs(SplittableRandom random) {
    // Those that await an upgrade would all come at once.
    boolean isPrompt = random.nextBoolean() && system.upgraded().isDone();
    return isPrompt ? 0 : random.nextLong(Math.min(LONGEST_DELAY_MS, lengthMs / 4));
  }

  void leave(Wish wish, Told result) {
    answers.put(wish, result);
    waiting.decrementAndGet();
  }

  int orders() {
    return orders.get();
  }

  int waiting() {
    return waiting.get();
  }

  Map<Wish, Told> answers() {
    return Map.copyOf(answers);
  }
}
