package dev.switchback.incident;

import static dev.switchback.payment.PaymentState.IN_FLIGHT;

import dev.switchback.json.Json;
import dev.switchback.payment.PaymentState;
import dev.switchback.payment.Step;
import java.time.Instant;

/** Builds an attempt of 100 CNY, step by step. */
final class Trips {
  private final StringBuilder timeline = new StringBuilder();
  private final long createdMs;
  private String channel;
  private String divertedFrom;
  private String health;
  private PaymentState state;
  private boolean isInConflict;
  private boolean isPriced = true;

  private Trips(String channel, long createdMs) {
    this.channel = channel;
    this.createdMs = createdMs;
    step("claim", "gateway", IN_FLIGHT, null);
  }

  static Trips on(String channel, long createdMs) {
    return new Trips(channel, createdMs);
  }

  Trips insteadOf(String other) {
    divertedFrom = other;
    return this;
  }

  Trips movedTo(String next) {
    String detail = "not sent to " + channel + ": the backend answered 421";
    channel = next;
    return step("pin", "gateway", IN_FLIGHT, detail);
  }

  Trips answered(PaymentState status, String detail) {
    return step("transition", "answer", status, detail);
  }

  Trips judged(String verdict) {
    health = verdict;
    return this;
  }

  Trips paid() {
    return answered(PaymentState.SUCCEEDED, "the backend answered 200");
  }

  Trips timedOut() {
    return answered(PaymentState.UNKNOWN, "the gateway answered 504");
  }

  Trips found(PaymentState status) {
    return step("transition", "query", status, null);
  }

  Trips unpriced() {
    isPriced = false;
    return this;
  }

  Trips inConflict() {
    isInConflict = true;
    return this;
  }

  private Trips step(String event, String source, PaymentState status, String detail) {
    Step step = new Step(Instant.EPOCH, event, source, state, status, channel, detail, null, null);
    timeline.append(Json.write(step)).append('\n');
    state = status;
    return this;
  }

  Trip trip() {
    return new Trip(
        "at " + createdMs,
        "order",
        channel,
        divertedFrom,
        state,
        isInConflict,
        isPriced ? "CNY" : null,
        isPriced ? 100 : 0,
        createdMs,
        health,
        timeline.toString());
  }
}
