package dev.switchback.system.tally;

import static dev.switchback.system.harness.Eventually.consistently;
import static dev.switchback.system.harness.Eventually.eventually;
import static dev.switchback.tally.Counted.PAYMENT_REPLAYED;
import static dev.switchback.tally.Counted.PAYMENT_TURNED_AWAY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.part.DaemonContext;
import dev.switchback.redis.Redis;
import dev.switchback.redis.Script;
import dev.switchback.sql.Database;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.Stack;
import dev.switchback.tally.SqlTallies;
import dev.switchback.tally.Sum;
import dev.switchback.tally.TallyPart;
import io.prometheus.client.CollectorRegistry;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** From Redis to the database. The test stands in for the gateways. */
class StoredCountsTest {
  private static final Script ADD = Script.load("tally/add");
  private static final String STREAM = "hc:tally:counts";
  private static final long MIDNIGHT = Instant.parse("2026-03-02T00:00:00Z").getEpochSecond();

  private final Stack stack = Stack.create();
  private final Redis redis = Redis.connect(stack.config().redis());
  private final List<TallyPart> daemons = new ArrayList<>();
  private Database database;

  @AfterEach
  void close() {
    daemons.forEach(TallyPart::close);
    if (database != null) {
      database.close();
    }
    redis.close();
    stack.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sqlite", "postgres"})
  void anHourOfEverySecondIsFourRowsAndCountsOnceUnderRetriesAndTwoLeaders(String store) {
    open(store);
    List<String> hour = LongStream.range(0, 3600).mapToObj(StoredCountsTest::replay).toList();
    for (String gateway : List.of("one", "two", "one")) {
      add(gateway, 0, hour);
    }
    startDaemon(OptionalLong.of(1));
    startDaemon(OptionalLong.of(2));
    awaitMoved();
    add("two", 0, hour);
    awaitMoved();

    assertThat(sum(0, 3600).counts()).isEqualTo(Map.of(PAYMENT_REPLAYED, 7200L));
    assertThat(sum(10, 13).of(PAYMENT_REPLAYED)).isEqualTo(6);
    assertThat(sum(899, 2701).of(PAYMENT_REPLAYED)).isEqualTo(2 * 1802);
    assertThat(sum(10.9, 11.1).of(PAYMENT_REPLAYED)).isEqualTo(4);
    assertThat(sum(-900, 0)).isEqualTo(Sum.NOTHING);
    assertThat(sum(3600, 9000)).isEqualTo(Sum.NOTHING);
    assertThat(sum(5.5, 5.5)).isEqualTo(Sum.NOTHING);
    int rows =
        database.read(h -> h.select("SELECT count(*) FROM tallies").mapTo(Integer.class).one());
    assertThat(rows).isEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sqlite", "postgres"})
  void amountsStayApartByCurrencyAndWhatIsNotUnderstoodHoldsNothingUp(String store) {
    open(store);
    add(
        "one",
        0,
        List.of(
            "nonsense",
            MIDNIGHT + " bank of_a_newer_gateway  9 0",
            MIDNIGHT + " wechat payment_turned_away CNY 9 9",
            MIDNIGHT + " bank payment_turned_away CNY 2 12500",
            MIDNIGHT + 1000 + " bank payment_turned_away CNY 1 999999999999",
            MIDNIGHT + " bank payment_turned_away JPY 1 300",
            MIDNIGHT + " bank payment_turned_away XXX 1 7",
            MIDNIGHT + " bank payment_turned_away  4 0",
            MIDNIGHT + " bank payment_turned_away 392 1 1"));
    startDaemon(OptionalLong.of(1));
    awaitMoved();

    assertThat(sum(0, 86400).counts()).isEqualTo(Map.of(PAYMENT_TURNED_AWAY, 10L));
    assertThat(sum(0, 86400).turnedAway())
        .containsExactly(
            new Sum.Amount("CNY", 3, 1_000_000_012_499L),
            new Sum.Amount("JPY", 2, 301),
            new Sum.Amount(null, 1, 7));
  }

  @Test
  void countsWaitInRedisForALeaderWhoseDatabaseTakesThem() {
    PostgresDatabase postgres = PostgresDatabase.fresh();
    database = new Database(stack.configure(postgres.yaml()).config().database());
    add("one", 0, List.of(replay(0)));
    startDaemon(OptionalLong.empty());
    consistently(Duration.ofSeconds(1), () -> assertThat(sum(0, 1)).isEqualTo(Sum.NOTHING));

    postgres.refuseConnections();
    TallyPart leader = startDaemon(OptionalLong.of(1));
    eventually(() -> assertThat(leader.loops().get(0).failure()).isPresent());
    postgres.acceptConnections();

    eventually(() -> assertThat(sum(0, 1).of(PAYMENT_REPLAYED)).isOne());
  }

  @Test
  void withNoDaemonRedisTakesAQuarterOfAMillionCountsAndNoMore() {
    List<String> batch = Collections.nCopies(500, replay(0));
    for (int serial = 0; serial < 250_000; serial += batch.size()) {
      assertThat(add("0123456789abcdef", serial, batch)).isEqualTo(1L);
    }

    assertThat(add("another", 0, List.of(replay(0)))).isEqualTo(0L);
    assertThat(redis.client().xlen(STREAM)).isEqualTo(250_000);
  }

  private void open(String store) {
    if (store.equals("postgres")) {
      stack.configure(PostgresDatabase.fresh().yaml());
    }
    database = new Database(stack.config().database());
  }

  private static String replay(long second) {
    return MIDNIGHT + second + " bank payment_replayed  1 0";
  }

  private Object add(String sender, long serial, List<String> lines) {
    List<String> arguments = new ArrayList<>(List.of(sender, Long.toString(serial)));
    arguments.addAll(lines);
    return redis.run(ADD, arguments);
  }

  private TallyPart startDaemon(OptionalLong term) {
    TallyPart part =
        new TallyPart(
            new DaemonContext(
                redis, database, () -> term, new CollectorRegistry(), Clock.systemUTC(), "test"));
    daemons.add(part);
    part.start();
    return part;
  }

  private void awaitMoved() {
    eventually(() -> assertThat(redis.client().xlen(STREAM)).isZero());
  }

  private Sum sum(double fromSecond, double toSecond) {
    return new SqlTallies(database).sum("bank", at(fromSecond), at(toSecond));
  }

  private static Instant at(double second) {
    return Instant.ofEpochSecond(MIDNIGHT).plusMillis(Math.round(second * 1000));
  }
}
