package dev.switchback.console;

import dev.switchback.http.Routes;
import dev.switchback.part.DaemonPart;
import dev.switchback.part.Loop;
import dev.switchback.routing.RoutingPart;
import java.util.List;

/** Serves the console, and samples the channels for its plots. */
public final class ConsolePart implements DaemonPart {
  private final RoutingPart routing;
  private final Trends trends = new Trends();
  private final Loop loop = new Loop("trends", Trends.STEP, this::sample);

  public ConsolePart(RoutingPart routing) {
    this.routing = routing;
  }

  @Override
  public void addRoutes(Routes routes) {
    new ConsoleRoutes(trends).addTo(routes);
  }

  @Override
  public List<Loop> loops() {
    return List.of(loop);
  }

  private void sample() {
    routing.status().ifPresent(status -> trends.add(status, routing.traffic()));
  }
}
