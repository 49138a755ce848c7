package dev.switchback.payment;

import static io.javalin.http.HandlerType.GET;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.switchback.http.ApiProblem;
import dev.switchback.http.Inputs;
import dev.switchback.http.JsonBodies;
import dev.switchback.http.Routes;
import dev.switchback.http.Scope;
import io.javalin.http.Context;
import java.util.Optional;

/** Tells support where an order stands. */
public record OrderRoutes(Histories histories, Commits commits) {
  private record Answer(@JsonUnwrapped Orders.Order found, boolean current) {}

  public void addTo(Routes routes) {
    routes.secured(GET, "/v1/orders", Scope.READ, this::show);
  }

  private void show(Context request) {
    Inputs.allowOnly(request, "order", "identity", "attempt");
    String order = Inputs.parameter(request, "order");
    String identity = Inputs.parameter(request, "identity");
    String attempt = Inputs.parameter(request, "attempt");
    if (attempt != null && (order != null || identity != null)) {
      throw new ApiProblem(400, "attempt goes with neither order nor identity");
    }
    boolean current = PaymentRoutes.tryToCatchUp(commits);
    Orders orders = new Orders(histories);
    Optional<Orders.Order> found =
        attempt != null
            ? orders.withAttempt(attempt)
            : orders.numbered(Inputs.required("order or attempt", order), identity);
    if (found.isEmpty()) {
      throw current
          ? new ApiProblem(404, attempt != null ? "no such attempt" : "no such order")
          : new ApiProblem(503, "it is not in the journal, but the journal is behind; try again");
    }
    JsonBodies.answer(request, 200, new Answer(found.get(), current));
  }
}
