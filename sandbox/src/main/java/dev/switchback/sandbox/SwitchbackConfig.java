package dev.switchback.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import dev.switchback.sandbox.alipay.Alipay;
import dev.switchback.sandbox.wechat.WechatPay;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills this run's addresses and key files into the configuration template. */
final class SwitchbackConfig {
  private static final Pattern BLANK = Pattern.compile("<([a-z_]+)>");

  private SwitchbackConfig() {}

  static String render(Sandbox sandbox, String gatewayUrl) {
    WechatPay wechat = sandbox.wechat();
    Alipay alipay = sandbox.alipay();
    Map<String, Object> values =
        Map.ofEntries(
            entry("gateway", gatewayUrl),
            entry("shop", sandbox.shopUrl()),
            entry("wechat", wechat.url()),
            entry("wechat_address", URI.create(wechat.url()).getAuthority()),
            entry("wechat_merchant", WechatPay.MERCHANT_ID),
            entry("wechat_app", WechatPay.APP_ID),
            entry("wechat_key", wechat.keys().merchantKeyFile()),
            entry("wechat_certificate", wechat.keys().merchantCertificateFile()),
            entry("wechat_secret", wechat.keys().apiV3KeyFile()),
            entry("alipay", alipay.url()),
            entry("alipay_address", URI.create(alipay.url()).getAuthority()),
            entry("alipay_app", Alipay.APP_ID),
            entry("alipay_seller", Alipay.SELLER_ID),
            entry("alipay_key", alipay.keys().appKeyFile()),
            entry("alipay_app_certificate", alipay.keys().appCertificateFile()),
            entry("alipay_certificate", alipay.keys().alipayCertificateFile()),
            entry("alipay_root", alipay.keys().rootCertificateFile()),
            entry("bank", sandbox.bank().url()),
            entry("bank_address", URI.create(sandbox.bank().url()).getAuthority()),
            entry("bank_secret", sandbox.bank().secretFile()));
    return BLANK
        .matcher(template())
        .replaceAll(blank -> singleQuoted(requireNonNull(values.get(blank.group(1)))));
  }

  private static String singleQuoted(Object value) {
    return Matcher.quoteReplacement(value.toString().replace("'", "''"));
  }

  private static String template() {
    try (InputStream in = SwitchbackConfig.class.getResourceAsStream("switchback.yml")) {
      return new String(requireNonNull(in).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
