package dev.switchback.daemon;

import dev.switchback.config.ConfigException;
import dev.switchback.config.ConfigSource;
import java.util.function.Function;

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

  private static void requireSame(
      Config running, Config next, String key, Function<Config, Object> value) {
    if (!value.apply(running).equals(value.apply(next))) {
      throw new ConfigException(
          next.file(), key, "changes only with a restart; nothing was reloaded");
    }
  }
}
