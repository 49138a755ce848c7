package dev.switchback.sandbox.channel;

import dev.switchback.sandbox.web.Listener;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;

/** A simulated provider: books, callbacks and faults, behind a port of its own. */
public abstract class Channel implements AutoCloseable {
  private final String name;
  private final Listener.Address address;
  private final Faults faults;
  private final Wire wire;
  private final Callbacks callbacks;
  private final Books books;
  private final Listener listener;
  private volatile Duration skew = Duration.ZERO;

  protected Channel(
      String name, String transactionPrefix, RefundChecks checks, Listener.Address address) {
    this.name = name;
    this.address = address;
    faults = new Faults(name.hashCode());
    wire = new Wire(faults);
    callbacks = new Callbacks(faults, this::isAcknowledgement);
    books = new Books(this, transactionPrefix, checks);
    listener = new Listener(address, routes -> wire.mount(routes, protocols(), false));
  }

  /** The callback for this order, signed and not sent. */
  public abstract Notification notification(Order order);

  /** The notice of this refund, signed and not sent. */
  public Notification notification(Order order, Order.Refund refund) {
    throw new UnsupportedOperationException(name + " sends no notices of refunds");
  }

  /** The day's statement, as the provider's download holds it. Days are in its {@link #zone}. */
  public abstract byte[] statement(LocalDate day);

  public ZoneOffset zone() {
    return Days.ZONE;
  }

  protected abstract Protocol protocol();

  protected abstract boolean isAcknowledgement(HttpResponse<String> answer);

  /** The number by which the provider knows the order. Most take the merchant's. */
  public String reference(Order order) {
    return order.number();
  }

  public String reference(Order.Refund refund) {
    return refund.number();
  }

  /** Called before the plain protocol creates an order, with the product that it was asked for. */
  protected void choose(String product, String number) {
    Refused.unless(product.isEmpty(), name + " has no product " + product);
  }

  protected void announce(Order paid) {
    callbacks.send(paid.notifyUrl(), () -> notification(paid));
  }

  /** Called once an unpaid order is closed, for a channel that tells of that. */
  protected void announceClosed(Order closed) {}

  /** Called at each change of a refund, for a channel that sends notices of them. */
  protected void announce(Order order, Order.Refund refund) {}

  private List<Protocol> protocols() {
    return List.of(protocol(), new PlainProtocol(this));
  }

  protected final Listener backupHost(Listener.Address backup) {
    return new Listener(backup, routes -> wire.mount(routes, protocols(), true));
  }

  public void open() {
    listener.open();
  }

  public void inject(Fault fault) {
    inject(fault, 1);
  }

  /** The fault strikes at this rate, from 0 to 1, until the channel is healed. */
  public void inject(Fault fault, double rate) {
    if (!(rate >= 0 && rate <= 1)) {
      throw new IllegalArgumentException("a rate is between 0 and 1");
    }
    if (fault == Fault.REFUSE) {
      requireWholeRefusal(rate == 0 || rate == 1);
      Runnable change = rate == 0 ? listener::open : listener::close;
      change.run();
    }
    faults.setRate(fault, rate);
  }

  /** The fault strikes on its next {@code count} occasions. */
  public void injectNext(Fault fault, int count) {
    requireWholeRefusal(fault != Fault.REFUSE);
    faults.setNext(fault, count);
  }

  private static void requireWholeRefusal(boolean isWhole) {
    if (!isWhole) {
      throw new IllegalArgumentException(
          "a closed port refuses all: refuse takes no rate or count");
    }
  }

  public void skewClock(Duration ahead) {
    skew = ahead;
  }

  public void heal() {
    faults.clear();
    skew = Duration.ZERO;
    listener.open();
  }

  public final Instant now() {
    return Instant.now().plus(skew);
  }

  public String name() {
    return name;
  }

  public String url() {
    return address.url();
  }

  public int port() {
    return address.port();
  }

  /** Where a customer pays the order; what its QR code would hold. */
  public String payUrl(Order order) {
    return url() + "/pay/" + order.number().replace("|", "%7C");
  }

  public Books books() {
    return books;
  }

  public Faults faults() {
    return faults;
  }

  public Callbacks callbacks() {
    return callbacks;
  }

  /** How many requests have arrived. */
  public long calls() {
    return wire.calls();
  }

  /** How many requests {@link Fault#DROP_AND_CHARGE} has dropped and not yet carried out. */
  public long unlanded() {
    return wire.unlanded();
  }

  @Override
  public void close() {
    listener.close();
    callbacks.stop();
  }
}
