package dev.switchback.system.approval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Reply;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DeclinedOrdersTest {
  private static Cards cards;

  enum Way {
    BY_ORDER("/pay"),
    BY_KEY("/route"),
    UNGUARDED("/route");

    final String prefix;

    Way(String prefix) {
      this.prefix = prefix;
    }

    String pay(String path, String order) {
      String[] key = {"Idempotency-Key", UUID.randomUUID().toString()};
      return cards
          .post(prefix + path, order, "visa", this == BY_KEY ? key : new String[0])
          .header("X-Payment-Channel");
    }
  }

  @BeforeAll
  static void start() {
    cards =
        new Cards(
                """
                gateway: {live_health: false}
                channels: {standby: {priority: 9}}
                routes:
                  - {match: {path: /pay/two}, action: pay, channels: [a, b]}
                  - {match: {path: /route/two}, channels: [a, b]}
                  - {match: {path: /pay}, action: pay}
                """)
            .start();
  }

  @AfterAll
  static void stop() {
    cards.close();
  }

  @ParameterizedTest
  @EnumSource
  void anOrderTriesEachChannelBeforeAnyTwiceAndIsNeverRefusedForThat(Way way) {
    cards.decline("a", "b", "standby");
    for (int customer = 0; customer < 4; customer++) {
      String order = cards.newOrder();
      List<String> channels = new ArrayList<>();
      for (int attempt = 0; attempt < 4; attempt++) {
        channels.add(way.pay("/all", order));
        way.pay("/all", cards.newOrder());
      }

      assertThat(channels.subList(0, 2)).containsExactlyInAnyOrder("a", "b");
      assertThat(channels.get(2)).isEqualTo("standby");
      assertThat(channels.get(3)).isNotNull();
    }
  }

  @ParameterizedTest
  @EnumSource
  void customersWhoTryAgainAtOnceLeaveTheSharesAsTheyAre(Way way) {
    cards.decline("a");
    List<String> firsts = new ArrayList<>();
    for (int customer = 0; customer < 20; customer++) {
      String order = cards.newOrder();
      firsts.add(way.pay("/two", order));
      if (firsts.get(customer).equals("a")) {
        assertThat(way.pay("/two", order)).isEqualTo("b");
      }
    }

    assertThat(Collections.frequency(firsts, "a")).isEqualTo(10);
  }

  @ParameterizedTest
  @EnumSource
  void aRetryThatIsNotSentStillAvoidsTheChannelThatDeclined(Way way) {
    cards.decline("a", "b");
    String order = cards.newOrder();
    way.pay("/all", order);
    cards
        .stack
        .backend()
        .answer(request -> Reply.status(request.channel().equals("standby") ? 200 : 421));
    cards.stack.backend().clear();

    assertThat(way.pay("/all", order)).isEqualTo("standby");
    assertThat(cards.stack.backend().received()).hasSize(2);
  }

  @ParameterizedTest
  @EnumSource
  void itGoesBackWhenTheOperatorHasTakenOutTheOnlyOther(Way way) {
    cards.decline("a", "b");
    String order = cards.newOrder();
    String first = way.pay("/two", order);
    String other = first.equals("a") ? "b" : "a";
    assertThat(cards.stack.cli("degrade", other, "--reason", "test").exit()).isZero();
    try {
      assertThat(way.pay("/two", order)).isEqualTo(first);
    } finally {
      cards.stack.cli("restore", other);
    }
  }

  @Test
  void anUnguardedQueryOfADeclinedOrderStillGoesWhereTheOrderWent() {
    cards.decline("a", "b");
    String order = cards.newOrder();
    String channel = Way.UNGUARDED.pay("/all", order);
    cards.decline();

    assertThat(Way.UNGUARDED.pay("/query", order)).isEqualTo(channel);
  }

  @Test
  void aQueryThatRepeatsTheDeclineChangesNothing() {
    cards.decline("a", "b");
    String order = cards.newOrder();
    String channel = Way.UNGUARDED.pay("/all", order);

    assertThat(Way.UNGUARDED.pay("/query", order)).isEqualTo(channel);
    assertThat(Way.UNGUARDED.pay("/query", order)).isEqualTo(channel);
    assertThat(Way.UNGUARDED.pay("/all", order)).isNotEqualTo(channel);
  }
}
