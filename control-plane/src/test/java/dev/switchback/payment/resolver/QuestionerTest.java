package dev.switchback.payment.resolver;

import static dev.switchback.payment.PaymentState.SUCCEEDED;
import static dev.switchback.payment.PaymentState.UNKNOWN;
import static dev.switchback.payment.Records.payment;
import static dev.switchback.payment.Source.CLOSE;
import static dev.switchback.payment.Source.QUERY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.payment.ManualClock;
import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import dev.switchback.payment.Source;
import dev.switchback.payment.resolver.Questioner.Reply;
import dev.switchback.payment.resolver.StatusSource.Naming;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class QuestionerTest {
  private static final Duration GRACE = Duration.ofSeconds(60);
  private static final Payment LOST = payment("lost", UNKNOWN);
  private static final Payment OF_A_SHOP = payment("lost", UNKNOWN, "identity", "shop");

  private final ManualClock clock = new ManualClock();
  private final FakeNeighbours journal = new FakeNeighbours();
  private final List<String> calls = new ArrayList<>();
  private final List<Long> callNanos = new ArrayList<>();

  @ParameterizedTest(name = "{0} for {1} s and {2}, with a witness that is {3}: {4} after {5}")
  @CsvSource({
    "UNKNOWN, 60, MISSING,  SUCCEEDED, NOT_FOUND, provider witness",
    "UNKNOWN, 60, MISSING,  MISSING,   PENDING,   provider witness service",
    "UNKNOWN, 59, MISSING,  SUCCEEDED, PENDING,   provider service",
    "PENDING, 60, MISSING,  SUCCEEDED, PENDING,   provider service",
    "PENDING, 59, EXPIRED,  SUCCEEDED, CANCELLED, provider witness",
    "PENDING, 60, EXPIRED,  EXPIRED,   NO_PROOF,  provider witness",
    "UNKNOWN, 60, EXPIRED,  SUCCEEDED, CANCELLED, provider witness",
    "UNKNOWN, 59, EXPIRED,  SUCCEEDED, NO_PROOF,  provider",
    "UNKNOWN, 60, NO_PROOF, SUCCEEDED, NO_PROOF,  provider",
    "UNKNOWN, 60, FAILED,   MISSING,   FAILED,    provider"
  })
  void aProvidersNotFoundNeedsWitnessesAndOnlyAPlainOneIsPassedOnToTheService(
      PaymentState state, int age, String answer, String witness, String reply, String asked) {
    journal.ofRoute.add(payment("witness", SUCCEEDED));
    Payment payment = payment("lost", state, "deadline_ms", clock.millis() - age * 1000L);
    for (Source call : List.of(QUERY, CLOSE)) {
      calls.clear();

      Reply heard = ask(call, payment, provider(answer, witness), service(Naming.KEY, "PENDING"));

      assertThat(heard.answer()).isNotInstanceOf(StatusAnswer.Missing.class);
      assertThat(heard.answer().word()).as("%s", call).isEqualTo(reply);
      assertThat(String.join(" ", calls)).as("%s", call).isEqualTo(asked);
    }
  }

  @ParameterizedTest(name = "another provider says {0}, and the service {1}: {2}")
  @CsvSource({
    "SUCCEEDED, NOT_FOUND, NO_PROOF",
    "PENDING,   CANCELLED, NO_PROOF",
    "SUCCEEDED, SUCCEEDED, SUCCEEDED",
    "NO_PROOF,  NOT_FOUND, NOT_FOUND"
  })
  void theServiceCannotFreeWhatAnotherProviderHas(String other, String service, String reply) {
    journal.ofRoute.add(payment("witness", SUCCEEDED));
    journal.ofRoute.add(payment("other", UNKNOWN, "channel", "alipay"));
    journal.otherProviders.put("alipay", provider(other, null));

    for (String witness : List.of("SUCCEEDED", "MISSING")) {
      Reply heard = ask(QUERY, LOST, provider("MISSING", witness), service(Naming.KEY, service));

      assertThat(heard.answer().word()).isEqualTo(reply);
    }
  }

  @Test
  void theNoteGivesTheCauseOfEachSource() {
    Reply reply = ask(QUERY, LOST, provider("MISSING", null), service(Naming.KEY, "NO_PROOF"));

    assertThat(reply.answer().describe())
        .startsWith("the provider does not find it, but no other payment")
        .endsWith("; timed out");
  }

  @ParameterizedTest
  @EnumSource(Naming.class)
  void anAnswerSaysWhetherItsOwnCallWentByKeyAndWhenThatLeft(Naming naming) {
    Reply reply = ask(QUERY, LOST, provider("MISSING", null), service(naming, "FAILED"));

    assertThat(reply.question().namesKey()).isEqualTo(naming.name().endsWith("KEY"));
    assertThat(reply.question().sentNanos()).isBetween(callNanos.get(0), callNanos.get(1));
  }

  @Test
  void controlQueriesDoNotMakeAnAnswerYounger() {
    journal.ofRoute.add(payment("witness", SUCCEEDED));

    Reply reply = ask(QUERY, LOST, provider("MISSING", "SUCCEEDED"));

    assertThat(reply.question().sentNanos()).isLessThanOrEqualTo(callNanos.get(0));
  }

  @ParameterizedTest(name = "shared on {0}, with a service that goes by {1}: {2} after {3}")
  @CsvSource({
    "alipay, ORDER,              SUCCEEDED, provider",
    "wechat, KEY,                FAILED,    service",
    "wechat, IDENTITY_AND_ORDER, FAILED,    service",
    "wechat, ORDER,              NO_PROOF,  ''"
  })
  void aSourceThatCannotTellTwoIdentitiesApartIsNotCalled(
      String channel, Naming naming, String reply, String asked) {
    journal.sharedOn.add(channel);
    for (Source call : List.of(QUERY, CLOSE)) {
      calls.clear();

      Reply heard = ask(call, OF_A_SHOP, provider("SUCCEEDED", null), service(naming, "FAILED"));

      assertThat(heard.answer().word()).isEqualTo(reply);
      assertThat(String.join(" ", calls)).isEqualTo(asked);
    }
  }

  @Test
  void theServiceMayMixUpOrdersOfAnyChannel() {
    journal.sharedOn.add("alipay");

    assertThat(ask(QUERY, OF_A_SHOP, service(Naming.ORDER, "FAILED")).answer().describe())
        .contains("another identity", "put {identity} in status_url");
  }

  @ParameterizedTest(name = "a service that goes by {0}: {1} after {2}")
  @CsvSource({
    "KEY,              NO_PROOF, ''",
    "IDENTITY_AND_KEY, FAILED,   service",
    "ORDER,            FAILED,   service"
  })
  void aKeyThatTwoIdentitiesUseNamesNeithersPayment(Naming naming, String reply, String asked) {
    journal.isKeyShared = true;
    for (Source call : List.of(QUERY, CLOSE)) {
      calls.clear();

      assertThat(ask(call, OF_A_SHOP, service(naming, "FAILED")).answer().word()).isEqualTo(reply);
      assertThat(String.join(" ", calls)).isEqualTo(asked);
    }
  }

  @ParameterizedTest(name = "a {0} calls: {1}")
  @CsvSource({"QUERY, provider", "CLOSE, ''"})
  void anAttemptThatTheJournalLacksYetVoidsAnAnswerAndStopsAClose(Source call, String asked) {
    journal.soonSharedOn.add("wechat");

    assertThat(ask(call, OF_A_SHOP, provider("SUCCEEDED", null)).answer().word())
        .isEqualTo("NO_PROOF");
    assertThat(String.join(" ", calls)).isEqualTo(asked);
  }

  @ParameterizedTest(name = "if the provider says {0}: {1}")
  @CsvSource({"NO_PROOF, NO_PROOF", "MISSING, NOT_FOUND", "SUCCEEDED, NOT_FOUND"})
  void aSharedOrderIsNoWayAroundACodeThatMayStillBePaid(String answer, String reply) {
    journal.sharedOn.add("wechat");

    Reply heard = ask(QUERY, OF_A_SHOP, provider(answer, null), service(Naming.KEY, "NOT_FOUND"));

    assertThat(heard.answer().word()).isEqualTo(reply);
  }

  @Test
  void aPaymentWithoutAnIdentityCostsNoLookUp() {
    ask(CLOSE, LOST, provider("CANCELLED", null));

    assertThat(journal.lookUps).isZero();
  }

  @ParameterizedTest(name = "{0}, of which the provider says {1}: {2}")
  @CsvSource({
    "UNKNOWN, MISSING,   NO_PROOF",
    "UNKNOWN, EXPIRED,   NO_PROOF",
    "UNKNOWN, CANCELLED, NO_PROOF",
    "UNKNOWN, SUCCEEDED, SUCCEEDED",
    "PENDING, EXPIRED,   NO_PROOF",
    "PENDING, CANCELLED, CANCELLED"
  })
  void aPaymentThatLacksTheReferenceWhichItsRouteHasIsNotFreedByAMiss(
      PaymentState state, String answer, String reply) {
    journal.ofRoute.add(payment("witness", SUCCEEDED, "channel_reference", "P1"));

    Reply heard = ask(QUERY, payment("lost", state), provider(answer, "SUCCEEDED"));

    assertThat(heard.answer().word()).isEqualTo(reply);
  }

  @ParameterizedTest(name = "{0} ms before its expiry, with a witness that is {1}: {2} after {3}")
  @CsvSource({
    "1, SUCCEEDED, PENDING,   provider service",
    "0, SUCCEEDED, CANCELLED, provider witness",
    "0, MISSING,   PENDING,   provider witness service"
  })
  void aPendingPaymentThatIsNotFoundEndsOnlyAfterItsExpiryAndWithWitnesses(
      long leftMs, String witness, String reply, String asked) {
    journal.ofRoute.add(payment("witness", SUCCEEDED));
    Payment payment = payment("lost", PaymentState.PENDING, "expires_ms", clock.millis() + leftMs);

    Reply heard = ask(QUERY, payment, provider("MISSING", witness), service(Naming.KEY, "PENDING"));

    assertThat(heard.answer().word()).isEqualTo(reply);
    assertThat(String.join(" ", calls)).isEqualTo(asked);
  }

  @Test
  void ordersFromBeforeReferenceFieldWasSetDoNotVouchForALostReference() {
    journal.ofRoute.add(payment("witness", SUCCEEDED));
    journal.expectsReferences = true;

    assertThat(ask(QUERY, LOST, provider("MISSING", "SUCCEEDED")).answer().describe())
        .contains("its channel reference did not come");
  }

  @Test
  void aLostReferenceIsNotClosedAtTheProviderButTheServiceMayKnow() {
    journal.ofRoute.add(payment("witness", SUCCEEDED, "channel_reference", "P1"));

    Reply heard = ask(CLOSE, LOST, provider("CANCELLED", null), service(Naming.ORDER, "FAILED"));

    assertThat(heard.answer().word()).isEqualTo("FAILED");
    assertThat(calls).containsExactly("service");
  }

  @Test
  void aKnownReferenceThatIsNotFoundCountsAndTellsIdentitiesApart() {
    journal.ofRoute.add(payment("witness", SUCCEEDED, "channel_reference", "P1"));
    journal.sharedOn.add("wechat");
    Payment named = payment("lost", UNKNOWN, "identity", "shop", "channel_reference", "P2");

    Reply heard = ask(QUERY, named, provider("MISSING", "SUCCEEDED"));

    assertThat(heard.answer().word()).isEqualTo("NOT_FOUND");
    assertThat(heard.question().number()).isEqualTo("P2");
  }

  @ParameterizedTest(name = "a {0} calls: {1}")
  @CsvSource({"QUERY, provider", "CLOSE, ''"})
  void anOrderThatIsAnotherPaymentsReferenceIsNeitherBelievedNorClosed(Source call, String asked) {
    journal.isNumberShared = true;

    assertThat(ask(call, LOST, provider("SUCCEEDED", null)).answer().describe())
        .contains("another payment's channel reference");
    assertThat(String.join(" ", calls)).isEqualTo(asked);
  }

  @ParameterizedTest(name = "a {0} that would say {1} calls: {2}")
  @CsvSource({
    "QUERY, SUCCEEDED, provider",
    "QUERY, FAILED,    provider",
    "QUERY, MISSING,   provider",
    "CLOSE, CANCELLED, ''"
  })
  void aReferenceThatTwoOrdersHaveSettlesNeither(Source call, String answer, String asked) {
    journal.ofRoute.add(payment("witness", SUCCEEDED, "channel_reference", "P1"));
    journal.isNumberShared = true;
    Payment named = payment("lost", UNKNOWN, "channel_reference", "P2");

    assertThat(ask(call, named, provider(answer, "SUCCEEDED")).answer().describe())
        .contains("another payment's channel reference");
    assertThat(String.join(" ", calls)).isEqualTo(asked);
  }

  @ParameterizedTest
  @EnumSource(names = {"QUERY", "CLOSE"})
  void aReferenceThatOnlyRepeatsTheOrderDoesNotTellIdentitiesApart(Source call) {
    journal.sharedOn.add("wechat");
    Payment named = payment("lost", UNKNOWN, "identity", "shop", "channel_reference", "lost");

    assertThat(ask(call, named, provider("SUCCEEDED", null)).answer().describe())
        .contains("another identity");
  }

  private Reply ask(Source call, Payment payment, StatusSource... sources) {
    return journal.questioner(GRACE, clock, sources).ask(call, payment, () -> {});
  }

  private StatusSource provider(String answer, String ofWitness) {
    Function<Payment, StatusAnswer> call =
        asked ->
            asked.order().equals("witness")
                ? noted("witness", ofWitness)
                : noted("provider", answer);
    return new FakeSource(call, call, Naming.ORDER_AT_PROVIDER);
  }

  private StatusSource service(Naming naming, String answer) {
    Function<Payment, StatusAnswer> call = asked -> noted("service", answer);
    return new FakeSource(call, call, naming);
  }

  private StatusAnswer noted(String call, String answer) {
    calls.add(call);
    callNanos.add(System.nanoTime());
    return FakeSource.answer(answer);
  }
}
