package dev.switchback.drill;

import dev.switchback.drill.Caller.Reply;
import dev.switchback.drill.Crowd.Told;
import dev.switchback.sandbox.channel.Books;
import dev.switchback.sandbox.channel.Refused;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;

/** Somebody who wants one order paid, and tries again until told how it stands. */
final class Customer {
  static final String ORDER_PREFIX = "order_";

  private static final Duration PATIENCE = Duration.ofSeconds(5);
  private static final Duration IMPATIENCE = Duration.ofSeconds(1);
  private static final long LONGEST_PAUSE_MS = 3000;

  /** Within the {@code unpaid_lifetime} of the drill's configuration. */
  private static final Duration CODE_LIFETIME = Duration.ofSeconds(6);

  private enum Habit {
    PAYS(750),
    /** Hangs up after a second, and presses the button again, which makes a new key. */
    IMPATIENT(180),
    USES_COUPON(10),
    DECLINED(30),
    SCANS_LATER(20),
    CHANGES_WALLET(5),
    WALKS_AWAY(5);

    final int perThousand;

    Habit(int perThousand) {
      this.perThousand = perThousand;
    }

    static Habit of(int roll) {
      int left = roll;
      for (Habit habit : values()) {
        left -= habit.perThousand;
        if (left < 0) {
          return habit;
        }
      }
      throw new IllegalArgumentException("the habits add up to less than " + roll);
    }
  }

  private final Crowd crowd;
  private final int number;
  private final String order;
  private final SplittableRandom random;
  private final int amount;
  private final boolean wantsCallback;
  private Habit habit;
  private int keys;
  private long pauseMs = 200;

  Customer(Crowd crowd, int number, SplittableRandom random, boolean mayUseCoupon) {
    this.crowd = crowd;
    this.number = number;
    this.random = random;
    order = ORDER_PREFIX + number;
    amount = 1 + random.nextInt(100_000);
    habit = Habit.of(random.nextInt(1000));
    if (habit == Habit.USES_COUPON && !mayUseCoupon) {
      habit = Habit.PAYS;
    }
    // Signing a callback costs the sandbox more than all the rest of a payment.
    wantsCallback = habit == Habit.SCANS_LATER || random.nextInt(100) == 0;
  }

  void begin() {
    if (habit != Habit.USES_COUPON) {
      pay();
      return;
    }
    crowd.usesCoupon(order);
    Object hold =
        Map.of(
            "payment_key",
            key(),
            "legs",
            List.of(Map.of("from", Crowd.COUPONS, "to", Crowd.SALES, "amount", 1)));
    Crowd.callLedger(
        crowd.rig,
        crowd.caller,
        random.nextInt(2),
        "/v1/holds",
        order,
        hold,
        reply -> {
          if (reply.status() == 201) {
            pay();
          } else {
            retry(this::begin);
          }
        });
  }

  private void pay() {
    String payer =
        switch (habit) {
          case PAYS, IMPATIENT, USES_COUPON -> "pays";
          case DECLINED -> "declined";
          case SCANS_LATER, CHANGES_WALLET, WALKS_AWAY -> "waits";
        };
    long sentMs = crowd.trace.nowMs();
    crowd.caller.post(
        gateway() + "/payments",
        Map.of("Idempotency-Key", key()),
        new TreeMap<>(
            Map.of(
                "out_trade_no", order, "amount", amount, "payer", payer, "notify", wantsCallback)),
        habit == Habit.IMPATIENT ? IMPATIENCE : PATIENCE,
        reply ->
            crowd.trace.tries.add(
                new Trace.Try(sentMs, crowd.trace.nowMs(), number, react(reply))));
  }

  /** Returns whether the answer told how the payment stands. */
  private boolean react(Reply reply) {
    if (reply.body().path("order_status").asText().equals("SUCCEEDED")
        || (reply.status() == 200 && reply.paymentStatus().equals("SUCCEEDED"))) {
      crowd.leave(order, Told.PAID);
    } else if (reply.status() == 402) {
      crowd.leave(order, Told.NOT_PAID);
    } else if (reply.status() == 200) {
      crowd.caller.after(
          random.nextInt(1500), () -> faceTheCode(reply.body().path("channel").asText()));
    } else {
      keys += habit == Habit.IMPATIENT ? 1 : 0;
      retry(this::pay);
      return false;
    }
    return true;
  }

  private void faceTheCode(String channel) {
    if (habit == Habit.CHANGES_WALLET) {
      cancel();
    } else {
      crowd.leave(
          order,
          habit == Habit.SCANS_LATER && scan(crowd.rig.sandbox().channel(channel).books())
              ? Told.PAID
              : Told.NOTHING);
    }
  }

  private boolean scan(Books books) {
    try {
      if (books.get(order).createdAt().plus(CODE_LIFETIME).isBefore(Instant.now())) {
        return false;
      }
      books.pay(order);
      return true;
    } catch (Refused closed) {
      return false;
    }
  }

  private void cancel() {
    crowd.caller.post(
        gateway() + "/_switchback/payments/" + key() + "/cancel",
        Map.of(),
        Map.of(),
        PATIENCE,
        reply -> {
          if (reply.status() == 404 || reply.paymentStatus().matches("CANCELLED|FAILED|RELEASED")) {
            habit = Habit.PAYS;
            keys++;
            pay();
          } else {
            retry(this::cancel);
          }
        });
  }

  private void retry(Runnable step) {
    pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS);
    crowd.caller.after(pauseMs / 2 + random.nextLong(pauseMs), step);
  }

  private String key() {
    return order + "-" + keys;
  }

  private String gateway() {
    return crowd.rig.sites().get(random.nextInt(2)).gatewayUrl();
  }
}
