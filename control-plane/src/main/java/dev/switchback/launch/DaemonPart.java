package dev.switchback.launch;

import dev.switchback.api.Routes;
import dev.switchback.config.Config;
import java.util.Optional;

/** One of the daemon's jobs, wired to its edges. */
public interface DaemonPart extends AutoCloseable {
  default void addRoutes(Routes routes) {}

  /** Neither waits for Redis or the database, nor fails without them. */
  void start();

  /** Throws if the part could not take up this configuration. Changes nothing. */
  default void check(Config config) {}

  default void reconfigure(Config config) {}

  default Optional<String> whyUnready() {
    return Optional.empty();
  }

  @Override
  void close();
}
