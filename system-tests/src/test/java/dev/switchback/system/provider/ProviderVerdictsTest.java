package dev.switchback.system.provider;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.provider.Accounts.Kind.ALIPAY_PUBLIC_KEY;
import static dev.switchback.system.provider.Accounts.Kind.WECHAT_PUBLIC_KEY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.sandbox.alipay.Alipay;
import dev.switchback.sandbox.channel.Channel;
import dev.switchback.sandbox.channel.Fault;
import dev.switchback.sandbox.channel.Order;
import dev.switchback.sandbox.wechat.WechatPay;
import dev.switchback.system.harness.Stack;
import dev.switchback.system.routing.Routed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What an operator learns from a running daemon whose only probes come from {@code provider}. */
class ProviderVerdictsTest {
  @AutoClose
  private static final Merchant MERCHANT =
      new Merchant(
          WECHAT_PUBLIC_KEY,
          ALIPAY_PUBLIC_KEY,
          "health: {probe_interval: 150ms, window: 1s, min_samples: 2, recovery: {http: 1},"
              + " ramp: 0s, relapse_wait: 100ms, max_relapse_wait: 100ms}");

  private static final Stack STACK = MERCHANT.stack();
  private static final WechatPay WECHAT = MERCHANT.sandbox().wechat();
  private static final Alipay ALIPAY = MERCHANT.sandbox().alipay();
  private static final List<Channel> BOTH = List.of(WECHAT, ALIPAY);

  @BeforeEach
  void heal() {
    BOTH.forEach(Channel::heal);
    BOTH.forEach(channel -> awaitVerdict(channel, "ACTIVE", "passed", ""));
  }

  @AfterAll
  static void noSecretWasShown() throws IOException {
    MERCHANT.assertNoSecretWasShown();
  }

  @Test
  void anErrorInsideA200IsAnOutage() {
    BOTH.forEach(channel -> channel.inject(Fault.ERROR_IN_200));

    BOTH.forEach(channel -> awaitVerdict(channel, "DEGRADED", "down", "probe failing"));
  }

  @Test
  void wrongCredentialsAndAWrongClockAreNamedAndTakeNoChannelOut() {
    WECHAT.skewClock(Duration.ofHours(1));
    ALIPAY.inject(Fault.WRONG_CREDENTIALS);

    BOTH.forEach(
        channel -> awaitVerdict(channel, "UNKNOWN", "credentials", "credentials or clock"));
    assertThat(Routed.channels(STACK)).contains("wechat", "alipay");
  }

  @Test
  void aRateLimitIsNamedAndTakesNoChannelOut() {
    BOTH.forEach(channel -> channel.inject(Fault.RATE_LIMIT));

    BOTH.forEach(channel -> awaitVerdict(channel, "UNKNOWN", "rate_limited", "rate-limited"));
    assertThat(Routed.channels(STACK)).contains("wechat", "alipay");
  }

  @Test
  void decoysAreNoOutage() {
    WECHAT.inject(Fault.DECOY);

    awaitVerdict(WECHAT, "UNKNOWN", "inconclusive", "decoy");
    assertThat(Routed.channels(STACK)).contains("wechat");
  }

  @Test
  void aReplacedKeyFileIsTakenUpWithoutARestartAndABrokenOneIsNot() throws IOException {
    Path file = ALIPAY.keys().alipayPublicKeyFile();
    String valid = "switchback_provider_key_files_valid{channel=\"alipay\"}";
    Order before = MERCHANT.paidUnannounced(ALIPAY);
    Order after = MERCHANT.paidUnannounced(ALIPAY);

    Files.writeString(file, "half a k");
    eventually(() -> assertThat(STACK.metric(valid)).isZero());
    assertThat(MERCHANT.daemon().output()).contains("alipay keeps its old keys: " + file);
    assertThat(MERCHANT.deliver(ALIPAY, ALIPAY.notification(before)).text()).isEqualTo("success");

    ALIPAY.keys().rotate();
    eventually(() -> assertThat(STACK.metric(valid)).isOne());
    assertThat(MERCHANT.deliver(ALIPAY, ALIPAY.notification(after)).text()).isEqualTo("success");
    assertThat(MERCHANT.status(after.number())).isEqualTo("SUCCEEDED");
  }

  /** In what {@code status} prints, and in the metric that the alerts read. */
  private static void awaitVerdict(Channel channel, String state, String verdict, String reason) {
    String metric =
        "switchback_probe_verdict{channel=\"%s\",verdict=\"%s\"}"
            .formatted(channel.name(), verdict);
    eventually(
        () -> {
          assertThat(STACK.metric(metric)).as(metric).isOne();
          assertThat(Routed.run(STACK, "status").out().lines())
              .anySatisfy(line -> assertThat(line).contains(channel.name(), state))
              .anySatisfy(line -> assertThat(line).contains(channel.name(), reason));
        });
  }
}
