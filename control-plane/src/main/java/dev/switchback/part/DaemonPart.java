package dev.switchback.part;

import dev.switchback.daemon.Config;
import dev.switchback.http.Routes;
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
