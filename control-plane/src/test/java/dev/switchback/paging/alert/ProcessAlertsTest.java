package dev.switchback.paging.alert;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.routing.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ProcessAlertsTest {
  private static final Optional<Status> WELL = Optional.of(new Statuses().at(0));

  private final ProcessAlerts alerts = new ProcessAlerts();
  private final GuardAlert guard = new GuardAlert();
  private final Patience patience = new Patience();

  private static Page page(Alert alert) {
    return new Page(alert, Map.of(), List.of(), "");
  }

  private Sight at(int second, Statuses statuses) {
    Status status = statuses.at(0);
    return patience.of(
        alerts
            .look(status)
            .and(ProcessAlerts.ofDatabase("a", Optional.empty(), true, Optional.of(status))),
        Instant.ofEpochSecond(second));
  }

  private Sight refused(int second, long count, boolean isUnchecked) {
    Instant now = Instant.ofEpochSecond(second);
    return patience.of(guard.look(Statuses.refusals("gateway", count), isUnchecked, now), now);
  }

  @Test
  void aDaemonThatRunsBeforeItsFirstGatewayNeitherPagesNorEndsAPage() {
    at(0, new Statuses().noGatewayListed());
    Sight later = at(3600, new Statuses().noGatewayListed());

    assertThat(later.firing()).isEmpty();
    assertThat(later.isOver(page(Alert.NO_GATEWAY))).isFalse();
  }

  @Test
  void aGatewayIsMissedAfterRedisHasForgottenIt() {
    at(0, new Statuses().gatewaySilent());

    assertThat(at(3600, new Statuses().noGatewayListed()).firing())
        .map(Page::alert)
        .containsExactly(Alert.NO_GATEWAY);
  }

  @Test
  void shortTroublesDoNotAddUpAndOneThatIsWaitedForIsNotOver() {
    at(0, new Statuses().gatewaySilent());
    assertThat(at(29, new Statuses().gatewaySilent()).isOver(page(Alert.NO_GATEWAY))).isFalse();
    at(30, new Statuses());

    assertThat(at(31, new Statuses().gatewaySilent()).firing()).isEmpty();
  }

  @Test
  void theDatabaseOfAnotherDaemonPagesWhileThatDaemonLives() {
    Statuses status = new Statuses().daemon("b", true, "refused").daemon("c", false, "gone");
    at(0, status);

    assertThat(at(30, status).firing().get(0).details().toString())
        .contains("the daemon b gets: refused")
        .doesNotContain("gone");
  }

  @Test
  void theDatabaseIsNotSaidToWorkBeforeItHasAnsweredOrWhileNothingIsWritten() {
    Page down = page(Alert.DATABASE_DOWN);
    Optional<String> none = Optional.empty();

    assertThat(ProcessAlerts.ofDatabase("a", none, false, WELL).isOver(down)).isFalse();
    assertThat(ProcessAlerts.ofDatabase("a", none, true, Optional.empty()).isOver(down)).isFalse();
    assertThat(ProcessAlerts.ofDatabase("a", none, true, WELL).isOver(down)).isTrue();
  }

  @Test
  void theJournalHasTimeToCatchUpAfterTheDatabaseIsBack() {
    Duration lag = Duration.ofMinutes(5);
    Statuses down = new Statuses().journalBehind(lag).daemon("a", true, "disk is full");
    at(0, down);
    assertThat(at(300, down).shown()).map(Page::alert).containsExactly(Alert.DATABASE_DOWN);

    assertThat(at(301, new Statuses().journalBehind(lag)).shown()).isEmpty();
    assertThat(at(331, new Statuses().journalBehind(lag)).shown())
        .map(Page::alert)
        .containsExactly(Alert.JOURNAL_LAGGING);
  }

  @Test
  void oneRefusalPagesIfRedisStaysUnchecked() {
    refused(0, 0, true);
    assertThat(refused(600, 0, true).firing()).isEmpty();
    refused(601, 1, true);

    assertThat(refused(631, 1, true).firing().get(0).details().get(0)).contains("not yet checked");
    assertThat(refused(632, 1, false).isOver(page(Alert.GUARD_UNAVAILABLE))).isTrue();
  }

  @Test
  void aNewDaemonTakesOldRefusalsForNeitherABeginningNorAnEnd() {
    assertThat(refused(0, 500, false).isOver(page(Alert.GUARD_UNAVAILABLE))).isFalse();

    assertThat(refused(30, 500, false).isOver(page(Alert.GUARD_UNAVAILABLE))).isTrue();
  }
}
