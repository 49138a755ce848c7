package dev.switchback.sandbox.cashier;

import static java.util.Objects.requireNonNull;

import dev.switchback.sandbox.bank.Bank;
import dev.switchback.sandbox.channel.Channel;
import dev.switchback.sandbox.channel.ChannelClient;
import dev.switchback.sandbox.web.Listener;
import io.javalin.config.RoutesConfig;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The cashier as its owner deploys it: one instance that knows both card channels, and one more for
 * each of them alone. It brings the second card channel, an aggregator.
 */
public final class CashierSite implements AutoCloseable {
  public static final int PORTS = 4;

  private final Bank aggregator;
  private final Cashier service;
  private final Listener usual;
  private final Map<Channel, Listener> byCardChannel = new LinkedHashMap<>();

  /** Takes four addresses: the usual instance, the bank's, the aggregator's, and the aggregator. */
  public CashierSite(
      Path dir,
      Supplier<Listener.Address> addresses,
      Channel wechat,
      Channel alipay,
      Channel bank) {
    Listener.Address usualAddress = addresses.get();
    Listener.Address forBank = addresses.get();
    Listener.Address forAggregator = addresses.get();
    aggregator = new Bank("aggregator", "7200", dir.resolve("aggregator"), addresses.get());
    service =
        new Cashier(
            usualAddress.url(), Map.of("WX_NATIVE", client(wechat), "ALI_QR", client(alipay)));
    usual = instance(usualAddress, List.of(bank, aggregator));
    byCardChannel.put(bank, instance(forBank, List.of(bank)));
    byCardChannel.put(aggregator, instance(forAggregator, List.of(aggregator)));
  }

  private Listener instance(Listener.Address address, List<Channel> cardChannels) {
    return new Listener(address, routes(cardChannels));
  }

  /** What an instance serves that gives cards to these channels in turn. */
  public Consumer<RoutesConfig> routes(List<Channel> cardChannels) {
    List<ChannelClient> cards = cardChannels.stream().map(CashierSite::client).toList();
    return routes -> service.mount(routes, cards);
  }

  private static ChannelClient client(Channel channel) {
    return new ChannelClient(channel.name(), channel.url());
  }

  public void open() {
    usual.open();
    byCardChannel.values().forEach(Listener::open);
  }

  public Cashier service() {
    return service;
  }

  public Channel aggregator() {
    return aggregator;
  }

  /** The instance that chooses a card's channel by itself. */
  public String url() {
    return usual.url();
  }

  /** The instance that sends every card to this channel. */
  public String urlFor(Channel cardChannel) {
    return requireNonNull(byCardChannel.get(cardChannel), "not a card channel").url();
  }

  @Override
  public void close() {
    usual.close();
    byCardChannel.values().forEach(Listener::close);
  }
}
