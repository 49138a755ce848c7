package dev.switchback.paging.alert;

import static dev.switchback.routing.ChannelState.ACTIVE;
import static dev.switchback.routing.ChannelState.DEGRADED;
import static dev.switchback.routing.ChannelState.FORCED_OFF;
import static dev.switchback.routing.ChannelState.MAINTENANCE;
import static dev.switchback.routing.ChannelState.RAMPING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.routing.ChannelState;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RoutingAlertsTest {
  private static Statuses shop(ChannelState wechat, ChannelState bank, ChannelState unionpay) {
    return new Statuses()
        .channel("wechat", wechat)
        .channel("bank", bank)
        .channel("unionpay", unionpay)
        .route("cards", "bank", "unionpay")
        .route("wallet", "wechat");
  }

  private static Sight look(Statuses statuses) {
    return new RoutingAlerts().look(statuses.at(0));
  }

  private static List<String> keys(Statuses statuses) {
    return look(statuses).shown().stream().map(Page::key).toList();
  }

  private static Page first(Statuses statuses) {
    return look(statuses).shown().get(0);
  }

  @Test
  void aChannelsPageGivesTheCauseAndWhereItsOwnRoutesWent() {
    Page page = first(shop(ACTIVE, DEGRADED, ACTIVE));

    assertThat(page.summary()).isEqualTo("Channel bank is out of rotation");
    assertThat(page.details())
        .containsExactly(
            "Cause: bank is DEGRADED: http: status 503",
            "Traffic: route cards goes to unionpay 100%");
    assertThat(page.next()).isEqualTo("switchback events --channel bank");
  }

  @Test
  void aRouteOnItsLastResortPagesAndPagesAgainWhenItsPaymentsFailToo() {
    Statuses shop = shop(DEGRADED, ACTIVE, ACTIVE);

    assertThat(keys(shop))
        .containsExactly("RouteWithoutChannel{route=wallet}", "ChannelDown{channel=wechat}");
    assertThat(first(shop).details())
        .contains("Traffic: route wallet still tries wechat as a last resort");

    shop.alarms(true);

    assertThat(keys(shop)).contains("RouteFailing{route=wallet}");
    assertThat(first(shop).details())
        .contains("Traffic: route wallet gets 503, but for a trial a second on wechat");
  }

  @Test
  void oneRoutesOutageHidesNothingOfAnother() {
    assertThat(keys(shop(ACTIVE, FORCED_OFF, FORCED_OFF).alarms(true)))
        .containsExactly("RouteWithoutChannel{route=cards}", "RouteFailing{route=wallet}");
  }

  @Test
  void anOperatorPagesOnlyByEmptyingARoute() {
    assertThat(keys(shop(ACTIVE, FORCED_OFF, ACTIVE))).isEmpty();

    Page page = first(shop(FORCED_OFF, ACTIVE, ACTIVE));
    assertThat(page.details())
        .containsExactly(
            "Traffic: route wallet gets 503", "Cause: wechat is FORCED_OFF by ann: ticket 7");
    assertThat(page.next()).endsWith("switchback restore wechat");
  }

  @Test
  void maintenancePagesNobodyUnlessAFaultHelpsToEmptyTheRoute() {
    assertThat(keys(shop(MAINTENANCE, ACTIVE, ACTIVE))).isEmpty();
    assertThat(keys(shop(MAINTENANCE, MAINTENANCE, MAINTENANCE))).isEmpty();
    assertThat(keys(shop(ACTIVE, MAINTENANCE, DEGRADED)))
        .contains("RouteWithoutChannel{route=cards}");
  }

  private static RoutingAlerts afterMaintenance() {
    RoutingAlerts alerts = new RoutingAlerts();
    alerts.look(shop(MAINTENANCE, MAINTENANCE, MAINTENANCE).at(0));
    return alerts;
  }

  @Test
  void aRouteOnItsLastResortHasFiveMinutesToRecoverFromMaintenance() {
    RoutingAlerts alerts = afterMaintenance();

    assertThat(alerts.look(shop(DEGRADED, DEGRADED, MAINTENANCE).at(1000)).firing()).isEmpty();
    assertThat(alerts.look(shop(DEGRADED, ACTIVE, ACTIVE).at(299_000)).firing()).isEmpty();
    assertThat(alerts.look(shop(DEGRADED, ACTIVE, ACTIVE).at(300_000)).shown())
        .map(Page::key)
        .contains("RouteWithoutChannel{route=wallet}");
  }

  @Test
  void maintenanceThatHasEndedExcusesNoPaymentThatFailsOrIsRefused() {
    Statuses failing = shop(DEGRADED, ACTIVE, ACTIVE).alarms(true);
    Statuses refusing = shop(DEGRADED, ACTIVE, ACTIVE).withoutLastResort();

    assertThat(afterMaintenance().look(failing.at(1000)).shown())
        .map(Page::key)
        .containsExactly("RouteFailing{route=wallet}");
    assertThat(afterMaintenance().look(refusing.at(1000)).shown())
        .map(Page::key)
        .containsExactly("RouteWithoutChannel{route=wallet}");
  }

  @Test
  void aChannelThatCameBackFromMaintenanceAndThenEmptiesItsRoutePages() {
    RoutingAlerts alerts = afterMaintenance();
    alerts.look(shop(ACTIVE, ACTIVE, ACTIVE).at(1000));

    assertThat(alerts.look(shop(DEGRADED, ACTIVE, ACTIVE).at(2000)).shown())
        .map(Page::key)
        .containsExactly("RouteWithoutChannel{route=wallet}");
  }

  @Test
  void aWholeOutageIsOnePageThatNamesEveryRouteAndChannel() {
    Statuses shop = shop(DEGRADED, DEGRADED, FORCED_OFF);

    assertThat(keys(shop)).containsExactly("AllChannelsDown{}");
    assertThat(String.join("\n", first(shop).details()))
        .contains("wechat is", "bank is", "unionpay is", "route cards", "route wallet");
  }

  @Test
  void anOutageIsNotOverWhenAnOperatorOrAWindowKeepsTheChannelOut() {
    for (Page page : look(shop(DEGRADED, DEGRADED, DEGRADED)).firing()) {
      assertThat(look(shop(FORCED_OFF, FORCED_OFF, FORCED_OFF)).isOver(page)).isFalse();
      assertThat(look(shop(MAINTENANCE, MAINTENANCE, MAINTENANCE)).isOver(page)).isFalse();
      assertThat(RoutingAlerts.BLIND.isOver(page)).isFalse();
      assertThat(look(shop(RAMPING, RAMPING, RAMPING)).isOver(page)).isTrue();
    }
  }

  private static Statuses cards(ChannelState bank) {
    return new Statuses()
        .channel("bank", bank)
        .channel("acq", ACTIVE)
        .route("cards", "bank", "acq");
  }

  @Test
  void aDecliningChannelsPageSaysWhetherItsPaymentsMove() {
    Page byWeight = first(cards(ACTIVE).declining("bank"));
    Page shifted =
        first(cards(ACTIVE).decliningAndShifted("bank", Map.of("bank", 0.02, "acq", 0.98)));
    Page held =
        first(
            cards(ACTIVE)
                .weighted("bank")
                .decliningAndShifted("bank", Map.of("bank", 0.5, "acq", 0.5)));

    assertThat(byWeight.summary()).isEqualTo("Channel bank approves almost nothing on route cards");
    assertThat(byWeight.next()).isEqualTo("switchback payment list --state FAILED --channel bank");
    assertThat(byWeight.details())
        .endsWith(
            "Traffic: route cards goes to bank 50%, acq 50%",
            "Only retries of declined orders move: the route has no prefer: approval");
    assertThat(shifted.details()).endsWith("Traffic: route cards goes to bank 2%, acq 98%");
    assertThat(held.details())
        .endsWith("Only retries of declined orders move: ann has set its weight");
  }

  @Test
  void aDecliningChannelThatIsOutNeitherPagesNorIsSaidToApproveAgain() {
    Page page = first(cards(ACTIVE).declining("bank"));

    for (ChannelState out : List.of(FORCED_OFF, MAINTENANCE, DEGRADED)) {
      Sight sight = look(cards(out).declining("bank"));
      assertThat(sight.firing()).map(Page::key).doesNotContain(page.key());
      assertThat(sight.isOver(page)).as("while %s", out).isFalse();
    }
    assertThat(RoutingAlerts.BLIND.isOver(page)).isFalse();
    assertThat(look(cards(ACTIVE)).isOver(page)).isTrue();
  }

  @Test
  void whatAGatewayFoundIsNotOverWhenNoGatewayReports() {
    List<Page> pages =
        look(shop(ACTIVE, ACTIVE, ACTIVE).alarms(true, "wechat").avoiding("10.0.0.2:80")).firing();

    assertThat(pages)
        .hasSize(3)
        .noneMatch(look(shop(ACTIVE, ACTIVE, ACTIVE).gatewaySilent())::isOver)
        .allMatch(look(shop(ACTIVE, ACTIVE, ACTIVE))::isOver);
  }
}
