package dev.switchback.payment;

import static dev.switchback.payment.AttemptKind.PAYMENT;
import static dev.switchback.payment.AttemptKind.REFUND;

import dev.switchback.Refusal;
import dev.switchback.payment.PaymentFilter.By;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gathers all that happened to one order. */
record Orders(Histories histories) {
  static final int MOST_SHOWN = 200;

  private static final Set<PaymentState> NOT_UNPAID =
      Set.copyOf(PaymentState.that(state -> state.kind() != PaymentState.Kind.UNPAID));
  private static final Comparator<PaymentHistory> NEWEST_FIRST =
      Comparator.<PaymentHistory>comparingLong(one -> one.record().createdMs())
          .thenComparing(one -> one.record().attempt())
          .reversed();

  /**
   * @param order absent where attempts have only a key
   * @param refunds those inside no attempt
   * @param omitted how many older attempts and refunds are left out; absent if none
   */
  record Order(
      @Nullable String order,
      @Nullable String identity,
      Standing standing,
      List<PaymentHistory> attempts,
      List<PaymentHistory> refunds,
      @Nullable Integer omitted) {}

  Optional<Order> withAttempt(String id) {
    Payment attempt = histories.of(id).map(PaymentHistory::record).orElse(null);
    if (attempt == null) {
      return Optional.empty();
    }
    if (attempt.order() != null) {
      return numbered(
          attempt.order(), attempt.identity().isEmpty() ? null : attempt.identity(), true);
    }
    PaymentFilter siblings =
        attempt.key() == null
            ? PaymentFilter.named(By.ATTEMPT, id)
            : PaymentFilter.named(By.KEY, attempt.key());
    return gather(
        null, attempt.identity(), List.of(siblings.of(attempt.kind(), attempt.identity())));
  }

  /** The identity may be left out where the order has only one. */
  Optional<Order> numbered(String order, @Nullable String identity) {
    return numbered(order, identity, false);
  }

  private Optional<Order> numbered(String order, @Nullable String wanted, boolean mayHaveNone) {
    List<String> known = histories.identitiesOf(order);
    if (wanted == null && known.size() > 1 && !known.contains("") && !mayHaveNone) {
      throw new Refusal("several identities have an order of that number; name the identity");
    }
    String identity = wanted != null ? wanted : known.size() == 1 ? known.get(0) : "";
    PaymentFilter all = PaymentFilter.named(By.ORDER, order);
    List<PaymentFilter> parts =
        new ArrayList<>(List.of(all.of(PAYMENT, identity), all.of(REFUND, identity)));
    // A success that was never sent has no identity. Among several, only its conflict concerns all.
    if (!identity.isEmpty() && known.contains(identity) && !known.contains("")) {
      parts.add(known.size() == 1 ? all.of(PAYMENT, "") : all.of(PAYMENT, "").inConflict());
    }
    return gather(order, identity, parts);
  }

  private Optional<Order> gather(
      @Nullable String order, String identity, List<PaymentFilter> parts) {
    Set<PaymentHistory> found = new TreeSet<>(NEWEST_FIRST);
    int omitted = 0;
    for (PaymentFilter part : parts) {
      int before = found.size();
      found.addAll(newest(part));
      if (found.size() - before == MOST_SHOWN) {
        // An order may be tried without end, which must not hide what decides its standing.
        found.addAll(newest(part.in(NOT_UNPAID)));
        found.addAll(newest(part.inConflict()));
        omitted += histories.count(part, Integer.MAX_VALUE) - (found.size() - before);
      }
    }
    if (found.isEmpty()) {
      return Optional.empty();
    }
    List<PaymentHistory> attempts = found.stream().filter(one -> !one.record().isRefund()).toList();
    List<PaymentHistory> refunds = found.stream().filter(one -> one.record().isRefund()).toList();
    Set<String> inside =
        attempts.stream()
            .flatMap(attempt -> attempt.refunds().stream())
            .map(refund -> refund.record().attempt())
            .collect(Collectors.toSet());
    return Optional.of(
        new Order(
            order,
            identity.isEmpty() ? null : identity,
            Standing.of(attempts, refunds),
            attempts,
            refunds.stream().filter(one -> !inside.contains(one.record().attempt())).toList(),
            omitted > 0 ? omitted : null));
  }

  private List<PaymentHistory> newest(PaymentFilter filter) {
    return histories.list(filter, Slice.newest(MOST_SHOWN));
  }
}
