package dev.switchback.payment;

import dev.switchback.Refusal;
import dev.switchback.config.Finding;
import dev.switchback.redis.Redis;
import dev.switchback.redis.RedisConfig;
import dev.switchback.sql.DatabaseCheck;
import dev.switchback.sql.DatabaseConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisException;

/** What {@code switchback check} says of settling payments and of keeping them. */
public final class PaymentChecks {
  private PaymentChecks() {}

  public static List<Finding> settling(
      PaymentsConfig config,
      Set<String> channels,
      Map<String, Boolean> providerCloses,
      boolean hasPayRoute) {
    Set<String> withProvider = providerCloses.keySet();
    List<Finding> findings = new ArrayList<>();
    if (!withProvider.isEmpty() && !config.hasOrders()) {
      findings.add(
          Finding.warning(
              "payments.order_field",
              "is not set, so providers' queries and callbacks cannot be matched to payments"));
    }
    String withoutProvider =
        channels.stream()
            .filter(channel -> !withProvider.contains(channel) || !config.hasOrders())
            .collect(Collectors.joining(", "));
    List<Finding> unsettled = new ArrayList<>();
    backendUrls(config.resolver(), withoutProvider).ifPresent(unsettled::add);
    lostAnswers(config).ifPresent(unsettled::add);
    findings.addAll(unsettled.isEmpty() ? List.of(settled(channels, providerCloses)) : unsettled);
    boolean mayLackKey = hasPayRoute && config.hasOrders() && !withoutProvider.isEmpty();
    findings.addAll(gaps("payments.status_url", config.resolver().statusUrl(), config, mayLackKey));
    findings.addAll(gaps("payments.cancel_url", config.resolver().cancelUrl(), config, mayLackKey));
    return findings;
  }

  /**
   * For a configuration with a refund route.
   *
   * @param routesReadAmounts there are {@code pay} routes, and each has its own amount_field
   */
  public static List<Finding> refunding(
      PaymentsConfig config,
      Set<String> channels,
      Map<String, Boolean> providerKnowsRefunds,
      boolean routesReadAmounts) {
    RefundsConfig refunds = config.refunds();
    List<Finding> findings = new ArrayList<>();
    if (config.amountField() == null && !routesReadAmounts) {
      findings.add(
          Finding.warning(
              "payments.amount_field",
              "is not set, so a refund has a cap only if its payment's route has an amount_field, or a provider or a report has said what was paid"));
    }
    if (providerKnowsRefunds.containsValue(true) && refunds.idField() == null) {
      findings.add(
          Finding.warning(
              "refunds.id_field",
              "is not set, so providers' queries and notices reach only the refunds whose answer named a channel reference"));
    }
    String unresolved =
        channels.stream()
            .filter(
                channel ->
                    !providerKnowsRefunds.getOrDefault(channel, false) || refunds.idField() == null)
            .collect(Collectors.joining(", "));
    findings.add(
        refunds.statusUrl() == null && !unresolved.isEmpty()
            ? Finding.warning(
                "refunds.status_url",
                "is not set, so an UNKNOWN refund on %s can never settle by itself, and holds its amount until it is reported or resolved by hand"
                    .formatted(unresolved))
            : Finding.ok("refunds", "open refunds can be queried on every channel"));
    findings.addAll(gaps("refunds.status_url", refunds.statusUrl(), config, false));
    return findings;
  }

  /** The attempts that a URL cannot name. */
  private static List<Finding> gaps(
      String setting, @Nullable UrlTemplate url, PaymentsConfig config, boolean mayLackKey) {
    List<Finding> findings = new ArrayList<>();
    if (url != null && config.identityHeader() != null && !url.uses("identity")) {
      findings.add(
          Finding.warning(
              setting,
              "has no {identity}, so it is not used for a key or %s number that two identities share"
                  .formatted(setting.startsWith("refunds") ? "a refund" : "an order")));
    }
    if (url != null && mayLackKey && url.uses("key")) {
      findings.add(
          Finding.warning(
              setting,
              "has {key}, so it is not used for a payment without one; name the {order} if a client may send no key"));
    }
    return findings;
  }

  public static List<Finding> keeping(RedisConfig redis, DatabaseConfig database) {
    List<Finding> findings = new ArrayList<>();
    if ((redis.sentinel() != null || redis.isCluster()) && database.isSqlite()) {
      findings.add(
          Finding.warning(
              "database",
              "is SQLite, which serves one daemon; several daemons must share one PostgreSQL"));
    }
    if (redis.sentinel() != null && redis.sentinel().nodes().size() < 3) {
      findings.add(
          Finding.warning(
              "redis.sentinel.nodes",
              "lists fewer than three; a failover run by a Sentinel that is not listed can lose claims"));
    }
    return findings;
  }

  private static Optional<Finding> backendUrls(ResolverConfig resolver, String withoutProvider) {
    if (!withoutProvider.isEmpty() && resolver.statusUrl() == null) {
      return Optional.of(
          Finding.warning(
              "payments.status_url",
              "is not set, so an UNKNOWN payment on %s can never settle by itself, and stays locked until it is reported or resolved by hand"
                  .formatted(withoutProvider)));
    }
    if (!withoutProvider.isEmpty() && resolver.cancelUrl() == null) {
      return Optional.of(
          Finding.warning(
              "payments.cancel_url",
              "is not set, so an abandoned PENDING payment on %s locks its order until the channel ends it"
                  .formatted(withoutProvider)));
    }
    return Optional.empty();
  }

  private static Optional<Finding> lostAnswers(PaymentsConfig config) {
    UrlTemplate url = config.resolver().statusUrl();
    if (config.referenceField() == null || (url != null && !url.uses("channel_reference"))) {
      return Optional.empty();
    }
    return Optional.of(
        Finding.warning(
            "payments.reference_field",
            "is only in the service's answer, so a payment whose answer is lost cannot be queried, and its order stays locked; a status_url by {order} or {key} would settle it"));
  }

  private static Finding settled(Set<String> channels, Map<String, Boolean> providerCloses) {
    String unclosable =
        channels.stream()
            .filter(channel -> !providerCloses.getOrDefault(channel, true))
            .collect(Collectors.joining(", "));
    return Finding.ok(
        "payments",
        unclosable.isEmpty()
            ? "open payments can be queried and closed on every channel"
            : "open payments can be queried on every channel; on %s they cannot be closed, and only expire"
                .formatted(unclosable));
  }

  public static List<Finding> live(RedisConfig redisConfig, DatabaseConfig database) {
    List<Finding> findings = new ArrayList<>();
    try (Redis redis = Redis.connect(redisConfig)) {
      findings.addAll(
          redis.isCluster()
              ? new RedisClusterChecks(redis).findings()
              : new RedisDurability(redis).findings());
    } catch (JedisException | Refusal e) {
      findings.add(Finding.warning("redis", "its eviction and persistence could not be checked"));
    }
    findings.addAll(DatabaseCheck.of(database));
    return findings;
  }
}
