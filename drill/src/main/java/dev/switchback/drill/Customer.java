package dev.switchback.drill;

import dev.switchback.drill.AsyncHttp.Request;
import dev.switchback.drill.Habit.Try;
import dev.switchback.drill.LoadGenerator.FinalAnswer;
import dev.switchback.drill.Service.Answer;
import dev.switchback.drill.Service.Sale;
import dev.switchback.drill.Service.Way;
import dev.switchback.drill.Trace.Outcome;
import dev.switchback.sandbox.cashier.Encoding;
import dev.switchback.sandbox.channel.Books;
import dev.switchback.sandbox.channel.Refused;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Somebody who wants one order paid, and tries again until told how it stands. */
final class Customer {
  static final String ORDER_PREFIX = "order_";

  static final Duration TIMEOUT = Duration.ofSeconds(5);
  static final Duration SHORT_TIMEOUT = Duration.ofSeconds(1);

  /** Within the {@code unpaid_lifetime} of the drill's configuration. */
  private static final Duration CODE_LIFETIME = Duration.ofSeconds(6);

  /** Past its {@code retention}. */
  private static final int RETURN_AFTER_MS = 22_000;

  /** The release forgot a paid order after its retention, so later tries wait for the upgrade. */
  private static final int RELEASE_REMEMBERS_MS = 12_000;

  private static final int LONGEST_THOUGHT_MS = 1500;
  private static final List<Encoding> ENCODINGS = List.of(Encoding.values());

  private final LoadGenerator load;
  private final Installation system;
  private final int number;
  private final long arrivedMs;
  private final SplittableRandom random;
  private final Sale sale;
  private final Habit habit;
  private final Deque<Try> tries;
  private final List<Answer> codes = new CopyOnWriteArrayList<>();

  /** Hangs up after a second, and presses the button again, which makes a new key. */
  private final boolean isImpatient;

  private final SplittableRandom refundsRandom;
  private final Backoff backoff;
  private boolean sendsKeys;
  private int keys;
  private boolean hasPaid;

  Customer(LoadGenerator load, int number, SplittableRandom random) {
    this.load = load;
    this.number = number;
    this.random = random;
    system = load.system;
    arrivedMs = load.trace.nowMs();
    habit = load.allowed(Habit.of(random.nextInt(1000)));
    tries = new ArrayDeque<>(habit.tries(random));
    // Signing a callback costs the sandbox more than all the rest of a payment.
    boolean notifies = random.nextInt(100) == 0 || habit == Habit.SCANS_LATER;
    Encoding encoding = ENCODINGS.get(random.nextInt(ENCODINGS.size()));
    sale = new Sale(ORDER_PREFIX + number, 1 + random.nextInt(100_000), notifies, encoding);
    boolean needsKey = habit == Habit.USES_COUPON || !system.upgraded().isDone();
    sendsKeys = random.nextBoolean() || needsKey;
    isImpatient = random.nextInt(5) == 0 && habit != Habit.USES_COUPON;
    refundsRandom = random.split();
    backoff = new Backoff(random);
  }

  void begin() {
    if (habit == Habit.USES_COUPON) {
      load.coupons.hold(sale.order(), lastKey(), random, this::pay, () -> retry(this::begin));
      return;
    }
    if (habit == Habit.CLICKS_TWICE) {
      load.http.send(gateway(), request(), TIMEOUT, unread -> {});
      keys++;
    }
    pay();
  }

  private void pay() {
    long sentMs = load.trace.nowMs();
    if (!system.upgraded().isDone() && sentMs - arrivedMs > RELEASE_REMEMBERS_MS) {
      load.http.after(system.upgraded(), 0, () -> retry(this::pay));
      return;
    }
    load.http.send(
        gateway(),
        request(),
        isImpatient ? SHORT_TIMEOUT : TIMEOUT,
        reply -> {
          Answer answer = system.service().read(reply);
          Outcome outcome = Outcome.of(answer);
          load.note(new Trace.Request(sentMs, load.trace.nowMs(), number, outcome));
          react(answer);
        });
  }

  private Request request() {
    Try next = tries.element();
    Request request = system.service().pay(sale, key(), next.way(), next.payer());
    return next.way() == Way.CARD ? request.with(ServiceInstance.HAS_A_CHOICE, "yes") : request;
  }

