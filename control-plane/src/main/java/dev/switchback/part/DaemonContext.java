package dev.switchback.part;

import dev.switchback.redis.Redis;
import dev.switchback.sql.Database;
import io.prometheus.client.CollectorRegistry;
import java.time.Clock;

/** What every part starts with. The id tells daemons apart and outlasts a restart. */
public record DaemonContext(
    Redis redis,
    Database database,
    Leadership leadership,
    CollectorRegistry metrics,
    Clock clock,
    String id) {}
