package dev.switchback.routing;

import static io.javalin.http.HandlerType.GET;
import static io.javalin.http.HandlerType.POST;

import dev.switchback.config.Values;
import dev.switchback.http.ApiProblem;
import dev.switchback.http.Inputs;
import dev.switchback.http.JsonBodies;
import dev.switchback.http.Routes;
import dev.switchback.http.Scope;
import dev.switchback.redis.Redis;
import io.javalin.http.Context;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Status, history and overrides over HTTP. */
final class RoutingRoutes {
  private static final int USUAL_EVENTS = 100;

  private record Degrade(
      @Nullable String reason, @Nullable String duration, boolean force, boolean preview) {}

  private record Restore(@Nullable String reason, boolean now, boolean preview) {}

  private record Weight(
      @Nullable Integer weight,
      boolean reset,
      @Nullable String reason,
      @Nullable String duration,
      boolean force,
      boolean preview) {}

  private record Preview(Effect effect) {}

  private final Redis redis;
  private final RedisRouting routing;
  private final RedisOverrides overrides;
  private volatile Set<String> channels;

  RoutingRoutes(Redis redis, RedisRouting routing, Set<String> channels) {
    this.redis = redis;
    this.routing = routing;
    overrides = new RedisOverrides(redis, routing);
    this.channels = channels;
  }

  void reconfigure(Set<String> channels) {
    this.channels = channels;
  }

  void addTo(Routes routes) {
    routes.secured(GET, "/v1/status", Scope.READ, this::status);
    routes.secured(GET, "/v1/events", Scope.READ, this::events);
    routes.secured(POST, "/v1/channels/{name}/degrade", Scope.OPERATE, this::degrade);
    routes.secured(POST, "/v1/channels/{name}/restore", Scope.OPERATE, this::restore);
    routes.secured(POST, "/v1/channels/{name}/weight", Scope.OPERATE, this::weight);
  }

  private void status(Context request) {
    JsonBodies.answer(request, 200, routing.wholeStatus());
  }

  private void events(Context request) {
    int most = Inputs.limit(request, USUAL_EVENTS);
    String channel = request.queryParam("channel");
    JsonBodies.answer(
        request,
        200,
        Map.of(
            "events",
            new RedisHistory(redis).latest(most, channel == null ? null : known(channel))));
  }

  private void degrade(Context request) throws IOException {
    String channel = known(request.pathParam("name"));
    Degrade body = JsonBodies.read(request, Degrade.class);
    // A preview comes before the operator has typed a reason.
    String reason = body.preview() ? "preview" : body.reason();
    carryOut(
        request,
        body.preview(),
        () ->
            Intervention.degrade(
                channel, Routes.actor(request), reason, span(body.duration()), body.force()));
  }

  private void restore(Context request) throws IOException {
    String channel = known(request.pathParam("name"));
    Restore body = JsonBodies.read(request, Restore.class);
    carryOut(
        request,
        body.preview(),
        () -> Intervention.restore(channel, Routes.actor(request), body.reason(), body.now()));
  }

  private void weight(Context request) throws IOException {
    String channel = known(request.pathParam("name"));
    Weight body = JsonBodies.read(request, Weight.class);
    if (body.reset() == (body.weight() != null)) {
      throw new ApiProblem(400, "give either weight or reset");
    }
    carryOut(
        request,
        body.preview(),
        () ->
            Intervention.weight(
                channel,
                Routes.actor(request),
                body.reason(),
                body.weight(),
                span(body.duration()),
                body.force()));
  }

  private void carryOut(Context request, boolean preview, Supplier<Intervention> asked) {
    Intervention intervention = Inputs.built(asked);
    try {
      JsonBodies.answer(
          request,
          200,
          preview ? new Preview(overrides.preview(intervention)) : overrides.apply(intervention));
    } catch (LastChannel refusal) {
      throw refusal.needing("\"force\": true");
    }
  }

  private String known(String channel) {
    if (!channels.contains(channel)) {
      throw new ApiProblem(404, "no such channel; there are " + String.join(", ", channels));
    }
    return channel;
  }

  private static @Nullable Duration span(@Nullable String text) {
    return text == null ? null : Inputs.parsed("duration", text, Values::duration);
  }
}