  private void react(Answer answer) {
    if (answer.state().equals("SUCCEEDED")) {
      onPaid();
    } else if (answer.isResult("FAILED|CANCELLED")) {
      onDecline(answer);
    } else if (answer.isResult("PENDING")) {
      codes.add(answer);
      afterAThought(this::onCode);
    } else if (answer.state().equals("PENDING") && system.service().knowsSwitchback()) {
      retry(this::cancel);
    } else if (tries.element().isLastAtAWallet()) {
      tryNext();
    } else {
      keys += isImpatient ? 1 : 0;
      retry(this::pay);
    }
  }

  private void onDecline(Answer answer) {
    if (hasPaid || habit == Habit.GIVES_UP || habit == Habit.USES_COUPON) {
      load.leave(sale.order(), FinalAnswer.NOT_PAID);
      return;
    }
    if (system.service().knowsSwitchback()
        && system.upgraded().isDone()
        && random.nextInt(3) == 0) {
      relayLate(answer.channel());
    }
    tryNext();
  }

  /** The service passes on the provider's notice of the decline, by when it is old news. */
  private void relayLate(String channel) {
    Request report =
        system.authorised(
            Request.json(
                "/v1/payments/report",
                Map.of("order", sale.order(), "channel", channel, "status", "FAILED")));
    String daemon = system.anyNode(random).adminUrl();
    afterAThought(() -> load.http.send(daemon, report, TIMEOUT, unread -> {}));
  }

  /** At once, and in the end by card. */
  private void tryNext() {
    tries.remove();
    keys++;
    if (tries.isEmpty()) {
      tries.add(Try.CARD);
    }
    pay();
  }

  private void onCode() {
    if (habit == Habit.WALKS_AWAY) {
      load.leave(sale.order(), FinalAnswer.NOTHING);
    } else if (tries.size() > 1) {
      if (random.nextInt(3) == 0) {
        // The old code is paid while it is being replaced.
        load.http.after(random.nextInt(20), this::scanEveryCode);
      }
      tryNext();
    } else if (codes.size() == 1 && random.nextBoolean()) {
      // The page is refreshed.
      pay();
    } else if (scanEveryCode()) {
      onPaid();
    } else {
      tryNext();
    }
  }

  /** Whether one could be paid. A wrongly freed order shows as two charges. */
  private boolean scanEveryCode() {
    return !codes.stream().filter(this::scan).toList().isEmpty();
  }

  private boolean scan(Answer code) {
    Books books = system.sandbox().channel(code.channel()).books();
    try {
      if (books.get(code.number()).createdAt().plus(CODE_LIFETIME).isBefore(Instant.now())) {
        return false;
      }
      books.pay(code.number());
      return true;
    } catch (Refused closed) {
      return false;
    }
  }

  private void cancel() {
    Request cancel = Request.json("/_switchback/orders/" + sale.order() + "/cancel", Map.of());
    load.http.send(gateway(), cancel, TIMEOUT, anyReply -> pay());
  }

  private void onPaid() {
    scanEveryCode();
    boolean isFirst = !hasPaid;
    hasPaid = true;
    // Before leaving, so that the drill never sees nobody waiting before the refunds begin.
    if (isFirst) {
      load.refunds.mayRefund(sale, refundsRandom);
    }
    int awayMs = RETURN_AFTER_MS + random.nextInt(8000);
    if (isFirst && random.nextInt(30) == 0 && load.lastsAnother(awayMs)) {
      load.http.after(awayMs, this::payAgain);
    } else {
      load.leave(sale.order(), FinalAnswer.PAID);
    }
  }

  /** With the same request, under another key, or with none. */
  private void payAgain() {
    if (!codes.isEmpty() || random.nextBoolean()) {
      tries.clear();
      tries.add(Try.CARD);
      keys++;
      sendsKeys = random.nextBoolean();
    }
    pay();
  }

  private void afterAThought(Runnable step) {
    load.http.after(random.nextInt(LONGEST_THOUGHT_MS), step);
  }

  private void retry(Runnable step) {
    load.retry(backoff.nextMs(), step);
  }

  private @Nullable String key() {
    return sendsKeys ? lastKey() : null;
  }

  private String lastKey() {
    return sale.order() + "-" + keys;
  }

  private String gateway() {
    return system.anyNode(random).gatewayUrl();
  }
}
