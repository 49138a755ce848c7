package dev.switchback.payment.resolver;

import static io.javalin.http.HandlerType.POST;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.switchback.Refusal;
import dev.switchback.http.ApiProblem;
import dev.switchback.http.Inputs;
import dev.switchback.http.JsonBodies;
import dev.switchback.http.Routes;
import dev.switchback.http.Scope;
import dev.switchback.payment.Observation;
import dev.switchback.payment.Observations;
import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentDocument;
import dev.switchback.payment.PaymentState;
import dev.switchback.payment.SettlementRoutes;
import dev.switchback.payment.Source;
import dev.switchback.payment.Target;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Closes a payment for an operator. Only an attempt that can no longer be paid gets a 200. */
record CancelRoutes(Observations observations, Supplier<Inquiry> inquiry, Places places) {
  private static final Logger LOG = LoggerFactory.getLogger(CancelRoutes.class);

  private record Cancellation(@Nullable String reason, @Nullable String by) {}

  private record Answer(String result, @JsonUnwrapped PaymentDocument payment) {}

  void addTo(Routes routes) {
    routes.secured(POST, "/v1/payments/{attempt}/cancel", Scope.MONEY, this::cancel);
  }

  private void cancel(Context request) throws IOException {
    String attempt =
        Inputs.required("attempt", Inputs.name("attempt", request.pathParam("attempt")));
    Cancellation cancellation = JsonBodies.read(request, Cancellation.class);
    String reason = SettlementRoutes.reason(cancellation.reason());
    String actor = SettlementRoutes.actor(request, cancellation.by());
    Payment before =
        observations.current(attempt).orElseThrow(() -> new ApiProblem(404, "no such attempt"));
    if (isUnpaid(before) && !before.isRefund()) {
      answer(request, "unchanged", before);
      return;
    }
    Inquiry current = inquiry.get();
    current
        .whyNotCancel(before)
        .ifPresent(
            why -> {
              throw new Refusal("not cancelled: " + why);
            });
    Inquiry.Result result =
        places.hold(
            () -> {
              note(before, actor, reason);
              return current.close(before, () -> {});
            });
    // A callback may have overtaken the answer.
    Payment after = observations.current(attempt).orElse(result.payment());
    LOG.info("{} asked to cancel attempt {}, now {}: {}", actor, attempt, after.state(), reason);
    if (after.state().isPaid() || after.conflictOpen()) {
      throw new Refusal(
          "not cancelled: the customer has paid meanwhile, and it is %s%s"
              .formatted(after.state(), after.conflictOpen() ? " with a conflict" : ""));
    } else if (!isUnpaid(after)) {
      throw new Refusal(
          "it is still %s, and may yet be paid: %s".formatted(after.state(), result.note()));
    }
    answer(request, "applied", after);
  }

  /** Before the close, of which a query or a callback may be the first to tell. */
  private void note(Payment payment, String actor, String reason) {
    observations.apply(
        Observation.of(Source.OPERATOR, PaymentState.UNKNOWN, Target.attempt(payment.attempt()))
            .with(new Observation.Finding.Note())
            .withDetail("asked to cancel: " + reason)
            .by(actor));
  }

  private static boolean isUnpaid(Payment payment) {
    return payment.state().kind() == PaymentState.Kind.UNPAID && !payment.conflictOpen();
  }

  private void answer(Context request, String result, Payment payment) {
    observations.commits().awaitRevision(payment, false);
    JsonBodies.answer(request, 200, new Answer(result, PaymentDocument.of(payment)));
  }
}
