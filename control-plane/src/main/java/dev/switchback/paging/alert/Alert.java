package dev.switchback.paging.alert;

import static dev.switchback.paging.alert.Severity.P0;
import static dev.switchback.paging.alert.Severity.P1;
import static dev.switchback.paging.alert.Severity.P2;

import java.time.Duration;
import java.util.Locale;
import java.util.Set;

/**
 * The alerts that the daemon raises itself, causes before their effects. Each is also a Prometheus
 * rule with the very same labels, and {@code prometheus/tests/daemon.yml} tests both.
 */
public enum Alert {
  REDIS_DOWN(
      "RedisDown",
      P0,
      "No daemon reaches Redis; guarded payments are refused",
      "Redis answers again"),
  ALL_CHANNELS_DOWN(
      "AllChannelsDown",
      P0,
      "No payment channel is in rotation",
      "A payment channel is back in rotation"),
  ROUTE_WITHOUT_CHANNEL(
      "RouteWithoutChannel",
      P0,
      "Route {route} has no channel in rotation",
      "Route {route} is no longer without a channel"),
  ROUTE_FAILING(
      "RouteFailing",
      P0,
      "The newest payments on route {route} have all failed",
      "Payments on route {route} have stopped failing, or none has come for 10 minutes"),
  PAYMENT_CONFLICT(
      "PaymentConflict",
      P0,
      "A payment is in conflict; a customer may have paid twice",
      "No payment is in conflict any more"),
  REFUND_CONFLICT(
      "RefundConflict",
      P0,
      "A refund is in conflict; a customer may have been refunded too much",
      "No refund is in conflict any more"),
  DATABASE_DOWN("DatabaseDown", P1, "The database fails a daemon", "The database works again"),
  REDIS_NEARLY_FULL(
      "RedisNearlyFull", P1, "Redis uses over 80% of its maxmemory", "Redis has room again"),
  GUARD_UNAVAILABLE(
      "GuardUnavailable",
      P1,
      "The guard is unavailable and refuses payments or refunds",
      "The guard has stopped refusing payments and refunds"),
  NO_GATEWAY("NoGateway", P1, "No gateway reports to Redis", "A gateway reports again"),
  JOURNAL_LAGGING(
      "JournalLagging", P1, "The journal is over 10 seconds behind", "The journal has caught up"),
  CHANNEL_DOWN(
      "ChannelDown",
      P1,
      "Channel {channel} is out of rotation",
      "Channel {channel} is back in rotation"),
  CHANNEL_FAILING_ON_ROUTE(
      "ChannelFailingOnRoute",
      P1,
      "Channel {channel} fails on route {route}",
      "Channel {channel} is no longer kept off route {route}"),
  CHANNEL_DECLINING(
      "ChannelDeclining",
      P1,
      "Channel {channel} approves almost nothing on route {route}",
      "Channel {channel} is no longer seen to approve almost nothing on route {route}"),
  BACKEND_INSTANCE_FAILING(
      "BackendInstanceFailing",
      P1,
      "The payment service at {backend} fails while other instances work",
      "The payment service at {backend} is no longer avoided"),
  PROVIDER_CREDENTIALS_REJECTED(
      "ProviderCredentialsRejected",
      P1,
      "The provider of {channel} rejects our credentials or clock",
      "The provider of {channel} no longer rejects our credentials or clock"),
  UNKNOWN_PAYMENT_OLD(
      "UnknownPaymentOld",
      P1,
      "A payment on {channel} has been UNKNOWN for over 15 minutes",
      "No payment on {channel} has been UNKNOWN for over 15 minutes"),
  UNKNOWN_REFUND_OLD(
      "UnknownRefundOld",
      P1,
      "A refund has been UNKNOWN for over 15 minutes (channel: {channel})",
      "No refund has been UNKNOWN for over 15 minutes (channel: {channel})"),
  REFUND_STUCK(
      "RefundStuck",
      P1,
      "A refund did not reach the customer, and must be sent on (channel: {channel})",
      "No refund is stuck any more (channel: {channel})"),
  OUTBOX_DEAD_LETTERS(
      "OutboxDeadLetters",
      P1,
      "Events for {receiver} are no longer being tried",
      "No event for {receiver} is a dead letter any more"),
  RECONCILIATION_DIFFERENCES(
      "ReconciliationDifferences",
      P2,
      "The statements of {channel} differ from the journal",
      "The statements of {channel} have no open difference"),
  RECONCILIATION_MISSED(
      "ReconciliationMissed",
      P2,
      "Some days of {channel} have not been reconciled",
      "No day of {channel} is overdue any more");

  private final String title;
  private final Severity severity;
  private final String summary;
  private final String ending;

  Alert(String title, Severity severity, String summary, String ending) {
    this.title = title;
    this.severity = severity;
    this.summary = summary;
    this.ending = ending;
  }

  /** The label {@code alertname}. */
  public String title() {
    return title;
  }

  public Severity severity() {
    return severity;
  }

  String summary() {
    return summary;
  }

  String ending() {
    return ending;
  }

  public String runbook() {
    return "docs/runbook.md#" + title.toLowerCase(Locale.ROOT);
  }

  /** Whether it goes straight to Alertmanager, because it cannot wait for a scrape. */
  public boolean isDirect() {
    // A daemon cannot see whether the others reach Redis, and Prometheus can.
    return severity == P0 && this != REDIS_DOWN;
  }

  /** How long its condition must hold: longer than a start, a failover or catching up takes. */
  Duration patience() {
    return switch (this) {
      case DATABASE_DOWN, REDIS_NEARLY_FULL, GUARD_UNAVAILABLE, NO_GATEWAY, JOURNAL_LAGGING ->
          Duration.ofSeconds(30);
      case PROVIDER_CREDENTIALS_REJECTED -> Duration.ofMinutes(1);
      case RECONCILIATION_MISSED -> Duration.ofMinutes(15);
      default -> Duration.ZERO;
    };
  }

  /** The alerts that this one explains, where they agree with it in all of its labels. */
  public Set<Alert> effects() {
    return switch (this) {
      case REDIS_DOWN -> Set.of(GUARD_UNAVAILABLE);
      case DATABASE_DOWN -> Set.of(JOURNAL_LAGGING);
      case ALL_CHANNELS_DOWN ->
          Set.of(
              ROUTE_WITHOUT_CHANNEL,
              ROUTE_FAILING,
              CHANNEL_DOWN,
              CHANNEL_FAILING_ON_ROUTE,
              CHANNEL_DECLINING);
      // A last resort that stops paying is news, so RouteFailing is no effect of these.
      case ROUTE_WITHOUT_CHANNEL, CHANNEL_DOWN ->
          Set.of(CHANNEL_FAILING_ON_ROUTE, CHANNEL_DECLINING);
      default -> Set.of();
    };
  }
}
