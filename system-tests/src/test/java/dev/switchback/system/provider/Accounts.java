package dev.switchback.system.provider;

import dev.switchback.daemon.Config;
import dev.switchback.harness.Ports;
import dev.switchback.harness.Scratch;
import dev.switchback.harness.Unchecked;
import dev.switchback.json.Json;
import dev.switchback.provider.Provider;
import dev.switchback.provider.Providers;
import dev.switchback.sandbox.Sandbox;
import dev.switchback.sandbox.alipay.Alipay;
import dev.switchback.sandbox.alipay.AlipayKeys;
import dev.switchback.sandbox.wechat.WechatKeys;
import dev.switchback.sandbox.wechat.WechatPay;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A sandbox, and the merchant's accounts at its providers. Every host is on loopback. */
public final class Accounts implements AutoCloseable {
  public enum Kind {
    WECHAT_CERTIFICATES,
    WECHAT_PUBLIC_KEY,
    ALIPAY_CERTIFICATES,
    ALIPAY_PUBLIC_KEY;

    String channel() {
      return name().startsWith("WECHAT") ? "wechat" : "alipay";
    }
  }

  private final Scratch scratch = Scratch.create();
  private final Sandbox sandbox = Sandbox.start(scratch.path(), Ports::free);

  public Sandbox sandbox() {
    return sandbox;
  }

  Path file(String name) {
    return scratch.path().resolve(name);
  }

  /** The {@code provider} section, with some keys replaced. */
  public String section(Kind kind, Map<String, ?> changes) {
    Map<String, Object> keys = new HashMap<>(kind.channel().equals("wechat") ? wechat() : alipay());
    WechatKeys wechat = sandbox.wechat().keys();
    AlipayKeys alipay = sandbox.alipay().keys();
    keys.putAll(
        switch (kind) {
          case WECHAT_CERTIFICATES ->
              Map.of("certificate_file", wechat.merchantCertificateFile().toString());
          case WECHAT_PUBLIC_KEY ->
              Map.of(
                  "serial_no", wechat.merchantSerial(),
                  "public_keys", Map.of(wechat.publicKeyId(), wechat.publicKeyFile().toString()));
          case ALIPAY_CERTIFICATES ->
              Map.of(
                  "app_certificate_file", alipay.appCertificateFile().toString(),
                  "alipay_certificate_file", alipay.alipayCertificateFile().toString(),
                  "root_certificate_file", alipay.rootCertificateFile().toString());
          case ALIPAY_PUBLIC_KEY ->
              Map.of("alipay_public_key_file", alipay.alipayPublicKeyFile().toString());
        });
    keys.putAll(changes);
    return Json.write(keys);
  }

  private Map<String, Object> wechat() {
    WechatPay wechat = sandbox.wechat();
    return Map.of(
        "type", "wechat-v3",
        "hosts", List.of(wechat.url(), wechat.backupUrl()),
        "mch_id", WechatPay.MERCHANT_ID,
        "app_id", WechatPay.APP_ID,
        "private_key_file", wechat.keys().merchantKeyFile().toString(),
        "api_v3_key", wechat.keys().apiV3Key(),
        "notify_url", sandbox.shopUrl());
  }

  private Map<String, Object> alipay() {
    return Map.of(
        "type",
        "alipay",
        "hosts",
        List.of(sandbox.alipay().url()),
        "app_id",
        Alipay.APP_ID,
        "seller_id",
        Alipay.SELLER_ID,
        "private_key_file",
        sandbox.alipay().keys().appKeyFile().toString());
  }

  /** A whole configuration, whose one channel has this account. */
  Path configFile(Kind kind, Map<String, ?> changes) {
    String yaml =
        """
        gateway: {backend: "%s"}
        payments: {order_field: out_trade_no}
        channels: {%s: {provider: %s}}
        """
            .formatted(sandbox.shopUrl(), kind.channel(), section(kind, changes));
    return Unchecked.get(() -> Files.writeString(file("switchback.yml"), yaml));
  }

  Provider connect(Kind kind) {
    return connect(kind, Map.of(), Clock.systemUTC());
  }

  Provider connect(Kind kind, Map<String, ?> changes, Clock clock) {
    Config config = Config.load(configFile(kind, changes));
    return Providers.connect(config.providers().get(kind.channel()), clock);
  }

  @Override
  public void close() {
    sandbox.close();
    scratch.close();
  }
}
