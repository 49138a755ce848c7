package dev.switchback.system.guard;

import static dev.switchback.system.guard.Scripts.JOURNAL;
import static dev.switchback.system.guard.Scripts.LONG_PAST_MS;
import static dev.switchback.system.guard.Scripts.RETENTION_MS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.harness.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PaymentScriptsTest {
  private static final RedisServer REDIS = RedisServer.start("appendfsync no");

  private final Scripts scripts = new Scripts(REDIS);

  @BeforeEach
  void startAfresh() {
    scripts.startAfresh();
  }

  @AfterAll
  static void stop() {
    REDIS.close();
  }

  @Test
  void aLateWriteFromAnOldAttemptChangesNothing() {
    scripts.claim("old", "key", "order");
    scripts.observe("answer", "RELEASED", "attempt", "old");
    scripts.claim("new", "key", "order", "channel", "alipay");

    assertThat(scripts.observe("answer", "FAILED", "attempt", "old")).isEqualTo("ignored");
    assertThat(scripts.observe("abort", "RELEASED", "attempt", "old")).isEqualTo("unchanged");
    assertThat(scripts.pin("old", "bank")).isEqualTo("stale");
    assertThat(scripts.record("new").path("rev").asInt()).isOne();
    assertThat(scripts.claim("third", "other key", "order")).isEqualTo("order_locked");
  }

  @ParameterizedTest
  @CsvSource({"wechat, ignored", "alipay, conflict"})
  void aSuccessFoundForAReleasedAttemptIsNoConflictOnlyIfItsRetryIsOnThatChannel(
      String channel, String result) {
    scripts.claim("old", "key", "order");
    scripts.observe("answer", "RELEASED", "attempt", "old");
    scripts.claim("new", "other key", "order", "channel", channel);
    scripts.observe("answer", "SUCCEEDED", "attempt", "new");

    assertThat(scripts.observe("query", "SUCCEEDED", "attempt", "old")).isEqualTo(result);
  }

  @Test
  void aPaymentThatACallbackSettledIsNotPinnedElsewhere() {
    scripts.claim("a", "key", "order");
    scripts.observe("callback", "SUCCEEDED", "order", "order", "channel", "wechat");

    assertThat(scripts.pin("a", "alipay")).isEqualTo("stale");
  }

  @ParameterizedTest
  @CsvSource({"10000, 1", "40000, 3"})
  void attemptsAmongManyOtherKeysAreListedInFewPages(int others, int pages) {
    REDIS
        .client()
        .eval("for i = 1, %d do redis.call('SET', 'other' .. i, 1) end".formatted(others));
    List<String> attempts = IntStream.range(0, 50).mapToObj(i -> "a" + i).toList();
    attempts.forEach(attempt -> scripts.claim(attempt, attempt, attempt));

    List<String> listed = new ArrayList<>();
    List<String> cursors = new ArrayList<>();
    String cursor = "0";
    do {
      JsonNode page = scripts.json("list", "from", cursor);
      page.path("revisions").fieldNames().forEachRemaining(listed::add);
      cursor = page.path("next").asText();
      cursors.add(cursor);
    } while (!cursor.equals("0"));

    assertThat(listed).hasSameElementsAs(attempts);
    assertThat(cursors).hasSize(pages);
  }

  @Test
  void aClaimThatArrivesAfterItsAbortTakesNothing() {
    scripts.observe("abort", "RELEASED", "attempt", "late");

    assertThat(scripts.claim("late", "key", "order")).isEqualTo("aborted");
    assertThat(scripts.claim("retry", "key", "order")).isEqualTo("claimed");
  }

  @Test
  void aLeaseEndsInUnknownWithTheKeyAndTheOrderStillHeld() {
    scripts.claim("due", "key", "order", "timeout_ms", LONG_PAST_MS);
    scripts.claim("running", "key2", "order2");

    assertThat(scripts.json("expire", "limit", 10).path("expired").asInt()).isOne();
    assertThat(scripts.state("due")).isEqualTo("UNKNOWN");
    assertThat(scripts.claim("b", "key", "order")).isEqualTo("repeat");
    assertThat(scripts.claim("c", "other key", "order")).isEqualTo("order_locked");
  }

  @Test
  void onlyAJournalledPaymentGetsATtl() {
    scripts.claim("open", "key1", "order1");
    scripts.claim("paid", "key2", "order2");
    scripts.observe("answer", "SUCCEEDED", "attempt", "paid");
    assertThat(expiring()).isEmpty();

    scripts.drain();

    assertThat(expiring())
        .containsExactlyInAnyOrder(
            "hc:pay:attempt:paid", "hc:pay:key:0::key2", "hc:pay:order:0::order2");
  }

  @Test
  void whatTheJournalHasNotConfirmedKeepsItsEntryAndGetsNoTtl() {
    scripts.claim("a", "key", "order");
    String claimEntry = scripts.stream().get(0).getID().toString();
    scripts.observe("answer", "FAILED", "attempt", "a");

    scripts.run(
        "journalled",
        "through",
        claimEntry,
        "retention_ms",
        RETENTION_MS,
        "leaving",
        List.of(List.of("a", 1)));

    assertThat(events()).containsExactly("transition");
    assertThat(expiring()).isEmpty();
  }

  @Test
  void aRestartedRedisRefusesPaymentsAlthoughItsMarkerSurvived() {
    scripts.claim("a", "key", "order");
    REDIS.restart();

    assertThat(REDIS.client().exists("hc:pay:check")).isTrue();
    assertThat(scripts.claim("b", "key2", "order2")).isEqualTo("unverified");
    assertThat(scripts.observe("answer", "PENDING", "attempt", "a")).isEqualTo("unverified");
    scripts.restoreAndVerify(List.of());
    assertThat(scripts.claim("b", "key", "order")).isEqualTo("repeat");
  }

  @Test
  void aFlushDuringTheRestoreVoidsTheCheck() {
    REDIS.client().flushAll();
    JsonNode check = scripts.instance().get("check");
    REDIS.client().flushAll();
    scripts.instance();

    assertThat(verify(check)).isEqualTo("stale");
  }

  @Test
  void streamIdsStayAboveTheJournalsAfterALoss() {
    REDIS.client().flushAll();
    verify(scripts.instance().get("check"));
    scripts.claim("a", "key", "order");

    assertThat(scripts.stream())
        .singleElement()
        .satisfies(entry -> assertThat(entry.getID()).hasToString("9000000000000-1"));
  }

  @Test
  void notFoundFreesOnlyAnUnknownPaymentAndOnlyIfAskedAfterTheGrace() {
    scripts.claim("qr", "key1", "order1", "timeout_ms", LONG_PAST_MS);
    scripts.observe("answer", "PENDING", "attempt", "qr");
    scripts.claim("lost", "key2", "order2", "timeout_ms", LONG_PAST_MS);
    scripts.observe("answer", "UNKNOWN", "attempt", "lost");

    assertThat(notFound("qr", 0)).isEqualTo("ignored");
    assertThat(notFound("lost", 600_000)).isEqualTo("ignored");
    assertThat(notFound("lost", 0)).isEqualTo("applied");
    assertThat(scripts.claim("b", "key3", "order1")).isEqualTo("order_locked");
    assertThat(scripts.claim("c", "key4", "order2")).isEqualTo("claimed");
  }

  @Test
  void successAfterAReleaseIsOneConflictThatLocksKeyAndOrderUntilAnOperatorClosesIt() {
    scripts.claim("a", "key", "order");
    scripts.observe("answer", "RELEASED", "attempt", "a");
    scripts.drain();

    assertThat(paid("order", "wechat")).isEqualTo("conflict");
    assertThat(paid("order", "wechat")).isEqualTo("unchanged");
    assertThat(events()).containsExactly("conflict");
    scripts.drain();
    assertThat(expiring()).isEmpty();
    assertThat(scripts.claim("b", "key", "order")).isEqualTo("conflict");
    assertThat(scripts.claim("b", "other key", "order")).isEqualTo("order_locked");

    scripts.observe("operator", "CANCELLED", "attempt", "a");
    assertThat(paid("order", "wechat")).isEqualTo("unchanged");
    assertThat(scripts.claim("b", "other key", "order")).isEqualTo("claimed");
  }

  @Test
  void aConflictOnAnAttemptThatRedisHasForgottenOutlastsTheNewerAttempt() {
    scripts.claim("old", "key1", "order");
    scripts.observe("answer", "FAILED", "attempt", "old");
    String row = scripts.record("old").toString();
    scripts.claim("new", "key2", "order", "channel", "alipay");
    REDIS.client().del("hc:pay:attempt:old");

    assertThat(paid("order", "wechat")).isEqualTo("missing");
    JsonNode question =
        scripts
            .json("observe", "source", "callback", "status", "SUCCEEDED", "attempt", "old")
            .get("question");
    assertThat(
            scripts.observe(
                "callback", "SUCCEEDED", "attempt", "old", "record", row, "question", question))
        .isEqualTo("conflict");
    scripts.observe("answer", "FAILED", "attempt", "new");
    assertThat(scripts.claim("third", "key3", "order")).isEqualTo("order_locked");
  }

  @Test
  void successForAnOrderNeverSeenLocksItForEveryIdentity() {
    assertThat(paid("order", "wechat")).isEqualTo("missing");
    assertThat(paid("order", "wechat", "unseen", true)).isEqualTo("applied");
    assertThat(paid("order", "wechat", "unseen", true)).isEqualTo("unchanged");

    assertThat(scripts.claim("a", "key", "order", "identity", "shop")).isEqualTo("order_locked");
  }

  @Test
  void anotherAmountOrCurrencyIsAConflictAndNotASuccess() {
    scripts.claim("a", "key1", "order1", "amount", "100", "currency", "CNY");
    scripts.claim("b", "key2", "order2", "amount", "100", "currency", "CNY");

    assertThat(paid("order1", "wechat", "amount", 1)).isEqualTo("conflict");
    assertThat(paid("order2", "wechat", "amount", 100, "currency", "USD")).isEqualTo("conflict");
    assertThat(paid("order1", "wechat")).isEqualTo("ignored");
    assertThat(scripts.state("a")).isEqualTo("IN_FLIGHT");
    assertThat(paid("order1", "wechat", "amount", 100, "currency", "cny")).isEqualTo("applied");
  }

  @Test
  void aScriptThatFailsLeavesNothingBehind() {
    Set<String> before = REDIS.client().keys("*");

    assertThatThrownBy(() -> scripts.claim("a", "key", "order", "timeout_ms", "soon"))
        .hasMessageContaining("timeout_ms must be a number");
    assertThatThrownBy(() -> scripts.observe("abort", "GONE", "attempt", "a"))
        .hasMessageContaining("status must be");
    assertThat(REDIS.client().keys("*")).isEqualTo(before);

    REDIS.client().set(JOURNAL, "not a stream");
    assertThatThrownBy(() -> scripts.claim("a", "key", "order")).hasMessageContaining("WRONGTYPE");
    REDIS.client().del(JOURNAL);
    assertThat(scripts.claim("b", "key", "order")).isEqualTo("claimed");
  }

  @Test
  void aRestoreWithOneBadRecordWritesNone() {
    scripts.claim("a", "key", "order");
    List<String> rows = List.of(scripts.record("a").toString(), "{\"attempt\":\"b\"}");
    REDIS.client().flushAll();

    assertThatThrownBy(() -> scripts.restoreAndVerify(rows)).hasMessageContaining("must be");
    assertThat(REDIS.client().exists("hc:pay:attempt:a")).isFalse();
  }

  private String verify(JsonNode check) {
    return scripts.verify(check, 8_999_999_999_999L);
  }

  private String notFound(String attempt, long ageMs) {
    return scripts.observe(
        "query", "NOT_FOUND", "attempt", attempt, "grace_ms", 1000, "age_ms", ageMs);
  }

  private String paid(String order, String channel, Object... more) {
    Object[] pairs =
        Stream.concat(Stream.of("order", order, "channel", channel), Stream.of(more)).toArray();
    return scripts.observe("callback", "SUCCEEDED", pairs);
  }

  private List<String> events() {
    return scripts.stream().stream().map(entry -> entry.getFields().get("event")).toList();
  }

  private static List<String> expiring() {
    return REDIS.client().keys("*").stream().filter(key -> REDIS.client().pttl(key) > 0).toList();
  }
}
