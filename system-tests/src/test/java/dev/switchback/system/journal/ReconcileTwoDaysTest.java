package dev.switchback.system.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.reconcile.Reconciler;
import dev.switchback.reconcile.SqlBookings;
import dev.switchback.reconcile.SqlRuns;
import dev.switchback.reconcile.StatementDay;
import dev.switchback.reconcile.StatementSource;
import dev.switchback.sql.Database;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.LocalDate;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** An order on the statements of two days. Each test has days of its own. */
@ParameterizedClass
@EnumSource(Store.class)
class ReconcileTwoDaysTest {
  private static Stack stack;
  private static Accountant bank;

  @Parameter Store store;

  @BeforeParameterizedClassInvocation
  static void start(Store store) {
    stack =
        Stack.create(Accountant.SETTINGS.replace("minor", "minor, columns: {reference: id}"))
            .configure(store.yaml())
            .startDaemon();
    bank = new Accountant(stack, "order,amount,id");
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    stack.close();
  }

  @Test
  void theSecondDayReportsItWhateverTheJournalKnowsAndARunReplacesWhatItListed() {
    bank.pay("a-plain", "SUCCEEDED", "2026-01-10");
    bank.pay("b-settled", "UNKNOWN", "2026-01-10");
    bank.pay("c-midnight", "SUCCEEDED", "2026-01-10T23:59:58", "2026-01-11T00:00:03");
    bank.pay("e-overlap", "SUCCEEDED", "2026-01-10");
    bank.pay("f-late", "SUCCEEDED", "2026-01-10");
    String first = "a-plain,100,1;b-settled,100,2;c-midnight,100,;d-stranger,5,4;e-overlap,100,5";
    String second =
        "a-plain,100,6;b-settled,100,7;c-midnight,100,;d-stranger,5,9;e-overlap,100,5;f-late,100,";
    bank.differences("2026-01-10", first);
    assertThat(bank.differences("2026-01-10", first))
        .containsExactly("d-stranger MISSING_IN_JOURNAL", "f-late MISSING_IN_STATEMENT");
    new Till(stack).awaitStatus("b-settled", "SUCCEEDED");

    assertThat(bank.differences("2026-01-11", second))
        .containsExactly(
            "a-plain PAID_TWICE",
            "b-settled PAID_TWICE",
            "c-midnight PAID_TWICE",
            "d-stranger MISSING_IN_JOURNAL",
            "d-stranger PAID_TWICE",
            "e-overlap PAID_TWICE");
    assertThat(bank.command("2026-01-11", "--stored").out())
        .containsPattern("a-plain .* also paid on the statement of 2026-01-10")
        .containsPattern("e-overlap .* 2026-01-10, so the exports may overlap");

    bank.differences("2026-01-10", "");
    assertThat(bank.differences("2026-01-11", second))
        .containsExactly("d-stranger MISSING_IN_JOURNAL");
  }

  @Test
  void theEarlierDayReportsItWhenItIsReconciledLast() {
    bank.pay("due-first", "SUCCEEDED", "2026-02-10");
    bank.pay("due-last", "SUCCEEDED", "2026-02-20");
    assertThat(bank.differences("2026-02-20", "due-first,100,1;due-last,100,2")).isEmpty();

    assertThat(bank.reconcile("2026-02-10", "due-first,100,3;due-last,100,4").out())
        .contains("2 differences")
        .containsPattern("PAID_TWICE +due-first .*2026-02-20")
        .containsPattern("PAID_TWICE +due-last .*2026-02-20");
  }

  @Test
  void twoIdentitiesMayEachBePaidOnADayOfTheirOwn() {
    bank.pay("shared", "SUCCEEDED", "2026-03-10T12:00", "2026-03-10T12:00", "identity", "one");
    assertThat(bank.differences("2026-03-10", "shared,100,1")).isEmpty();
    bank.pay("shared", "SUCCEEDED", "2026-03-11T12:00", "2026-03-11T12:00", "identity", "two");

    assertThat(bank.differences("2026-03-11", "shared,100,2")).isEmpty();
    assertThat(bank.differences("2026-03-12", "shared,100,3")).containsExactly("shared PAID_TWICE");
  }

