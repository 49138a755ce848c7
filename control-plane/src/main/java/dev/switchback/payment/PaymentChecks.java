package dev.switchback.payment;

import dev.switchback.Refusal;
import dev.switchback.config.Finding;
import dev.switchback.daemon.Config;
import dev.switchback.redis.Redis;
import dev.switchback.routing.config.ChannelConfig;
import dev.switchback.sql.DatabaseCheck;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import redis.clients.jedis.exceptions.JedisException;

/** What {@code switchback check} says of settling payments and of keeping them. */
public final class PaymentChecks {
  private PaymentChecks() {}

  public static List<Finding> offline(Config config) {
    List<Finding> findings = new ArrayList<>(List.of(settlement(config)));
    if (config.redis().sentinel() != null && config.database().isSqlite()) {
      findings.add(
          Finding.warning(
              "database",
              "is SQLite, which serves one daemon; several daemons must share one PostgreSQL"));
    }
    if (config.redis().sentinel() != null && config.redis().sentinel().nodes().size() < 3) {
      findings.add(
          Finding.warning(
              "redis.sentinel.nodes",
              "lists fewer than three; a failover run by a Sentinel that is not listed can lose claims"));
    }
    return findings;
  }

  private static Finding settlement(Config config) {
    ResolverConfig resolver = config.payments().resolver();
    String withoutProvider =
        config.channels().values().stream()
            .filter(channel -> channel.provider() == null || config.payments().orderField() == null)
            .map(ChannelConfig::name)
            .collect(Collectors.joining(", "));
    if (!withoutProvider.isEmpty() && resolver.statusUrl() == null) {
      return Finding.warning(
          "payments.status_url",
          "is not set, so an UNKNOWN payment on %s can never settle by itself, and stays locked until it is reported or resolved by hand"
              .formatted(withoutProvider));
    }
    if (!withoutProvider.isEmpty() && resolver.cancelUrl() == null) {
      return Finding.warning(
          "payments.cancel_url",
          "is not set, so an abandoned PENDING payment on %s locks its order until the channel ends it"
              .formatted(withoutProvider));
    }
    return Finding.ok("payments", "open payments can be queried and closed on every channel");
  }

  public static List<Finding> live(Config config) {
    List<Finding> findings = new ArrayList<>();
    try (Redis redis = Redis.connect(config.redis())) {
      findings.addAll(new RedisDurability(redis).findings());
    } catch (JedisException | Refusal e) {
      findings.add(Finding.warning("redis", "its eviction and persistence could not be checked"));
    }
    findings.add(DatabaseCheck.of(config.database()));
    return findings;
  }
}
