package dev.switchback.drill;

import static dev.switchback.drill.Audit.cases;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static java.util.stream.Collectors.toSet;

import dev.switchback.drill.Audit.Charge;
import dev.switchback.drill.Audit.Check;
import dev.switchback.drill.Merchant.Told;
import dev.switchback.drill.Merchant.Wish;
import dev.switchback.payment.AttemptKind;
import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import dev.switchback.sandbox.Sandbox;
import dev.switchback.sandbox.channel.Channel;
import dev.switchback.sandbox.channel.Order;
import dev.switchback.sql.Database;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The audit's promises about refunds. */
final class RefundAudit {
  record Refund(String order, String number, String channel, long amount) {}

  /**
   * An attempt in the journal.
   *
   * @param delivered whether the merchant's webhook got the event of its last state
   */
  record Recorded(String attempt, Refund refund, PaymentState state, boolean delivered) {}

  /**
   * @param made by the channels' books
   * @param announced by {@code refund.succeeded} events, once for each attempt
   */
  record Facts(
      List<Refund> made,
      List<Recorded> attempts,
      List<Refund> announced,
      Map<Wish, Told> answers,
      int merchantsWaiting,
      long openConflicts) {}

  private RefundAudit() {}

  static Facts gather(RefundLoad load, WebhookReceiver events, Database database) {
    Sandbox sandbox = load.system.sandbox();
    List<Refund> made = new ArrayList<>();
    for (Channel channel : sandbox.channels()) {
      for (Order line : channel.books().orders()) {
        for (Order.Refund refund : line.refunds()) {
          String order = sandbox.merchantOrder(line);
          if (refund.isMade() && order.startsWith(Customer.ORDER_PREFIX)) {
            made.add(
                new Refund(order, sandbox.merchantRefund(refund), channel.name(), refund.amount()));
          }
        }
      }
    }
    List<Recorded> attempts =
        database.read(
            handle ->
                handle
                    .select("SELECT record FROM payments WHERE kind = 'refund'")
                    .map((row, context) -> recorded(Payment.parse(row.getString(1)), events))
                    .list());
    return new Facts(
        made,
        attempts,
        events.announcedRefunds(),
        load.answers(),
        load.waiting(),
        Audit.openConflicts(database, AttemptKind.REFUND));
  }

  private static Recorded recorded(Payment attempt, WebhookReceiver events) {
    Refund refund =
        new Refund(
            String.valueOf(attempt.order()),
            String.valueOf(attempt.lock()),
            attempt.channel(),
            requireNonNullElse(attempt.movedAmount(), 0L));
    return new Recorded(
        attempt.attempt(), refund, attempt.state(), events.wasToldRightOf("refund", attempt));
  }

  static List<Check> of(Facts facts, List<Charge> charges) {
    Map<String, Long> timesMade =
        facts.made.stream().collect(groupingBy(Refund::number, counting()));
    List<Refund> journalled =
        facts.attempts.stream()
            .filter(attempt -> attempt.state == PaymentState.SUCCEEDED)
            .map(Recorded::refund)
            .toList();
    return List.of(
        new Check(
            "Refunds are put to the test",
            "drill without a refund",
            facts.made.isEmpty() ? List.of("this one") : List.of()),
        new Check(
            "No refund is made twice",
            "refunds made twice",
            cases(timesMade.keySet(), number -> timesMade.getOrDefault(number, 0L) > 1)),
        new Check(
            "No order is refunded above its payment",
            "orders refunded above their payment",
            overRefunded(facts.made, charges)),
        new Check(
            "Every refund goes to the channel that was paid",
            "refunds on another channel",
            misdirected(facts, charges)),
        // The wallets refuse an excess themselves, so one that got past the guard is not in their
        // books. No fault of the drill makes a refund fail.
        new Check(
            "No channel has to refuse a refund",
            "refunds refused by a channel",
            cases(facts.attempts, attempt -> attempt.state == PaymentState.FAILED)),
        new Check(
            "Every refund is in the journal",
            "refunds missing from the journal",
            unmatched(facts.made, journalled)),
        new Check(
            "Every journalled refund was made",
            "journalled refunds that were not made",
            unmatched(journalled, facts.made)),
        new Check(
            "No merchant is misinformed",
            "merchants told the wrong result",
            misinformed(facts.answers, timesMade.keySet())),
        new Check(
            "No refund is left open",
            "refunds left open",
            Audit.leftOpen(
                cases(facts.attempts, attempt -> !attempt.state.isSettled()),
                facts.merchantsWaiting,
                "merchants",
                facts.openConflicts)),
        new Check(
            "Every refund's event is delivered",
            "events of refunds not delivered",
            cases(facts.attempts, attempt -> attempt.state.isSettled() && !attempt.delivered)),
        new Check(
            "Every announced refund was made",
            "announced refunds that were not made",
            unmatched(facts.announced, facts.made)));
  }

  private static List<String> overRefunded(List<Refund> made, List<Charge> charges) {
    Map<String, Long> paid = new HashMap<>();
    charges.forEach(charge -> paid.merge(charge.order(), charge.amount(), Math::max));
    Map<String, Long> refunded =
        made.stream().collect(groupingBy(Refund::order, summingLong(Refund::amount)));
    return cases(
        refunded.keySet(),
        order -> refunded.getOrDefault(order, 0L) > paid.getOrDefault(order, 0L));
  }

  /** Attempts count too, since a channel books no refund of an order that it does not know. */
  private static List<String> misdirected(Facts facts, List<Charge> charges) {
    Set<List<String>> paidOn =
        charges.stream().map(charge -> List.of(charge.order(), charge.channel())).collect(toSet());
    return cases(
        Stream.concat(facts.made.stream(), facts.attempts.stream().map(Recorded::refund))
            .collect(toSet()),
        refund -> !paidOn.contains(List.of(refund.order, refund.channel)));
  }

  /** One key may be refused and another then make the refund, once a reservation is given back. */
  private static List<String> misinformed(Map<Wish, Told> answers, Set<String> made) {
    Set<String> toldRefunded =
        answers.keySet().stream()
            .filter(wish -> answers.get(wish) == Told.REFUNDED)
            .map(Wish::number)
            .collect(toSet());
    return cases(
        answers.entrySet(),
        answer -> {
          Wish wish = answer.getKey();
          boolean isHidden = made.contains(wish.number()) && !toldRefunded.contains(wish.number());
          return switch (answer.getValue()) {
            case REFUNDED -> !made.contains(wish.number());
            case TOO_MUCH -> wish.fits() || isHidden;
            case FAILED -> isHidden;
            case ORDER_NOT_PAID -> true;
          };
        });
  }

  /** Each of the others matches once, so a second success for one refund is left over. */
  private static List<String> unmatched(Collection<Refund> refunds, Collection<Refund> others) {
    Map<Refund, Integer> spare = new HashMap<>();
    others.forEach(other -> spare.merge(other, 1, Integer::sum));
    return cases(refunds, refund -> spare.merge(refund, -1, Integer::sum) < 0);
  }
}
