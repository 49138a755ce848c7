package dev.switchback.incident;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.payment.PaymentState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TripTest {
  @ParameterizedTest
  @CsvSource({
    "UNKNOWN,   the gateway answered 504,                                     FAULT",
    "UNKNOWN,   the backend answered 500,                                     FAULT",
    "UNKNOWN,   the backend answered 200; outcomes[3] matched code = 9999,    FAULT",
    "UNKNOWN,   the backend answered 429; outcomes[0] matched that status,    FAULT",
    "UNKNOWN,   ,                                                             FAULT",
    "UNKNOWN,   the backend answered 400,                                     NONE",
    "UNKNOWN,   the backend answered 404; no outcomes rule matched,           NONE",
    "RELEASED,  the gateway answered 503 after the backend answered 421,      FAULT",
    "RELEASED,  the backend answered 503; X-Payment-Status: RELEASED,         FAULT",
    "RELEASED,  the backend answered 401,                                     NONE",
    "RELEASED,  never sent,                                                   NONE",
    "FAILED,    the backend answered 502; X-Payment-Status: FAILED,           FAULT",
    "FAILED,    the backend answered 402,                                     SERVED",
    "FAILED,    the backend answered 200; outcomes[2] matched code = 2001,    SERVED",
    "PENDING,   the backend answered 200,                                     SERVED",
    "SUCCEEDED, the backend answered 200,                                     SERVED"
  })
  void withNoVerdictTheAnswerTellsAFaultFromADeclineAndABadRequest(
      PaymentState status, String detail, Trip.Result result) {
    assertThat(Trips.on("bank", 0).answered(status, detail).trip().result()).isEqualTo(result);
  }

  @ParameterizedTest
  @CsvSource({
    "FAILED,    200, failure, FAULT",
    "RELEASED,  200, failure, FAULT",
    "PENDING,   200, failure, FAULT",
    "SUCCEEDED, 200, failure, SERVED",
    "UNKNOWN,   200, success, SERVED",
    "UNKNOWN,   500, ignore,  NONE",
    "FAILED,    500, ignore,  SERVED"
  })
  void theGatewaysVerdictDecides(PaymentState status, int code, String health, Trip.Result result) {
    Trips trip = Trips.on("bank", 0).answered(status, "the backend answered " + code);

    assertThat(trip.judged(health).trip().result()).isEqualTo(result);
  }

  @Test
  void whatIsLearnedLaterChangesNothing() {
    Trips abandoned =
        Trips.on("bank", 0).answered(PaymentState.PENDING, "the backend answered 200");
    Trips late = Trips.on("bank", 0).timedOut();

    assertThat(abandoned.found(PaymentState.CANCELLED).trip().result())
        .isEqualTo(Trip.Result.SERVED);
    assertThat(late.found(PaymentState.SUCCEEDED).trip().result()).isEqualTo(Trip.Result.FAULT);
  }

  @Test
  void anAttemptThatMovedOnNamesEachChannelThatItLeft() {
    Trip trip = Trips.on("wechat", 0).movedTo("alipay").movedTo("bank").paid().trip();

    assertThat(trip.left()).containsExactly("wechat", "alipay");
    assertThat(trip.result()).isEqualTo(Trip.Result.SERVED);
  }
}
