package dev.switchback.system.paging;

import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.system.routing.Routed.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.system.harness.Link;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.Stack;
import dev.switchback.system.health.Providers;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A group hears each page once, and its end, whatever becomes of the daemons and their stores. */
@Tag("slow")
class OneVoiceTest {
  private final PostgresDatabase database = PostgresDatabase.fresh();
  @AutoClose private final Providers providers = new Providers();
  @AutoClose private final Group group = new Group();

  @AutoClose
  private final Stack first =
      Stack.create(database.yaml()).configure(providers.config()).configure(group.config("ops"));

  @Test
  void aPageOutlastsItsLeaderAndARestart() {
    Program leader = first.spawnDaemon();
    try (Stack second = first.sibling("").startDaemon()) {
      providers.fail("bank");
      group.hears("[P1] ChannelDown");
      eventually(
          () -> assertThat(first.redis().client().get("hc:paging")).contains("firing\":true"));

      leader.kill();
      eventually(() -> assertThat(second.metric("switchback_leader")).isOne());
      group.hearsNothing();

      second.stopDaemon();
      providers.heal();
      first.startDaemon();
      group.hears("[RESOLVED] ChannelDown");
    }
  }

  @Test
  void withRedisDownOneDaemonPagesAndNothingElseIsSaidToEnd() {
    first.startDaemon();
    try (Stack second = first.sibling("").startDaemon()) {
      providers.fail("bank");
      group.hears("[P1] ChannelDown");

      first.redis().kill();
      assertThat(group.hears("[P0] RedisDown")).contains("Cause: the daemon");
      group.hearsNothing();

      second.stopDaemon();
      first.stopDaemon();
      first.redis().restartEmpty();
      second.startDaemon();
      group.hears("[RESOLVED] RedisDown");
      group.hearsNothing();
    }
  }

  @Test
  void aDaemonThatStartsWithNeitherStorePagesAllTheSame() {
    first.redis().kill();
    database.refuseConnections();

    first.startDaemonUnready();
    group.hears("[P0] RedisDown");

    first.redis().restart();
    group.hears("[RESOLVED] RedisDown");
  }

  @Test
  void aDaemonThatAloneIsCutOffFromRedisPagesNobody() {
    first.startDaemon();
    try (Link link = Link.to(first.redis().port());
        Stack second =
            first.sibling("redis: {url: 'redis://127.0.0.1:%d'}".formatted(link.port()))) {
      second.startDaemon();

      link.drop();

      eventually(
          () -> assertThat(second.metric("switchback_routing_table_age_seconds")).isGreaterThan(9));
      group.hearsNothing();
    }
  }

  @Test
  void withTheDatabaseDownChannelsArePagedAndAConflictIsNotSaidToEnd() {
    first.startDaemon();
    String paid = "{\"order\":\"A1\",\"channel\":\"%s\",\"status\":\"SUCCEEDED\"}";
    first.api("POST", "/v1/payments/report", paid.formatted("wechat"));
    first.api("POST", "/v1/payments/report", paid.formatted("bank"));
    group.hears("[P0] PaymentConflict");

    database.refuseConnections();
    providers.fail("bank");
    group.hears("[P1] ChannelDown");
    first.stopDaemon();
    first.startDaemonUnready();
    providers.heal();
    group.hears("[RESOLVED] ChannelDown");

    database.acceptConnections();
    eventually(() -> assertThat(first.metric("switchback_database_up")).isOne());
    run(first, "payment", "resolve", "A1", "--status", "cancelled", "--reason", "refunded");
    group.hears("[RESOLVED] PaymentConflict");
  }
}
