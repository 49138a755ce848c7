package dev.switchback.payment.sync;

import static dev.switchback.payment.PaymentState.PENDING;
import static dev.switchback.payment.PaymentState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.payment.FakeRedis;
import dev.switchback.payment.FakeRedis.Copy;
import dev.switchback.payment.LivePayments;
import dev.switchback.payment.Payment;
import dev.switchback.payment.WithStores;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The leader on a cluster of two partitions. Names that begin with "a" lie in the first. */
class PartitionedSyncTest extends WithStores {
  private static final int MORE_THAN_THE_FIRST_PAGES = 2 * Refill.FIRST_PAGE + 3 * Refill.PAGE;

  private final FakeRedis first = new FakeRedis(clock, 1);
  private final FakeRedis second = new FakeRedis(clock, 2);
  private final LivePayments cluster =
      (LivePayments)
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {LivePayments.class},
              (self, method, arguments) ->
                  method.getName().equals("partitions")
                      ? List.of(first, second)
                      : arguments[0].toString().startsWith("a") ? first : second);
  private final SyncDaemon daemon = new SyncDaemon(cluster, journal, clock, false);

  @BeforeEach
  void checkTheNewCluster() {
    finish();
  }

  @Test
  void aPartitionThatIsDownDelaysOnlyItsOwnChanges() {
    first.write("a1", PENDING);
    second.write("b1", PENDING);
    first.isDown = true;

    finish();
    assertThat(journal.records()).map(Payment::attempt).containsExactly("b1");

    first.isDown = false;
    finish();
    assertThat(journal.records()).hasSize(2);
    assertThat(first.offered).as("it had lost nothing").isEmpty();
  }

  @Test
  void partitionsThatAreEmptiedOneAfterTheOtherEachGetAllTheirOwnAndNoMore() {
    for (int n = 0; n < MORE_THAN_THE_FIRST_PAGES; n++) {
      (n % 2 == 0 ? first : second).write((n % 2 == 0 ? "a" : "b") + n, SUCCEEDED);
      // Many share a millisecond, and a page may end among them.
      clock.advance(Duration.ofMillis(n % 70 == 0 ? 1 : 0));
    }
    finish();

    first.comeBackAs(Copy.EMPTY);
    fullRound();
    fullRound();
    assertThat(first.instance().isRefilling()).isTrue();
    second.comeBackAs(Copy.EMPTY);
    finish();

    assertThat(first.payments())
        .hasSize(MORE_THAN_THE_FIRST_PAGES / 2)
        .allMatch(one -> one.attempt().startsWith("a"));
    assertThat(second.payments())
        .hasSize(MORE_THAN_THE_FIRST_PAGES / 2)
        .allMatch(one -> one.attempt().startsWith("b"));
  }

  @Test
  void aKeyIsBoundAgainThoughItsAttemptChangesBeforeTheRefillReachesIt() {
    second.keys.put("b-oldest", "a-key");
    second.write("b-oldest", PENDING);
    clock.advance(Duration.ofSeconds(1));
    IntStream.range(0, Rebinding.PAGE + 1).forEach(n -> second.write("b" + n, SUCCEEDED));
    finish();

    first.comeBackAs(Copy.EMPTY);
    fullRound();
    fullRound();
    assertThat(first.instance().isRebinding()).isTrue();
    second.write("b-oldest", SUCCEEDED);
    finish();

    assertThat(first.bindings)
        .singleElement()
        .satisfies(
            binding -> {
              assertThat(binding.name().text()).isEqualTo("a-key");
              assertThat(binding.partition()).isEqualTo(2);
            });
  }

  @ParameterizedTest(name = "another shard has some of its keys: {0}")
  @CsvSource({"false, a2", "true, a1 a2"})
  void aPromotedReplicaIsRefilledInFullOnlyIfItsSlotWasLeaving(boolean wasLeaving, String offered) {
    first.write("a1", PENDING);
    finish();
    first.write("a2", PENDING);
    finish();

    first.comeBackAs(first.copy());
    first.hasKeysElsewhere = wasLeaving;
    finish();

    assertThat(first.offered).containsExactlyInAnyOrder(offered.split(" ", -1));
  }

  @Test
  void aJournalThatIsPutBackIsNoticedByAPartitionThatWasDownMeanwhile() {
    long batches = journal.checks().marks(true).get(1).batches();
    first.write("a1", SUCCEEDED);
    finish();
    first.isDown = true;
    journal
        .database()
        .write(
            sql -> {
              sql.execute("DELETE FROM payments");
              sql.execute("UPDATE journal_partitions SET batches = ? WHERE id = 1", batches);
            });
    for (int n = 0; n < 3; n++) {
      second.write("b" + n, SUCCEEDED);
      finish();
    }

    first.isDown = false;
    finish();
    finish();

    assertThat(journal.records()).map(Payment::attempt).contains("a1");
  }

  private void fullRound() {
    clock.advance(JournalSync.FULL_ROUND);
    daemon.step();
  }

  private void finish() {
    clock.advance(JournalSync.FULL_ROUND);
    daemon.finish();
  }
}
