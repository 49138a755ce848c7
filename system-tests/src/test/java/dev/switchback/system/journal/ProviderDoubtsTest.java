package dev.switchback.system.journal;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.harness.Reply.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Ports;
import dev.switchback.harness.Scratch;
import dev.switchback.sandbox.Sandbox;
import dev.switchback.sandbox.channel.Books;
import dev.switchback.system.harness.Stack;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A provider's answers that may not be about the payment. Each test has routes of its own. */
class ProviderDoubtsTest {
  private static final String USUAL =
      """
      channels: {alipay: {provider: {unpaid_lifetime: 2h}}}
      payments:
        identity_header: X-Shop
        status_url: ~
        cancel_url: ~
        query_after: [50ms]
        max_query_wait: 200ms
        query_rate: 1000
        not_found_grace: 0
        pending_expiry: 1ms
      """;

  @AutoClose private static final Scratch KEYS = Scratch.create();
  @AutoClose private static final Sandbox SANDBOX = Sandbox.start(KEYS.path(), Ports::free);

  @AutoClose
  private static final Stack STACK =
      Stack.create(SANDBOX.switchbackConfig()).configure(USUAL).startDaemon();

  private static final Till TILL = new Till(STACK);
  private static final StatusService SERVICE = new StatusService(STACK.backend());

  @BeforeEach
  void configureAsUsual() {
    STACK.configure(USUAL).reload();
  }

  @Test
  void notFoundReleasesOnlyOnceTheProviderHasFoundAnotherPaymentOfTheRoute() {
    pay("wechat", "native", "first_ever", "UNKNOWN");
    awaitNote("first_ever", "no other payment shows yet");
    assertLocked("first_ever");

    charge("wechat", "second_ever");
    pay("wechat", "native", "second_ever", "SUCCEEDED");

    TILL.awaitStatus("first_ever", "RELEASED");
  }

  @Test
  void aRouteWhosePaymentsTheProviderKnowsByOtherNumbersIsLeftToTheService() {
    charge("wechat", "plain");
    pay("wechat", "plain", "plain", "SUCCEEDED");
    for (String order : new String[] {"cart_1", "cart_2", "cart_3"}) {
      charge("wechat", order + "_part");
    }
    pay("wechat", "combined", "cart_1", "SUCCEEDED");
    pay("wechat", "combined", "cart_2", "UNKNOWN");
    pay("wechat", "combined", "cart_3", "PENDING");
    pay("wechat", "combined", "cart_4", "UNKNOWN");
    awaitNote("cart_2", "NOT_FOUND of the paid order cart_1");
    assertLocked("cart_2");

    SERVICE.onQuery("cart_2", says("SUCCEEDED"));
    SERVICE.onClose("cart_3", () -> says("SUCCEEDED"));
    SERVICE.onQuery("cart_4", says("NOT_FOUND"));
    STACK.configure(StatusService.URLS).reload();

    TILL.awaitStatus("cart_2", "SUCCEEDED");
    TILL.awaitStatus("cart_3", "SUCCEEDED");
    TILL.awaitStatus("cart_4", "RELEASED");
  }

  @Test
  void theClockFreesAnAlipayOrderOnlyOnceTheMerchantHasSaidHowLongItLives() {
    STACK.configure(StatusService.URLS);
    STACK.configure("channels: {alipay: {provider: {unpaid_lifetime: ~}}}").reload();
    SERVICE.onQuery("web_page", says("NOT_FOUND"));
    SERVICE.onClose("web_page", () -> says("CANCELLED"));
    charge("alipay", "web_paid");
    pay("alipay", "web", "web_paid", "SUCCEEDED");
    pay("alipay", "web", "web_page", "PENDING");
    awaitNote("web_page", "may still be paid");
    assertLocked("web_page");

    STACK.configure("channels: {alipay: {provider: {unpaid_lifetime: 2h}}}").reload();

    TILL.awaitStatus("web_page", "CANCELLED");
    assertThat(SERVICE.queries("web_page")).isEmpty();
  }

