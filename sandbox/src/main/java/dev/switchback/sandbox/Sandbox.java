package dev.switchback.sandbox;

import dev.switchback.sandbox.alipay.Alipay;
import dev.switchback.sandbox.bank.Bank;
import dev.switchback.sandbox.channel.Channel;
import dev.switchback.sandbox.channel.Order;
import dev.switchback.sandbox.shop.Shop;
import dev.switchback.sandbox.web.Listener;
import dev.switchback.sandbox.wechat.WechatPay;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** Three simulated channels, a payment service in front of them, and the switches for faults. */
public final class Sandbox implements AutoCloseable {
  private final Listener shopListener;
  private final Listener control;
  private final WechatPay wechat;
  private final Alipay alipay;
  private final Bank bank;
  private final Shop shop;
  private volatile String callbackBase;

  private Sandbox(Path dir, Supplier<Listener.Address> addresses) {
    Listener.Address shopAddress = addresses.get();
    control = new Listener(addresses.get(), routes -> new ControlApi(this).mount(routes));
    wechat = new WechatPay(dir.resolve("wechat"), addresses.get(), addresses.get());
    alipay = new Alipay(dir.resolve("alipay"), addresses.get());
    bank = new Bank(dir.resolve("bank"), addresses.get());
    Map<String, String> urls = new LinkedHashMap<>();
    channels().forEach(channel -> urls.put(channel.name(), channel.url()));
    shop = new Shop(urls);
    shopListener = new Listener(shopAddress, shop::mount);
    callbackBase = shopAddress.url();
  }

  /** Listens on loopback, and writes the merchant's key files under {@code dir}. */
  public static Sandbox start(Path dir, IntSupplier ports) {
    return listen(dir, () -> new Listener.Address("127.0.0.1", "127.0.0.1", ports.getAsInt()));
  }

  /** Takes six addresses: shop, control, WeChat Pay and its backup, Alipay, bank. */
  static Sandbox listen(Path dir, Supplier<Listener.Address> addresses) {
    Sandbox sandbox = new Sandbox(dir, addresses);
    try {
      sandbox.channels().forEach(Channel::open);
      sandbox.shopListener.open();
      sandbox.control.open();
      return sandbox;
    } catch (RuntimeException e) {
      sandbox.close();
      throw e;
    }
  }

  /** From now on the shop's orders send their callbacks to this gateway. */
  public void sendCallbacksTo(String gatewayUrl) {
    callbackBase = gatewayUrl;
    shop.sendCallbacksTo(gatewayUrl);
  }

  /** The {@code channels}, {@code routes} and {@code payments} of a Switchback in front of this. */
  public String switchbackConfig() {
    return SwitchbackConfig.render(this, callbackBase);
  }

  /** The order numbers that were paid on more than one channel. */
  public List<String> chargedTwice() {
    Set<String> seen = new HashSet<>();
    return channels().stream()
        .flatMap(channel -> channel.books().charges().stream())
        .map(Order::number)
        .filter(number -> !seen.add(number))
        .distinct()
        .toList();
  }

  public List<Channel> channels() {
    return List.of(wechat, alipay, bank);
  }

  public Channel channel(String name) {
    return channels().stream()
        .filter(channel -> channel.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("the channels are wechat, alipay, bank"));
  }

  public WechatPay wechat() {
    return wechat;
  }

  public Alipay alipay() {
    return alipay;
  }

  public Bank bank() {
    return bank;
  }

  public Shop shop() {
    return shop;
  }

  public String shopUrl() {
    return shopListener.url();
  }

  public String controlUrl() {
    return control.url();
  }

  @Override
  public void close() {
    control.close();
    shopListener.close();
    channels().forEach(Channel::close);
  }
}
