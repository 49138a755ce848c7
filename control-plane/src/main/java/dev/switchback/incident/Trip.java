package dev.switchback.incident;

import dev.switchback.json.Json;
import dev.switchback.payment.PaymentState;
import dev.switchback.payment.Step;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to pay, and what it met on its way.
 *
 * @param order what the attempts of one order share: its identity, with its number or else its key
 * @param channel the last one that it was pinned to
 * @param isInConflict a person has yet to say whether money moved
 * @param health the gateway's verdict on its last channel; absent for a plain success, where no
 *     answer was stored, and in earlier releases
 * @param timeline a line of JSON for each step; read only as far as needed
 */
record Trip(
    String attempt,
    String order,
    String channel,
    @Nullable String divertedFrom,
    PaymentState state,
    boolean isInConflict,
    @Nullable String currency,
    long amount,
    long createdMs,
    @Nullable String health,
    String timeline) {
  private static final String STILL_SENDING = "\"status\":\"IN_FLIGHT\"";

  /** The gateway's words for an answer, which every release has begun alike. */
  private static final Pattern SERVER_ERROR = Pattern.compile("the backend answered (5|421)");

  private static final Pattern BAD_REQUEST =
      Pattern.compile("the backend answered 4(?!21)(?!.*; outcomes\\[)");
  private static final String NOT_REACHED = "the gateway answered ";

  enum Result {
    /** The channel did its job, which may be to decline. */
    SERVED,
    FAULT,
    /** It says nothing of the channel, or not yet. */
    NONE
  }

  /** What sending it to its last channel came to, whatever was learned later. */
  Result result() {
    return timeline
        .lines()
        .filter(line -> !line.contains(STILL_SENDING))
        .findFirst()
        .map(line -> resultOf(Json.read(line, Step.class)))
        .orElse(Result.NONE);
  }

  private Result resultOf(Step ending) {
    if (ending.status().isPaid()) {
      return Result.SERVED;
    }
    return health == null
        ? inferred(ending)
        : switch (health) {
          case "failure" -> Result.FAULT;
          case "success" -> Result.SERVED;
          default -> ending.status() == PaymentState.FAILED ? Result.SERVED : Result.NONE;
        };
  }

  private static Result inferred(Step ending) {
    String detail = ending.detail() == null ? "" : ending.detail();
    if (ending.status() == PaymentState.UNKNOWN) {
      return BAD_REQUEST.matcher(detail).lookingAt() ? Result.NONE : Result.FAULT;
    }
    if (ending.status().kind() == PaymentState.Kind.UNPAID
        && (detail.startsWith(NOT_REACHED) || SERVER_ERROR.matcher(detail).lookingAt())) {
      return Result.FAULT;
    }
    return ending.status() == PaymentState.RELEASED ? Result.NONE : Result.SERVED;
  }

  /** The channels to which it was not sent, so that it moved on, in the order tried. */
  List<String> left() {
    if (!timeline.contains("\"event\":\"pin\"")) {
      return List.of();
    }
    return timeline
        .lines()
        .takeWhile(line -> line.contains(STILL_SENDING))
        .map(line -> Json.read(line, Step.class).channel())
        .filter(tried -> !tried.equals(channel))
        .toList();
  }

  boolean mayStillBePaid() {
    return !state.isSettled() || isInConflict;
  }
}
