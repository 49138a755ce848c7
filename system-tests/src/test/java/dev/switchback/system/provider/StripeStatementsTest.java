package dev.switchback.system.provider;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.switchback.config.ConfigFile;
import dev.switchback.config.ConfigSource;
import dev.switchback.provider.Provider.Download;
import dev.switchback.provider.ProviderException;
import dev.switchback.statement.Oddity;
import dev.switchback.statement.Row;
import dev.switchback.statement.Row.Standing;
import dev.switchback.statement.StatementConfig;
import dev.switchback.statement.StatementReader;
import dev.switchback.statement.file.StatementFile;
import dev.switchback.system.harness.Reply;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StripeStatementsTest {
  private static final Instant CREATED = Instant.parse("2030-03-10T12:00:00Z");
  private static final Reply RATE_LIMITED = ScriptedStripe.error(429, "rate_limit");

  @AutoClose private final ScriptedStripe stripe = new ScriptedStripe();
  @TempDir Path folder;
  private final List<Row> rows = new ArrayList<>();
  private final List<Oddity> odd = new ArrayList<>();
  private long maxBytes = 1 << 20;
  private Duration timeout = Duration.ofSeconds(60);

  @Test
  void itPagesThroughTheZonesDayAndWaitsOutARateLimit() throws Exception {
    answer(more(charge(1), charge(2)), RATE_LIMITED, last(charge(3)));

    assertThat(fetchAndRead().fees()).isEqualTo(Map.of("USD", 90L));

    assertThat(rows).extracting(Row::order).containsExactly("pi_1", "pi_2", "pi_3");
    assertThat(rows.get(0))
        .isEqualTo(new Row(false, "pi_1", 990, CREATED, "pi_1", "", Standing.MOVED, "USD", "A1"));
    // The clocks go forward on this day, which has 23 hours.
    String list =
        "/v1/balance_transactions?limit=100&created[gte]=%d&created[lt]=%d&expand[]=data.source"
            .formatted(
                Instant.parse("2030-03-10T05:00:00Z").getEpochSecond(),
                Instant.parse("2030-03-11T04:00:00Z").getEpochSecond());
    assertThat(stripe.host().received())
        .extracting(request -> URLDecoder.decode(request.target(), UTF_8))
        .containsExactly(list, list + "&starting_after=txn_2", list + "&starting_after=txn_2");
  }

  @Test
  void aDayWithoutTransactionsHasNoTrades() throws Exception {
    answer(last());

    assertThat(fetch()).isEqualTo(Download.NO_TRADES);
  }

  @Test
  void aPageOfSeveralMegabytesIsRead() throws Exception {
    String padding = "'description':'" + "x".repeat(30_000) + "','status'";
    answer(
        last(
            IntStream.range(0, 100)
                .mapToObj(n -> charge(n).replace("'status'", padding))
                .toArray(String[]::new)));

    assertThat(fetchAndRead().totals().payments()).isEqualTo(100);
  }

  @Test
  void aListThatFailsOrRepeatsLeavesNoFile() {
    Reply first = more(charge(1), charge(2));

    assertFails("HTTP 500", first, Reply.status(500));
    assertFails("repeats", first, first);
    assertFails("repeats", first, last(charge(1), charge(3)));
    assertFails("repeats", first, more(charge(3)), first);
    assertFails("goes on", first, more());
    assertFails("goes on", first, ScriptedStripe.ok("{'data':[" + charge(3) + "]}"));
    assertFails("not a list", first, ScriptedStripe.ok("{}"));
    timeout = Duration.ofSeconds(3);
    assertFails("HTTP 429", first, RATE_LIMITED);
    maxBytes = 300;
    assertFails("max_size", first, last(charge(3)));
  }

  @Test
  void theAmountIsWhatWasCapturedBeforeConversion() throws Exception {
    answer(
        last(
            transaction(1, "charge", 360, "'amount':50000,'currency':'isk'"),
            transaction(2, "charge", 810, "'amount':1200,'currency':'jpy'"),
            transaction(3, "charge", 110, "'amount':5000,'currency':'mga'"),
            transaction(4, "charge", 410, "'amount':1250,'currency':'kwd'"),
            transaction(5, "charge", 1000, "'amount':1000,'amount_captured':600,'currency':'usd'"),
            transaction(6, "partial_capture_reversal", -400, "'amount':400,'currency':'usd'")));

    fetchAndRead();

    assertThat(rows)
        .extracting(Row::amount, Row::currency)
        .containsExactly(
            tuple(500L, "ISK"),
            tuple(1200L, "JPY"),
            tuple(500_000L, "MGA"),
            tuple(1250L, "KWD"),
            tuple(600L, "USD"));
    assertThat(odd).isEmpty();
  }

  @Test
  void theSourcesOwnStatusSaysWhetherMoneyMoved() throws Exception {
    answer(
        last(
            transaction(1, "payment", 100, "'status':'succeeded'"),
            transaction(2, "payment", 100, "'status':'pending'"),
            transaction(3, "payment", 100, "'status':'failed'"),
            transaction(4, "refund", -100, "'status':'succeeded'"),
            transaction(5, "refund", -100, "'status':'pending'"),
            transaction(6, "refund", -100, "'status':'failed'"),
            transaction(7, "payment_failure_refund", -100, "'status':'succeeded'"),
            transaction(8, "payout", -100, "'status':'paid'")));

    fetchAndRead();

    assertThat(rows)
        .extracting(Row::order, Row::refundNumber, Row::standing)
        .containsExactly(
            tuple("pi_1", "", Standing.MOVED),
            tuple("pi_4", "src_4", Standing.MOVED),
            tuple("pi_5", "src_5", Standing.UNDER_WAY));
    assertThat(odd).extracting(Oddity::order).containsExactly("pi_2", "pi_3", "pi_6", "pi_7");
  }

  @Test
  void metadataCannotBreakARow() throws Exception {
    answer(last(charge(1).replace("A1", "a,\\\"b"), charge(2).replace("A2", "a\\nb")));

    fetchAndRead();

    assertThat(rows).extracting(Row::merchantOrder).containsExactly("a,\"b", "");
  }

  private static String charge(int n) {
    String source =
        "'amount':990,'currency':'usd','metadata':{'order_id':'A%d'},'status':'succeeded'";
    return transaction(n, "charge", 990, source.formatted(n));
  }

  /** Its own status is pending, as on any day before the money is available. */
  private static String transaction(int n, String type, long amount, String source) {
    return """
        {'id':'txn_%1$d','type':'%2$s','amount':%3$d,'fee':30,'currency':'usd','created':%4$d,
         "status":'pending','source':{'id':'src_%1$d','payment_intent':'pi_%1$d',%5$s}}"""
        .formatted(n, type, amount, CREATED.getEpochSecond(), source);
  }

  private static Reply more(String... transactions) {
    return ScriptedStripe.page(true, transactions);
  }

  private static Reply last(String... transactions) {
    return ScriptedStripe.page(false, transactions);
  }

  private void answer(Reply... replies) {
    Deque<Reply> left = new ArrayDeque<>(List.of(replies));
    stripe.host().answer(request -> left.size() > 1 ? left.remove() : left.element());
  }

  private void assertFails(String cause, Reply... replies) {
    answer(replies);
    assertThatThrownBy(this::fetch)
        .isInstanceOf(ProviderException.class)
        .hasMessageContaining(cause);
    assertThat(folder).isEmptyDirectory();
  }

  private Download fetch() throws ProviderException {
    return stripe
        .connect()
        .fetchStatement(
            LocalDate.of(2030, 3, 10),
            ZoneId.of("America/New_York"),
            folder.resolve("day"),
            maxBytes,
            timeout);
  }

  private StatementReader.Summary fetchAndRead() throws ProviderException {
    assertThat(fetch()).isEqualTo(Download.SAVED);
    ConfigSource source = new ConfigSource(Path.of("switchback.yml"), "format: stripe");
    StatementConfig config =
        ConfigFile.read(source, Map.of(), keys -> StatementConfig.read(keys, null));
    return StatementFile.read(
        folder.resolve("day"), "day", config, rows::add, odd::add, share -> {});
  }
}