  @Test
  void anAlipayOrderPastItsLifetimeStaysLockedIfItsRouteIsPaidToAnotherAccount() {
    STACK.configure(StatusService.URLS).reload();
    SERVICE.onQuery("theirs_2", says("NOT_FOUND"));
    pay("alipay", "franchise", "theirs_1", "SUCCEEDED");
    pay("alipay", "franchise", "theirs_2", "UNKNOWN");

    awaitNote("theirs_2", "NOT_FOUND of the paid order theirs_1");

    assertLocked("theirs_2");
  }

  @Test
  void oneIdentitysSuccessDoesNotSettleAnothersPaymentOfTheSameOrderNumber() {
    STACK.configure("payments: {status_url: '$BACKEND/status/{order}'}").reload();
    charge("wechat", "twice_used");
    SERVICE.onQuery("twice_used", says("SUCCEEDED"));
    TILL.pay("paid_by_a", "SUCCEEDED", "identity", "a", "order", "twice_used");
    TILL.pay("lost_by_b", "UNKNOWN", "identity", "b", "order", "twice_used");
    charge("wechat", "once_used");
    TILL.pay("found_by_b", "UNKNOWN", "identity", "b", "order", "once_used");

    TILL.awaitStatus("found_by_b", "SUCCEEDED");
    awaitNote("lost_by_b", "put {identity} in status_url");
    assertThat(TILL.status("lost_by_b")).isEqualTo("UNKNOWN");

    SERVICE.onQuery("b/twice_used", says("FAILED"));
    STACK.configure("payments: {status_url: '$BACKEND/status/{identity}/{order}'}").reload();

    TILL.awaitStatus("lost_by_b", "FAILED");
  }

  @Test
  void oneIdentitysFailureDoesNotFreeAnothersPaymentOfTheSameKey() {
    STACK.configure(StatusService.URLS).reload();
    SERVICE.onQuery("pay_1", says("FAILED"));
    TILL.pay("pay_1", "FAILED", "identity", "a", "order", "declined_for_a", "channel", "bank");
    TILL.pay("pay_1", "UNKNOWN", "identity", "b", "order", "unsure_for_b", "channel", "bank");

    awaitNote("unsure_for_b", "another identity");
    assertThat(TILL.status("unsure_for_b")).isEqualTo("UNKNOWN");

    SERVICE.onQuery("b/pay_1", says("SUCCEEDED"));
    STACK.configure("payments: {status_url: '$BACKEND/status/{identity}/{key}'}").reload();

    TILL.awaitStatus("unsure_for_b", "SUCCEEDED");
  }

  @Test
  void oneIdentitysCloseDoesNotHitAnothersOrder() {
    Books books = SANDBOX.wechat().books();
    books.create("still_open", "tea", 100, "");
    TILL.claim("open_for_a", "identity", "a", "order", "still_open");
    TILL.pay("left_by_b", "PENDING", "identity", "b", "order", "still_open");
    awaitNote("left_by_b", "not closed: another identity");

    SERVICE.onClose("left_by_b", () -> says("CANCELLED"));
    STACK.configure(StatusService.URLS).reload();

    TILL.awaitStatus("left_by_b", "CANCELLED");
    assertThat(books.get("still_open").isOpen()).isTrue();
  }

  private static void awaitNote(String key, String words) {
    eventually(() -> assertThat(TILL.show(key).path("last_query").asText()).contains(words));
  }

  private static void assertLocked(String order) {
    assertThat(TILL.tryClaim("again_" + order, "order", order)).isEqualTo("order_locked");
  }

  private static void charge(String channel, String order) {
    SANDBOX.channel(channel).books().create(order, "tea", 100, "");
    SANDBOX.channel(channel).books().pay(order);
  }

  /** Its deadline passed three hours ago. */
  private static void pay(String channel, String route, String order, String state) {
    long timeoutMs = Duration.ofHours(-3).toMillis();
    TILL.pay(
        order, state, "channel", channel, "route", route, "order", order, "timeout_ms", timeoutMs);
  }
}
