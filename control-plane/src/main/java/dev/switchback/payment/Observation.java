package dev.switchback.payment;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What somebody has learned about a payment. Whether it changes anything is Redis's decision.
 *
 * @param state absent when the payment was not found
 * @param question absent when the news came unasked
 */
public record Observation(
    Source source,
    @Nullable PaymentState state,
    Target target,
    @Nullable Question question,
    @Nullable Long amount,
    @Nullable String currency,
    @Nullable String reference,
    @Nullable String detail,
    @Nullable String actor) {

  /**
   * One that left before the attempt's deadline and the grace had passed may have overtaken it.
   *
   * @param sentNanos by {@link System#nanoTime}
   * @param namesKey false if it went by the order alone
   * @param namesChannel false if the answer may be about any channel
   */
  public record Question(long sentNanos, Duration grace, boolean namesKey, boolean namesChannel) {
    public Duration age() {
      return Duration.ofNanos(System.nanoTime() - sentNanos);
    }
  }

  public static Observation of(Source source, PaymentState state, Target target) {
    return new Observation(source, state, target, null, null, null, null, null, null);
  }

  /** Only a question can be answered with "not found", for which the state is null. */
  public static Observation answering(
      Question question, Source source, @Nullable PaymentState state, Target target) {
    return new Observation(source, state, target, question, null, null, null, null, null);
  }

  public Observation withAmount(@Nullable Long amount, @Nullable String currency) {
    return new Observation(
        source, state, target, question, amount, currency, reference, detail, actor);
  }

  public Observation withReference(@Nullable String reference) {
    return new Observation(
        source, state, target, question, amount, currency, reference, detail, actor);
  }

  public Observation withDetail(@Nullable String detail) {
    return new Observation(
        source, state, target, question, amount, currency, reference, detail, actor);
  }

  public Observation by(String actor) {
    return new Observation(
        source, state, target, question, amount, currency, reference, detail, actor);
  }
}
