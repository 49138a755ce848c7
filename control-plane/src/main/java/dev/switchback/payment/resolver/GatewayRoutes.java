package dev.switchback.payment.resolver;

import static io.javalin.http.HandlerType.POST;

import dev.switchback.http.ApiProblem;
import dev.switchback.http.Inputs;
import dev.switchback.http.JsonBodies;
import dev.switchback.http.Routes;
import dev.switchback.json.Json;
import dev.switchback.payment.Observations;
import dev.switchback.payment.Payment;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Closes or asks about a payment for a gateway, whose client waits to cancel or to refund it. */
record GatewayRoutes(Observations observations, Supplier<Inquiry> inquiry, Places places) {
  private record Named(@Nullable String attempt) {}

  void addTo(Routes routes) {
    routes.internal(POST, "/internal/payments/cancel", this::cancel);
    routes.internal(POST, "/internal/payments/query", this::query);
  }

  private void cancel(Context request) throws IOException {
    Payment payment = named(request);
    // Not while IN_FLIGHT: the close could overtake the charge that it is meant to stop.
    boolean isUnclosable =
        payment.state().awaitsNews()
            && inquiry.get().canClose(payment)
            && places.hold(() -> inquiry.get().close(payment, () -> {})).isUnclosable();
    JsonBodies.answer(
        request,
        200,
        Map.of("record", Json.tree(current(payment).json()), "is_unclosable", isUnclosable));
  }

  private void query(Context request) throws IOException {
    Payment payment = named(request);
    boolean wasUnpaid =
        payment.state().awaitsNews() && places.hold(() -> inquiry.get().findsUnpaid(payment));
    // A callback may have overtaken the answer.
    Payment now = current(payment);
    boolean isUnpaid = wasUnpaid && !now.state().isPaid() && !now.conflictOpen();
    JsonBodies.answer(request, 200, Map.of("record", Json.tree(now.json()), "is_unpaid", isUnpaid));
  }

  private Payment named(Context request) throws IOException {
    String attempt = Inputs.required("attempt", JsonBodies.read(request, Named.class).attempt());
    return observations.current(attempt).orElseThrow(() -> new ApiProblem(404, "no such attempt"));
  }

  private Payment current(Payment payment) {
    return observations.current(payment.attempt()).orElse(payment);
  }
}
