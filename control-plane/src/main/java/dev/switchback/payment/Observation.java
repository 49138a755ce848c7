package dev.switchback.payment;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What somebody has learned about a payment. Whether it changes anything is Redis's decision. */
public record Observation(
    Source source,
    News news,
    Target target,
    @Nullable Long amount,
    @Nullable String currency,
    @Nullable String reference,
    @Nullable String detail,
    @Nullable String actor) {

  public sealed interface News {}

  public record InState(PaymentState state) implements News {}

  /** It is proof only if the query, sent {@code age} ago, left after the grace had passed. */
  public record NotFound(Duration grace, Duration age) implements News {}

  public static Observation of(Source source, News news, Target target) {
    return new Observation(source, news, target, null, null, null, null, null);
  }

  public static Observation of(Source source, PaymentState state, Target target) {
    return of(source, new InState(state), target);
  }

  public Observation withAmount(@Nullable Long amount, @Nullable String currency) {
    return new Observation(source, news, target, amount, currency, reference, detail, actor);
  }

  public Observation withReference(@Nullable String reference) {
    return new Observation(source, news, target, amount, currency, reference, detail, actor);
  }

  public Observation withDetail(@Nullable String detail) {
    return new Observation(source, news, target, amount, currency, reference, detail, actor);
  }

  public Observation by(String actor) {
    return new Observation(source, news, target, amount, currency, reference, detail, actor);
  }
}
