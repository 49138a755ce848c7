package dev.switchback.part;

import dev.switchback.http.Routes;
import java.util.List;
import java.util.Optional;

/** What one capability does in the daemon: the routes that it serves and the loops that it runs. */
public interface DaemonPart extends AutoCloseable {

  default void addRoutes(Routes routes) {}

  default List<Loop> loops() {
    return List.of();
  }

  /** Neither waits for Redis or the database, nor fails without them. */
  default void start() {
    loops().forEach(Loop::start);
  }

  default Optional<String> whyUnready() {
    return Optional.empty();
  }

  @Override
  default void close() {
    loops().forEach(Loop::close);
  }
}
