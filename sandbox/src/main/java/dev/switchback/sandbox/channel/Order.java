package dev.switchback.sandbox.channel;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A line in a channel's books. Amounts are in fen, and an empty notify URL means no callback. */
public record Order(
    String number,
    String transactionId,
    String subject,
    long amount,
    String notifyUrl,
    Instant createdAt,
    State state,
    @Nullable Instant paidAt,
    List<Refund> refunds) {

  public enum State {
    /** Payable, though the customer has not yet opened it. */
    UNSCANNED,
    SCANNED,
    PAID,
    CLOSED,
    DECLINED
  }

  public record Refund(String number, String id, long amount, Instant at) {}

  public boolean isOpen() {
    return state == State.UNSCANNED || state == State.SCANNED;
  }

  public long refunded() {
    return refunds.stream().mapToLong(Refund::amount).sum();
  }

  /** When it was paid, or else created. */
  public Instant time() {
    return Objects.requireNonNullElse(paidAt, createdAt);
  }

  public Order withAmount(long other) {
    return new Order(
        number, transactionId, subject, other, notifyUrl, createdAt, state, paidAt, refunds);
  }

  public Order withState(State other) {
    return new Order(
        number, transactionId, subject, amount, notifyUrl, createdAt, other, paidAt, refunds);
  }

  Order paid(Instant at) {
    return new Order(
        number, transactionId, subject, amount, notifyUrl, createdAt, State.PAID, at, refunds);
  }

  Order with(Refund refund) {
    List<Refund> all = Stream.concat(refunds.stream(), Stream.of(refund)).toList();
    return new Order(
        number, transactionId, subject, amount, notifyUrl, createdAt, state, paidAt, all);
  }
}
