package dev.switchback.system.unchanged;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.sandbox.CashierClient.ALIPAY;
import static dev.switchback.system.sandbox.CashierClient.CARD;
import static dev.switchback.system.sandbox.CashierClient.WECHAT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.sandbox.Sandbox;
import dev.switchback.sandbox.cashier.Encoding;
import dev.switchback.sandbox.channel.Channel;
import dev.switchback.sandbox.channel.Fault;
import dev.switchback.system.sandbox.CashierClient;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/** Breaks channels in each way in turn, while customers pay and try again. */
record Storm(Sandbox sandbox, String gatewayUrl, List<Channel> victims, Runnable afterHealing) {
  private static final Executor THREAD_EACH = task -> new Thread(task, "customer").start();

  /** Its orders start with {@code prefix}. */
  List<Customer> run(String prefix) {
    return Stream.of(Fault.values()).flatMap(fault -> endure(fault, prefix).stream()).toList();
  }

  /** Ends once each customer has been served or locked out. */
  @SuppressWarnings("EnumOrdinal") // Only to vary the formats from fault to fault.
  List<Customer> endure(Fault fault, String prefix) {
    List<Customer> customers = new ArrayList<>();
    for (String way : List.of(WECHAT, ALIPAY, CARD, CARD, CARD)) {
      Encoding[] formats = Encoding.values();
      Encoding format = formats[(fault.ordinal() + customers.size()) % formats.length];
      CashierClient client = new CashierClient(gatewayUrl, format);
      String order = "%s-%s-%d".formatted(prefix, fault.label(), customers.size());
      customers.add(new Customer(client, fault, order, way));
    }
    Customer doubleClicker = customers.get(customers.size() - 1);

    victims.forEach(channel -> channel.inject(fault));
    payAtOnce(Stream.concat(customers.stream(), Stream.of(doubleClicker)).toList());
    victims.forEach(Channel::heal);
    eventually(() -> assertThat(victims).allMatch(channel -> channel.unlanded() == 0));
    afterHealing.run();
    eventually(
        () -> {
          payAtOnce(customers.stream().filter(Customer::wouldTryAgain).toList());
          assertThat(customers).noneMatch(Customer::wouldTryAgain);
        });
    return customers;
  }

  private void payAtOnce(List<Customer> customers) {
    customers.stream()
        .map(customer -> CompletableFuture.runAsync(customer::pressPay, THREAD_EACH))
        .toList()
        .forEach(CompletableFuture::join);
    customers.forEach(this::scanEveryCode);
  }

  /** A customer's wallet reaches the provider even while the merchant cannot. */
  private void scanEveryCode(Customer customer) {
    Channel wallet = customer.way().equals(WECHAT) ? sandbox.wechat() : sandbox.alipay();
    customer.qrCodes().stream()
        .filter(number -> wallet.books().get(number).isOpen())
        .forEach(wallet.books()::pay);
  }
}
