package dev.switchback.console;

import dev.switchback.http.Routes;
import dev.switchback.part.DaemonPart;
import dev.switchback.part.Loop;
import dev.switchback.routing.RoutingPart;
import org.jspecify.annotations.Nullable;

/** Serves the console, and samples the channels for its plots. */
public final class ConsolePart implements DaemonPart {
  private final RoutingPart routing;
  private final Trends trends = new Trends();
  private @Nullable Loop loop;

  public ConsolePart(RoutingPart routing) {
    this.routing = routing;
  }

  @Override
  public void addRoutes(Routes routes) {
    new ConsoleRoutes(trends).addTo(routes);
  }

  @Override
  public void start() {
    loop = Loop.start("trends", Trends.STEP, this::sample);
  }

  private void sample() {
    routing.status().ifPresent(status -> trends.add(status, routing.traffic()));
  }

  @Override
  public void close() {
    if (loop != null) {
      loop.close();
    }
  }
}
