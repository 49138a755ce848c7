package dev.switchback.daemon;

import dev.switchback.Refusal;
import dev.switchback.config.Finding;
import dev.switchback.health.HealthChecks;
import dev.switchback.nginx.NginxProgram;
import dev.switchback.payment.PaymentChecks;
import dev.switchback.provider.ProviderChecks;
import dev.switchback.redis.Redis;
import dev.switchback.routing.config.Backend;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.exceptions.JedisException;

/** Everything that {@code switchback check} looks at, once the file has been read. */
public final class Checks {
  private Checks() {}

  public static List<Finding> run(Config config, boolean live) {
    List<Finding> findings = new ArrayList<>();
    String channels = String.join(", ", config.channels().keySet());
    findings.add(Finding.ok("configuration", config.file() + " is valid; channels: " + channels));
    findings.add(nginx());
    findings.addAll(CaFiles.failures(config));
    findings.addAll(HealthChecks.offline(config));
    findings.addAll(ProviderChecks.offline(config));
    findings.addAll(PaymentChecks.offline(config));
    if (live) {
      findings.add(redis(config));
      findings.addAll(backends(config));
      findings.addAll(HealthChecks.live(config));
      findings.addAll(ProviderChecks.live(config));
      findings.addAll(PaymentChecks.live(config));
    }
    return findings;
  }

  /** Having none is only a warning, since a machine that runs the daemon alone needs no nginx. */
  private static Finding nginx() {
    return NginxProgram.find()
        .map(
            program ->
                program
                    .fault()
                    .map(fault -> Finding.failure("nginx", fault))
                    .orElse(Finding.ok("nginx", program.path().toString())))
        .orElse(Finding.warning("nginx", NginxProgram.missing()));
  }

  private static Finding redis(Config config) {
    try (Redis redis = Redis.connect(config.redis())) {
      redis.client().ping();
      return Finding.ok("redis", "answers");
    } catch (JedisException | Refusal e) {
      return config.redis().isPrivate()
          ? Finding.warning(
              "redis", "none is configured, and `switchback up` is not running its own")
          : Finding.failure("redis", String.valueOf(e.getMessage()));
    }
  }

  private static List<Finding> backends(Config config) {
    List<Backend> shared = config.gateway().backends();
    return config.channels().values().stream()
        .flatMap(channel -> (channel.backends().isEmpty() ? shared : channel.backends()).stream())
        .distinct()
        .map(
            backend ->
                backend.isAddress() || config.gateway().resolvers().isEmpty()
                    ? connect(backend, config.gateway().connectTimeout())
                    : Finding.warning(
                        "backend",
                        backend.url() + " was not tried: only the gateway asks gateway.resolver"))
        .toList();
  }

  /** Nothing is sent: any request to a payment service might do something. */
  private static Finding connect(Backend backend, Duration timeout) {
    try (Socket socket = new Socket()) {
      socket.connect(
          new InetSocketAddress(backend.url().getHost(), backend.port()), (int) timeout.toMillis());
      return Finding.ok("backend", backend.url() + " takes connections");
    } catch (UnknownHostException e) {
      return Finding.failure("backend", backend.url() + ": the name does not resolve");
    } catch (IOException e) {
      return Finding.failure("backend", backend.url() + ": " + e.getMessage());
    }
  }
}
