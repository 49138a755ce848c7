package dev.switchback.payment;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which attempts to list. An absent or empty part matches anything.
 *
 * @param names an attempt must have them all
 * @param from when it began at the earliest
 * @param before it began before this
 */
public record PaymentFilter(
    Set<AttemptKind> kinds,
    List<Name> names,
    @Nullable String identity,
    Set<PaymentState> states,
    @Nullable String channel,
    boolean onlyConflicts,
    @Nullable Instant from,
    @Nullable Instant before) {

  public enum By {
    ATTEMPT,
    KEY,
    /** The order's attempts to pay and to refund. */
    ORDER,
    /** Any of those, or a reference, a refund's number or a part's. */
    ANYTHING
  }

  public record Name(By by, String text) {}

  public static PaymentFilter named(By by, String text) {
    return new PaymentFilter(
        Set.of(), List.of(new Name(by, text)), null, Set.of(), null, false, null, null);
  }

  PaymentFilter of(AttemptKind kind, String identity) {
    return new PaymentFilter(
        Set.of(kind), names, identity, states, channel, onlyConflicts, from, before);
  }

  PaymentFilter in(Set<PaymentState> states) {
    return new PaymentFilter(kinds, names, identity, states, channel, onlyConflicts, from, before);
  }

  PaymentFilter inConflict() {
    return new PaymentFilter(kinds, names, identity, states, channel, true, from, before);
  }
}
