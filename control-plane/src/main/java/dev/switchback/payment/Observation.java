package dev.switchback.payment;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What somebody has learned about a payment or a refund. Whether it changes anything is Redis's
 * decision.
 *
 * @param state absent when the payment was not found
 * @param question absent when the news came unasked
 * @param finding what the journal adds to it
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
    @Nullable String actor,
    @Nullable Finding finding) {

  /** What Redis cannot see, since it lists only the attempts that still matter. */
  public sealed interface Finding {
    /** No other attempt can have had its channel reference, so it is not old news. */
    record NamesAttempt() implements Finding {}

    /** The provider holds the order beside its own number, which the attempt may have lost. */
    record GivesReference() implements Finding {}

    /** The success was never sent, and its order has other attempts. */
    record Contested() implements Finding {}

    /** The success matches nothing, but an answer that is still to come may name its number. */
    record MayBeClaimed() implements Finding {}

    /** The success that was never sent has been booked to this attempt. */
    record AttachedTo(String attempt) implements Finding {}

    /** An operator decided on seeing this revision, so the word holds for no other. */
    record Saw(int rev) implements Finding {}

    /** It only goes on the timeline, whatever its state says. */
    record Note() implements Finding {}
  }

  /**
   * One that left before the attempt's deadline and the grace had passed may have overtaken it.
   *
   * @param sentNanos by {@link System#nanoTime}
   * @param namesKey false if it went by the order alone
   * @param namesChannel false if the answer may be about any channel
   * @param number the channel's name for the payment, if it went by that
   */
  public record Question(
      long sentNanos,
      Duration grace,
      boolean namesKey,
      boolean namesChannel,
      @Nullable String number) {
    public Duration age() {
      return Duration.ofNanos(System.nanoTime() - sentNanos);
    }
  }

  public static Observation of(Source source, PaymentState state, Target target) {
    return new Observation(source, state, target, null, null, null, null, null, null, null);
  }

  /** Only a question can be answered with "not found", for which the state is null. */
  public static Observation answering(
      Question question, Source source, @Nullable PaymentState state, Target target) {
    return new Observation(source, state, target, question, null, null, null, null, null, null);
  }

  public Observation withAmount(@Nullable Long amount, @Nullable String currency) {
    return new Observation(
        source, state, target, question, amount, currency, reference, detail, actor, finding);
  }

  public Observation withReference(@Nullable String reference) {
    return new Observation(
        source, state, target, question, amount, currency, reference, detail, actor, finding);
  }

  public Observation withDetail(@Nullable String detail) {
    return new Observation(
        source, state, target, question, amount, currency, reference, detail, actor, finding);
  }

  public Observation by(String actor) {
    return new Observation(
        source, state, target, question, amount, currency, reference, detail, actor, finding);
  }

  /** The same news with no name but its channel reference. */
  Observation byNumber() {
    return about(new Target(null, null, null, null, target.channel(), target.channelReference()));
  }

  Observation about(Target target) {
    return new Observation(
        source, state, target, question, amount, currency, reference, detail, actor, finding);
  }

  public Observation with(@Nullable Finding finding) {
    return new Observation(
        source, state, target, question, amount, currency, reference, detail, actor, finding);
  }
}
