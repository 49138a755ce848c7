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
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Closes a payment for a gateway whose client asked to cancel it. */
final class CancelRoutes {
  /** Each holds one of the server's threads for as long as a provider hangs. */
  private static final int MAX_AT_ONCE = 64;

  private record Cancel(@Nullable String attempt) {}

  private final Observations observations;
  private final Supplier<Inquiry> inquiry;
  private final Semaphore places = new Semaphore(MAX_AT_ONCE);

  CancelRoutes(Observations observations, Supplier<Inquiry> inquiry) {
    this.observations = observations;
    this.inquiry = inquiry;
  }

  void addTo(Routes routes) {
    routes.internal(POST, "/internal/payments/cancel", this::cancel);
  }

  private void cancel(Context request) throws IOException {
    String attempt = Inputs.required("attempt", JsonBodies.read(request, Cancel.class).attempt());
    Payment payment =
        observations.current(attempt).orElseThrow(() -> new ApiProblem(404, "no such attempt"));
    // Not while IN_FLIGHT: the close could overtake the charge that it is meant to stop.
    if (payment.state().awaitsNews() && inquiry.get().canClose(payment)) {
      close(payment);
      payment = observations.current(attempt).orElse(payment);
    }
    JsonBodies.answer(request, 200, Map.of("record", Json.tree(payment.json())));
  }

  private void close(Payment payment) {
    if (!places.tryAcquire()) {
      throw new ApiProblem(503, "too many cancellations are under way; try again");
    }
    try {
      inquiry.get().close(payment, () -> {});
    } finally {
      places.release();
    }
  }
}
