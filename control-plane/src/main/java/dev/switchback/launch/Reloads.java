package dev.switchback.launch;

import dev.switchback.config.Config;
import dev.switchback.config.ConfigException;
import dev.switchback.config.ConfigSource;
import dev.switchback.config.OutboxConfig;
import dev.switchback.http.Tls;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/** What a running process cannot take up. */
final class Reloads {
  private Reloads() {}

  /** The new configuration, if a reload can apply all of it. */
  static Config next(Config running, ConfigSource source) {
    Config next = Config.of(source);
    requireSame(running, next, "admin.listen", config -> config.admin().listen());
    requireSame(running, next, "redis", Config::redis);
    requireSame(running, next, "database", Config::database);
    return next;
  }

  /** Opens the files that the daemon's parts will, so that none fails after another has changed. */
  static void requireUsableCaFiles(Config next) {
    next.channels().values().forEach(channel -> channel.probes().caFiles().forEach(Tls::trusting));
    Stream.concat(
            Stream.of(next.paging().caFile(), next.payments().resolver().caFile()),
            next.outbox().webhooks().stream().map(OutboxConfig.Webhook::caFile))
        .filter(Objects::nonNull)
        .forEach(Tls::trusting);
  }

  private static void requireSame(
      Config running, Config next, String key, Function<Config, Object> value) {
    if (!value.apply(running).equals(value.apply(next))) {
      throw new ConfigException(
          next.file(), key, "changes only with a restart; nothing was reloaded");
    }
  }
}