  @Test
  void aNumberThatIsUsedAgainAfterItsLockIsAnotherOrder() {
    Stream.of("paid", "open", "moved", "absent")
        .forEach(order -> bank.pay(order, "SUCCEEDED", "2026-05-10"));
    String first = "paid,100,1;paid,-100,;open,100,2;moved,100,3;absent,100,4;absent,-1,";
    assertThat(bank.differences("2026-05-10", first)).isEmpty();
    String noon = "2026-06-10T12:00";
    bank.pay("paid", "SUCCEEDED", noon, noon, "paid_lock_ms", 1, "amount", "70");
    bank.pay("open", "UNKNOWN", noon, noon, "paid_lock_ms", 1);
    bank.pay("moved", "SUCCEEDED", noon, noon, "paid_lock_ms", 1, "channel", "wechat");
    bank.pay("absent", "SUCCEEDED", noon, noon, "paid_lock_ms", 1);
    Stream.of("paid", "open", "moved", "absent").forEach(one -> firstPaidOn(one, "2026-05-10"));

    assertThat(bank.differences("2026-06-10", "paid,70,5;paid,-70,;open,100,6"))
        .containsExactly("absent MISSING_IN_STATEMENT");
    assertThat(bank.command("2026-06-10", "--stored").out()).contains("Settled as SUCCEEDED: 1.");
    assertThat(bank.differences("2026-05-10", first)).isEmpty();
    assertThat(bank.differences("2026-06-11", "paid,70,7")).containsExactly("paid PAID_TWICE");
  }

  @Test
  void aLaterUseThatIsStillOpenAccountsForItsOwnRowAndNoOther() {
    bank.pay("awaited", "SUCCEEDED", "2026-08-10");
    String noon = "2026-09-10T12:00";
    bank.pay("awaited", "PENDING", noon, noon, "paid_lock_ms", 1);
    firstPaidOn("awaited", "2026-08-10");
    assertThat(bank.differences("2026-09-10", "awaited,100,2"))
        .containsExactly("awaited NOT_SUCCEEDED");

    assertThat(bank.differences("2026-08-10", "awaited,100,1")).isEmpty();

    bank.differences("2026-09-10", "");
    bank.differences("2026-08-11", "awaited,100,3");
    assertThat(bank.differences("2026-08-10", "awaited,100,1"))
        .containsExactly("awaited PAID_TWICE");
  }

  /** The end of a lock rewrites its row, with the real times. */
  private static void firstPaidOn(String order, String day) {
    long noon = Accountant.millis(day + "T12:00");
    bank.write(
        "UPDATE payments SET created_ms = ?, succeeded_ms = ? WHERE order_no = ? AND record LIKE '%lock_ended%'",
        noon, noon, order);
  }

  @Test
  void aDayThatAnotherOvertakesSeesItAllTheSame() throws IOException {
    bank.pay("raced", "SUCCEEDED", "2026-07-10");
    Path file =
        Files.writeString(stack.dir().resolve("slow.csv"), "order,amount,id\nraced,100,2\n");
    var day =
        new StatementDay(
            "bank",
            LocalDate.parse("2026-07-11"),
            stack.config().statements().get("bank"),
            stack.config().forReconciling());
    AtomicBoolean overtaken = new AtomicBoolean();

    try (Database database = new Database(stack.config().database())) {
      new Reconciler(
              new SqlBookings(database),
              new SqlRuns(database),
              news -> {
                throw new AssertionError("nothing is open");
              },
              Clock.systemUTC())
          .reconcile(
              day,
              StatementSource.file(file),
              share -> {
                if (share >= 1 && !overtaken.getAndSet(true)) {
                  assertThat(bank.differences("2026-07-10", "raced,100,1")).isEmpty();
                }
              });
    }

    assertThat(bank.command("2026-07-11", "--stored").out())
        .containsPattern("PAID_TWICE +raced .*2026-07-10")
        .doesNotContain("incomplete");
  }

  @Test
  void aRunFromBeforeListingsWereKeptStillTellsWhatItsStatementHad() {
    Stream.of("old-plain", "old-missed").forEach(one -> bank.pay(one, "SUCCEEDED", "2026-04-10"));
    bank.pay("old-early", "SUCCEEDED", "2026-04-10T23:59:58", "2026-04-11T00:00:03");
    bank.differences("2026-04-10", "old-plain,100,;old-early,100,;old-stranger,5,");
    String run = "(SELECT id FROM reconciliations WHERE day = '2026-04-10')";
    bank.write("DELETE FROM reconciliation_listings WHERE run = " + run);
    bank.write("UPDATE reconciliations SET has_listings = 0 WHERE id = " + run);

    assertThat(
            bank.differences(
                "2026-04-11", "old-plain,100,;old-early,100,;old-stranger,5,;old-missed,100,"))
        .containsExactly(
            "old-early PAID_TWICE",
            "old-plain PAID_TWICE",
            "old-stranger MISSING_IN_JOURNAL",
            "old-stranger PAID_TWICE");
  }
}
