package dev.switchback.sandbox.channel;

import dev.switchback.sandbox.channel.Order.Refund;
import dev.switchback.sandbox.channel.Order.RefundState;
import dev.switchback.sandbox.channel.Order.State;
import dev.switchback.sandbox.channel.Refused.Reason;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What one channel really charged. Like a real provider it de-duplicates by order number, and knows
 * nothing of the other channels.
 */
public final class Books {
  public static final Duration PAYABLE_FOR = Duration.ofHours(2);

  private static final int MAX_ORDERS = 2_000_000;
  private static final int MAX_REFUNDS = 50;
  private static final long MAX_AMOUNT = 10_000_000_000L;

  /** A row of a statement: a payment, or else one of its refunds. */
  public record Movement(Instant at, Order order, @Nullable Refund refund) {
    public long paid() {
      return refund == null ? order.amount() : 0;
    }

    public long refunded() {
      return refund == null ? 0 : refund.amount();
    }

    /** 0.6%, rounded to a fen, and given back with a refund. */
    public long fee() {
      return (paid() * 6 + 500) / 1000 - (refunded() * 6 + 500) / 1000;
    }
  }

  private final Map<String, Order> orders = new LinkedHashMap<>();
  private final Map<String, String> orderByRefund = new HashMap<>();
  private final Channel channel;
  private final String idPrefix;
  private final RefundChecks checks;
  private long lastId;

  Books(Channel channel, String idPrefix, RefundChecks checks) {
    this.channel = channel;
    this.idPrefix = idPrefix;
    this.checks = checks;
  }

  /** Repeating a create is harmless while the order is open and the amount is the same. */
  public synchronized Order create(String number, String subject, long amount, String notifyUrl) {
    Refused.unless(amount > 0 && amount <= MAX_AMOUNT, "the amount is out of range");
    requireUrl(notifyUrl);
    Order known = orders.get(number);
    if (known == null || known.state() == State.DECLINED) {
      return store(draft(number, subject, amount, notifyUrl));
    }
    if (known.amount() != amount && known.state() != State.CLOSED) {
      throw new Refused(Reason.NUMBER_USED, "the order exists with another amount");
    }
    return open(number);
  }

  public synchronized Order scan(String number) {
    return store(open(number).withState(State.SCANNED));
  }

  public Order pay(String number) {
    return pay(number, channel.now());
  }

  public synchronized Order pay(String number, Instant at) {
    Order order = open(number);
    if (at.isAfter(order.createdAt().plus(PAYABLE_FOR))) {
      throw new Refused(Reason.CLOSED, "the order has expired");
    }
    Order paid = store(order.paid(at));
    channel.announce(paid);
    return paid;
  }

  public synchronized Order decline(String number) {
    return store(open(number).withState(State.DECLINED));
  }

  public synchronized Order close(String number) {
    Order order = get(number);
    return order.isOpen() || order.state() == State.PAID ? shut(open(number)) : order;
  }

  private Order shut(Order open) {
    Order closed = store(open.withState(State.CLOSED));
    channel.announceClosed(closed);
    return closed;
  }

  /** Closes the number even if it is unknown, so that a create still on its way cannot charge. */
  synchronized Order bar(String number) {
    Order order = orders.containsKey(number) ? get(number) : draft(number, "", 0, "");
    return order.isOpen() ? shut(order) : order;
  }

  public Refund refund(String number, String refundNumber, long amount) {
    return refund(number, refundNumber, amount, "");
  }

  /**
   * Without an amount, it refunds all that is left. Where the channel checks, a refund number that
   * was used before gives the first refund again.
   */
  public synchronized Refund refund(
      String number, String refundNumber, @Nullable Long asked, String notifyUrl) {
    Refused.unless(!refundNumber.isEmpty(), "a refund needs a number");
    Refused.unless(asked == null || asked > 0, "a refund's amount is above zero");
    requireUrl(notifyUrl);
    Order order = get(number);
    if (order.state() != State.PAID) {
      throw new Refused(Reason.NOT_PAID, "the order is not paid");
    }
    Refund earlier = checks == RefundChecks.NONE ? null : order.refund(refundNumber).orElse(null);
    if (earlier != null) {
      Refused.unless(
          asked == null || asked == earlier.amount(), "the refund exists with another amount");
      return earlier;
    }
    Refused.unless(
        checks != RefundChecks.ONCE_A_MERCHANT || !orderByRefund.containsKey(refundNumber),
        "the refund number belongs to another order");
    long amount = refundable(order, asked);
    RefundState state =
        channel.faults().strikes(Fault.HOLD_REFUND) ? RefundState.PROCESSING : RefundState.SUCCESS;
    orderByRefund.put(refundNumber, number);
    Instant now = channel.now();
    return book(order, new Refund(refundNumber, nextId(), amount, notifyUrl, state, now, now));
  }

