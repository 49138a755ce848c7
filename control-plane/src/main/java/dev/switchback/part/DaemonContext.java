package dev.switchback.part;

import dev.switchback.daemon.Config;
import dev.switchback.redis.Redis;
import io.prometheus.client.CollectorRegistry;
import java.time.Clock;

/** What every part starts with. The id tells daemons apart and outlasts a restart. */
public record DaemonContext(
    Config config, Redis redis, CollectorRegistry metrics, Clock clock, String id) {}
