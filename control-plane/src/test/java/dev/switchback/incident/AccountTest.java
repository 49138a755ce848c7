package dev.switchback.incident;

import static dev.switchback.payment.PaymentState.FAILED;
import static dev.switchback.payment.PaymentState.PENDING;
import static dev.switchback.payment.PaymentState.RELEASED;
import static dev.switchback.payment.PaymentState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.incident.Incident.Amounts;
import dev.switchback.incident.Incident.Cause;
import dev.switchback.incident.Incident.Ending;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AccountTest {
  private static final Outage BANK = outage("bank", 100, 200);
  private static final Outage WECHAT = outage("wechat", 150, 300);
  private static final Blame BLAME = new Blame(List.of(BANK, WECHAT));
  private static final Slice ALWAYS = new Slice(0, 1000);

  private static Outage outage(String channel, long fromMs, long toMs) {
    return new Outage(channel, 0, fromMs, fromMs, toMs, Cause.PROBES, "", null, null, Ending.BACK);
  }

  private static Trips released(String channel, long atMs) {
    return Trips.on(channel, atMs).timedOut().found(RELEASED);
  }

  private static Incident of(Outage outage, Trips... order) {
    Account account = new Account(outage, BLAME, new Figures());
    List<Trip> trips = Stream.of(order).map(Trips::trip).toList();
    account.addFailures(trips, ALWAYS);
    trips.forEach(account::addMoved);
    return account.figures().of(outage, false, 0);
  }

  private static String counts(Incident incident) {
    return "failed %d, recovered %d, lost %d, unknown %d"
        .formatted(incident.failed(), incident.recovered(), incident.lost(), incident.unknown());
  }

  @Test
  void aCustomersThreeTriesAreOneLoss() {
    Incident incident =
        of(BANK, released("bank", 100), released("bank", 110), released("bank", 120));

    assertThat(counts(incident)).isEqualTo("failed 3, recovered 0, lost 1, unknown 0");
    assertThat(incident.amounts()).containsExactly(new Amounts("CNY", 100, 0, 0, 0, 100, 0));
  }

  @Test
  void aLaterPaymentOnAnyChannelRecoversEveryFailureAndTheAmountOnce() {
    Incident incident =
        of(BANK, released("bank", 100), released("bank", 110), Trips.on("alipay", 900).paid());

    assertThat(counts(incident)).isEqualTo("failed 2, recovered 2, lost 0, unknown 0");
    assertThat(incident.amounts()).containsExactly(new Amounts("CNY", 100, 0, 0, 100, 0, 0));
  }

  @Test
  void aRecoveredOrderHasTheAmountOfWhicheverAttemptKnowsIt() {
    assertThat(
            List.of(
                of(BANK, released("bank", 100).unpriced(), Trips.on("alipay", 900).paid()),
                of(BANK, released("bank", 100), Trips.on("alipay", 900).paid().unpriced())))
        .extracting(Incident::amounts)
        .containsOnly(List.of(new Amounts("CNY", 100, 0, 0, 100, 0, 0)));
  }

  @Test
  void anUnknownThatTurnsOutPaidIsRecovered() {
    assertThat(counts(of(BANK, Trips.on("bank", 100).timedOut().found(SUCCEEDED))))
        .isEqualTo("failed 1, recovered 1, lost 0, unknown 0");
  }

  @Test
  void anEarlierPurchaseUnderTheSameNumberRecoversNothing() {
    assertThat(of(BANK, Trips.on("bank", 1).paid(), released("bank", 100)).lost()).isOne();
  }

  @Test
  void anOrderThatMayStillBePaidIsNotCalledLost() {
    Trips showing = Trips.on("alipay", 110).answered(PENDING, "the backend answered 200");

    assertThat(
            List.of(
                of(BANK, Trips.on("bank", 100).timedOut()),
                of(BANK, released("bank", 100), showing),
                of(BANK, released("bank", 100).inConflict())))
        .extracting(AccountTest::counts)
        .containsOnly("failed 1, recovered 0, lost 0, unknown 1");
  }

  @Test
  void declinesAndFailuresAtOtherTimesOrOnOtherChannelsAreNotCounted() {
    Trips declined = Trips.on("bank", 120).answered(FAILED, "the backend answered 402");
    Incident incident =
        of(BANK, released("bank", 99), declined, released("alipay", 130), released("bank", 200));

    assertThat(incident.failed()).isZero();
    assertThat(incident.amounts()).isEmpty();
  }

  @Test
  void anOrderThatMeetsTwoOutagesIsLostInTheFirst() {
    Trips[] order = {released("bank", 50), released("bank", 160), released("wechat", 170)};

    assertThat(counts(of(BANK, order))).isEqualTo("failed 1, recovered 0, lost 1, unknown 0");
    assertThat(counts(of(WECHAT, order))).isEqualTo("failed 1, recovered 0, lost 0, unknown 0");
  }

  @Test
  void anAttemptThatMovesOnIsReroutedInTheFirstOutageThatItAvoided() {
    Trips both = Trips.on("wechat", 160).movedTo("bank").movedTo("alipay").paid();
    Trips beforeWechatWasOut = Trips.on("wechat", 110).movedTo("bank").movedTo("alipay").paid();

    assertThat(of(WECHAT, both).amounts())
        .containsExactly(new Amounts("CNY", 0, 100, 100, 0, 0, 0));
    assertThat(of(BANK, both).rerouted()).isZero();
    assertThat(of(BANK, beforeWechatWasOut).saved()).isOne();
  }

  @Test
  void oneThatWasDivertedOrThatFailedInAnOutageIsNotCountedAgainForMoving() {
    Trips diverted = Trips.on("bank", 160).insteadOf("wechat").movedTo("alipay").paid();
    Trips failed = Trips.on("bank", 160).movedTo("wechat").timedOut();

    assertThat(of(BANK, diverted, failed).rerouted()).isZero();
  }

  @Test
  void onlyWhatWasPaidIsSaved() {
    Trips declined =
        Trips.on("bank", 110).movedTo("alipay").answered(FAILED, "the backend answered 402");

    assertThat(of(BANK, declined).amounts())
        .containsExactly(new Amounts("CNY", 0, 100, 0, 0, 0, 0));
  }

  @Test
  void currenciesStayApartAndTheirSpellingsDoNot() {
    Figures figures = new Figures();
    figures.addRerouted(true, 1, null, 1);
    figures.addRerouted(true, 1, "JPY", 20);
    figures.addRerouted(false, 1, "jpy", 300);
    Stream.of("CNY", "156", "rmb").forEach(yuan -> figures.addRerouted(true, 1, yuan, 5));

    assertThat(figures.of(BANK, false, 0).amounts())
        .containsExactly(
            new Amounts("CNY", 0, 15, 15, 0, 0, 0),
            new Amounts("JPY", 0, 320, 20, 0, 0, 0),
            new Amounts(null, 0, 1, 1, 0, 0, 0));
  }
}
