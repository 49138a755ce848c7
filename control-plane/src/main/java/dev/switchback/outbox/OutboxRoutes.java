package dev.switchback.outbox;

import static io.javalin.http.HandlerType.GET;
import static io.javalin.http.HandlerType.POST;

import dev.switchback.http.ApiProblem;
import dev.switchback.http.Inputs;
import dev.switchback.http.JsonBodies;
import dev.switchback.http.Routes;
import dev.switchback.http.Scope;
import io.javalin.http.Context;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Shows the events that are not yet delivered, and retries or discards them. */
record OutboxRoutes(Outbox outbox, Clock clock) {
  private static final Logger LOG = LoggerFactory.getLogger(OutboxRoutes.class);

  record Listing(List<Outbox.Depth> receivers, List<Item> events) {}

  record Item(
      String id,
      String type,
      String subject,
      String receiver,
      Instant createdAt,
      boolean dead,
      int failures,
      @Nullable Instant nextTryAt,
      @Nullable String lastError) {}

  private record Choice(@Nullable String id, @Nullable String receiver) {
    Outbox.Selection selection() {
      // Absent means all, which an empty text must not.
      if ("".equals(id) || "".equals(receiver)) {
        throw new ApiProblem(400, "id and receiver cannot be empty");
      }
      return new Outbox.Selection(Inputs.name("receiver", receiver), Inputs.name("id", id), false);
    }
  }

  void addTo(Routes routes) {
    routes.secured(GET, "/v1/outbox", Scope.READ, this::list);
    routes.secured(POST, "/v1/outbox/retry", Scope.OPERATE, this::retry);
    routes.secured(POST, "/v1/outbox/discard", Scope.MONEY, this::discard);
  }

  private void list(Context request) {
    Inputs.allowOnly(request, "receiver", "dead", "limit");
    Outbox.Selection selection =
        new Outbox.Selection(
            Inputs.parameter(request, "receiver"), null, Inputs.flag(request, "dead"));
    int limit = Inputs.limit(request);
    JsonBodies.answer(
        request,
        200,
        new Listing(
            outbox.depths(),
            outbox.list(selection, limit).stream().map(OutboxRoutes::item).toList()));
  }

  private static Item item(Delivery delivery) {
    return new Item(
        delivery.event().id(),
        delivery.event().type(),
        delivery.event().subject(),
        delivery.receiver(),
        delivery.event().at(),
        delivery.dueAt() == null,
        delivery.failures(),
        delivery.failures() == 0 ? null : delivery.dueAt(),
        delivery.lastError());
  }

  private void retry(Context request) throws IOException {
    Outbox.Selection selection = JsonBodies.read(request, Choice.class).selection();
    JsonBodies.answer(request, 200, Map.of("count", outbox.retry(selection, clock.instant())));
  }

  private void discard(Context request) throws IOException {
    Outbox.Selection selection = JsonBodies.read(request, Choice.class).selection();
    Inputs.required("receiver", selection.receiver());
    int count = outbox.discard(selection);
    LOG.warn("{} discarded {} events: {}", Routes.actor(request), count, selection);
    JsonBodies.answer(request, 200, Map.of("count", count));
  }
}
