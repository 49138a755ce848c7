package dev.switchback.payment;

import static io.javalin.http.HandlerType.POST;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.switchback.http.ApiProblem;
import dev.switchback.http.Inputs;
import dev.switchback.http.JsonBodies;
import dev.switchback.http.Routes;
import dev.switchback.http.Scope;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a merchant's or an operator's word on an attempt, and answers once it is journalled. */
public record SettlementRoutes(Observations observations, Supplier<Set<String>> channels) {
  private static final Logger LOG = LoggerFactory.getLogger(SettlementRoutes.class);
  private static final int MAX_REASON_LENGTH = 1000;
  private static final long MAX_AMOUNT = 999_999_999_999_999_999L;
  private static final Set<PaymentState> REPORTED =
      EnumSet.range(PaymentState.PENDING, PaymentState.CANCELLED);
  private static final Set<PaymentState> RESOLVED =
      EnumSet.range(PaymentState.PENDING, PaymentState.RELEASED);

  /** What a report says, whichever kind of attempt it names. */
  private interface News {
    @Nullable String status();

    @Nullable Long amount();

    @Nullable String currency();

    @Nullable String reference();
  }

  private record RefundReport(
      @Nullable String key,
      @Nullable String refund,
      @Nullable String identity,
      @Nullable String channelReference,
      @Nullable String status,
      @Nullable Long amount,
      @Nullable String currency,
      @Nullable String reference)
      implements News {}

  private record Report(
      @Nullable String key,
      @Nullable String order,
      @Nullable String identity,
      @Nullable String channel,
      @Nullable String channelReference,
      @Nullable String status,
      @Nullable Long amount,
      @Nullable String currency,
      @Nullable String reference)
      implements News {}

  private record Resolution(
      @Nullable String status,
      @Nullable String reason,
      @Nullable String by,
      @Nullable Integer rev) {}

  private record Answer(
      String result, @Nullable String reason, @JsonUnwrapped PaymentDocument payment) {}

  public void addTo(Routes routes) {
    routes.secured(POST, "/v1/payments/report", Scope.MONEY, this::reportPayment);
    routes.secured(POST, "/v1/refunds/report", Scope.MONEY, this::reportRefund);
    routes.secured(POST, "/v1/payments/{attempt}/resolve", Scope.MONEY, this::resolve);
  }

  private void reportPayment(Context request) throws IOException {
    Report report = JsonBodies.read(request, Report.class);
    answer(request, submit(report, target(report), request), "no such payment on that channel");
  }

  private void reportRefund(Context request) throws IOException {
    RefundReport report = JsonBodies.read(request, RefundReport.class);
    answer(request, submit(report, target(report), request), "no such refund");
  }

  private Outcome submit(News report, Target target, Context request) {
    if (report.amount() != null && (report.amount() < 0 || report.amount() > MAX_AMOUNT)) {
      throw new ApiProblem(400, "amount must be minor units: 0 or more, of up to 18 digits");
    }
    // One that only supplies a lost number must not make the payment PENDING, which no "not found"
    // ends.
    boolean onlyNames =
        report.status() == null && target.channelReference() != null && !target.isByNumber();
    PaymentState status = onlyNames ? PaymentState.UNKNOWN : status(report.status(), REPORTED);
    Observation observation =
        Observation.of(Source.REPORT, status, target)
            .withAmount(report.amount(), Inputs.name("currency", report.currency()))
            .withReference(Inputs.name("reference", report.reference()))
            .by(Routes.actor(request));
    return observations.submit(observation);
  }

  private static Target target(RefundReport report) {
    String key = Inputs.name("key", report.key());
    String number = Inputs.name("refund", report.refund());
    if (key == null && number == null) {
      throw new ApiProblem(400, "key or refund is required");
    }
    String reference = Inputs.name("channel_reference", report.channelReference());
    return new Target(
        null,
        Inputs.name("identity", report.identity()),
        key,
        null,
        null,
        reference,
        AttemptKind.REFUND,
        number);
  }

  private Target target(Report report) {
    String key = Inputs.name("key", report.key());
    String order = Inputs.name("order", report.order());
    String reference = Inputs.name("channel_reference", report.channelReference());
    if (key == null && order == null && reference == null) {
      throw new ApiProblem(400, "key, order or channel_reference is required");
    }
    // A misspelt channel would match no payment, and so turn a success into a conflict.
    String channel = Inputs.required("channel", report.channel());
    if (!channels.get().contains(channel)) {
      throw new ApiProblem(400, "no such channel; there are " + String.join(", ", channels.get()));
    }
    return new Target(
        null, Inputs.name("identity", report.identity()), key, order, channel, reference);
  }

  private void resolve(Context request) throws IOException {
    String attempt =
        Inputs.required("attempt", Inputs.name("attempt", request.pathParam("attempt")));
    Resolution resolution = JsonBodies.read(request, Resolution.class);
    PaymentState status = status(resolution.status(), RESOLVED);
    String reason = reason(resolution.reason());
    String actor = actor(request, resolution.by());
    Integer rev = resolution.rev();
    Outcome outcome =
        observations.submit(
            Observation.of(Source.OPERATOR, status, Target.attempt(attempt))
                .withDetail(reason)
                .with(rev == null ? null : new Observation.Finding.Saw(rev))
                .by(actor));
    if (outcome.result() == Outcome.Result.IGNORED) {
      throw new ApiProblem(409, String.valueOf(outcome.reason()));
    }
    answer(request, outcome, "no such attempt");
    LOG.info("{} resolved attempt {} as {}: {}", actor, attempt, status, reason);
  }

  public static String reason(@Nullable String text) {
    return Inputs.required("reason", Inputs.line("reason", text, MAX_REASON_LENGTH));
  }

  /** The caller may say who it is, but the token's name is always on the record. */
  public static String actor(Context request, @Nullable String by) {
    String name = Inputs.name("by", by);
    return name == null ? Routes.actor(request) : name + " (" + Routes.actor(request) + ")";
  }

  private static PaymentState status(@Nullable String text, Set<PaymentState> allowed) {
    String name = Inputs.required("status", text).toUpperCase(Locale.ROOT);
    return allowed.stream()
        .filter(state -> state.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new ApiProblem(400, "status must be one of " + allowed));
  }

  private static void answer(Context request, Outcome outcome, String whenMissing) {
    if (outcome.payment() == null) {
      throw new ApiProblem(404, whenMissing);
    }
    JsonBodies.answer(
        request,
        200,
        new Answer(
            outcome.result().name().toLowerCase(Locale.ROOT),
            outcome.reason(),
            PaymentDocument.of(outcome.payment())));
  }
}
