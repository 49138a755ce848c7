package dev.switchback.drill;

import dev.switchback.drill.Service.Answer;
import dev.switchback.drill.Service.Sale;
import java.time.Duration;
import java.util.SplittableRandom;

/** Somebody who asks for one refund under one key, and repeats that until told how it stands. */
final class Merchant {
  /**
   * A refund under one key.
   *
   * @param fits whether it is within the payment even if all the order's other refunds are made
   */
  record Wish(String order, String number, String key, long amount, boolean fits) {}

  enum Told {
    /** Under this key, or under another of the same number. */
    REFUNDED,
    TOO_MUCH,
    ORDER_NOT_PAID,
    FAILED
  }

  private final RefundLoad load;
  private final Sale sale;
  private final Wish wish;
  private final SplittableRandom random;
  private final Backoff backoff;
  private final Duration timeout;

  Merchant(RefundLoad load, Sale paid, Wish wish, SplittableRandom random) {
    this.load = load;
    this.wish = wish;
    this.random = random;
    sale = new Sale(paid.order(), paid.amount(), random.nextInt(10) == 0, paid.encoding());
    backoff = new Backoff(random);
    timeout = random.nextBoolean() ? Customer.SHORT_TIMEOUT : Customer.TIMEOUT;
  }

  void ask() {
    Service service = load.system.service();
    load.requests.incrementAndGet();
    load.http.send(
        load.system.anyNode(random).gatewayUrl(),
        service.refund(sale, wish),
        timeout,
        reply -> react(service.read(reply)));
  }

  private void react(Answer answer) {
    if (answer.state().equals("SUCCEEDED")) {
      load.leave(wish, Told.REFUNDED);
    } else if (answer.refusal().equals("refund_exceeds_payment")) {
      load.leave(wish, Told.TOO_MUCH);
      // Just after Redis is back, a success that the customer has heard may still be unrecorded.
      // The answer then says IN_FLIGHT, with a Retry-After.
    } else if (answer.refusal().equals("order_not_paid") && !answer.state().equals("IN_FLIGHT")) {
      load.leave(wish, Told.ORDER_NOT_PAID);
    } else if (answer.isResult("FAILED|CANCELLED")) {
      load.leave(wish, Told.FAILED);
    } else {
      load.http.after(backoff.nextMs(), this::ask);
    }
  }
}