  private long refundable(Order order, @Nullable Long asked) {
    long left = order.amount() - order.refunded();
    long amount = asked == null ? left : asked;
    boolean isExcess = amount > left && checks != RefundChecks.NONE;
    if (amount <= 0 || isExcess || order.refunds().size() == MAX_REFUNDS) {
      throw new Refused(Reason.REFUND_TOO_LARGE, "the refund exceeds what is left of the payment");
    }
    return amount;
  }

  /** Moves on a refund that {@link Fault#HOLD_REFUND} held, or one that is ABNORMAL. */
  public synchronized Refund endRefund(String number, String refundNumber, RefundState state) {
    Refund refund = getRefund(number, refundNumber);
    Refused.unless(refund.isOpen(), "the refund has ended as " + refund.state());
    return book(get(number), refund.moved(state, channel.now()));
  }

  private Refund book(Order order, Refund refund) {
    channel.announce(store(order.with(refund)), refund);
    return refund;
  }

  public Refund getRefund(String number, String refundNumber) {
    return get(number)
        .refund(refundNumber)
        .orElseThrow(() -> new Refused(Reason.NOT_FOUND, "no such refund"));
  }

  /** The order that was last refunded under this number. */
  public synchronized Optional<Order> findByRefund(String refundNumber) {
    return Optional.ofNullable(orderByRefund.get(refundNumber)).flatMap(this::find);
  }

  public synchronized Optional<Order> find(String number) {
    return Optional.ofNullable(orders.get(number));
  }

  public Order get(String number) {
    return find(number).orElseThrow(() -> new Refused(Reason.NOT_FOUND, "no such order"));
  }

  public synchronized List<Order> orders() {
    return List.copyOf(orders.values());
  }

  public List<Order> charges() {
    return orders().stream().filter(order -> order.state() == State.PAID).toList();
  }

  /** With each refund on the day that it arrived. */
  public List<Movement> movements(LocalDate day) {
    return movements(day, Refund::hasArrived, Refund::at);
  }

  /** With each refund on the day that it was accepted, whatever became of it. */
  public List<Movement> acceptedMovements(LocalDate day) {
    return movements(day, refund -> true, Refund::acceptedAt);
  }

  private List<Movement> movements(
      LocalDate day, Predicate<Refund> isListed, Function<Refund, Instant> time) {
    List<Movement> movements = new ArrayList<>();
    for (Order order : charges()) {
      movements.add(new Movement(order.time(), order, null));
      order.refunds().stream()
          .filter(isListed)
          .forEach(refund -> movements.add(new Movement(time.apply(refund), order, refund)));
    }
    return movements.stream()
        .filter(movement -> LocalDate.ofInstant(movement.at(), channel.zone()).equals(day))
        .sorted(Comparator.comparing(Movement::at))
        .toList();
  }

  private Order open(String number) {
    Order order = get(number);
    return switch (order.state()) {
      case UNSCANNED, SCANNED -> order;
      case PAID -> throw new Refused(Reason.PAID, "the order is paid");
      case CLOSED, DECLINED -> throw new Refused(Reason.CLOSED, "the order is closed");
    };
  }

  private Order draft(String number, String subject, long amount, String notifyUrl) {
    if (orders.size() >= MAX_ORDERS) {
      throw new Refused(Reason.FULL, "the books are full; restart the sandbox");
    }
    Instant now = channel.now();
    return new Order(
        number, nextId(), subject, amount, notifyUrl, now, State.UNSCANNED, null, List.of());
  }

  private static void requireUrl(String notifyUrl) {
    Refused.unless(notifyUrl.isEmpty() || notifyUrl.matches("https?://\\S+"), "bad notify_url");
  }

  private String nextId() {
    return "%s%024d".formatted(idPrefix, ++lastId);
  }

  private Order store(Order order) {
    orders.put(order.number(), order);
    return order;
  }
}
