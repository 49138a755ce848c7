package dev.switchback.system.journal;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.harness.Unchecked;
import dev.switchback.sql.Database;
import dev.switchback.sql.DatabaseConfig;
import dev.switchback.sql.Migrations;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.Stack;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.ds.PGSimpleDataSource;

/** What {@code journal copy} takes, and what it refuses. */
@Tag("slow")
class JournalCopyTest {
  private static final String INDEXES =
      "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' ORDER BY 1";

  @AutoClose private final Stack stack = Stack.create();
  private final PostgresDatabase target = PostgresDatabase.fresh();
  private final PastPayments source = new PastPayments(stack);

  private void journalOnePayment() {
    source.add(PastPayments.attempt("one", Instant.EPOCH));
  }

  private Program.Result copy() {
    Program.Result result = stack.cli("journal", "copy", "--to", target.url());
    assertThat(result.out() + result.err()).doesNotContain(password());
    return result;
  }

  private String password() {
    return target.url().replaceFirst(".*password=", "");
  }

  private void assertCopied() {
    Program.Result result = copy();
    assertThat(result.exit()).as(result.err()).isZero();
    assertThat(inTarget("SELECT attempt FROM payments")).containsExactly("one");
  }

  private void assertRefused(String... cause) {
    Program.Result result = copy();
    assertThat(result.err()).contains(cause);
    assertThat(result.exit()).isOne();
  }

  private List<String> inTarget(String query) {
    return Jdbi.create(target.url())
        .withHandle(sql -> sql.select(query).mapTo(String.class).list());
  }

  private void migrateTargetAnd(String... statements) {
    try (Database database = new Database(new DatabaseConfig(target.url(), null, null))) {
      database.write(sql -> List.of(statements).forEach(sql::execute));
    }
  }

  @Test
  void aTableThatItHasNeverHeardOfArrivesWithEveryValueUnchanged() {
    journalOnePayment();
    String table = "CREATE TABLE later (n BIGINT, note TEXT, data BYTEA, is_set BOOLEAN)";
    String text = "\\N\ttab\r\nline\\.\n订单😀\\";
    source.write(
        sql -> {
          sql.execute(table);
          sql.execute("INSERT INTO later VALUES (?, ?, x'005c0aff', TRUE)", Long.MIN_VALUE, text);
          sql.execute("INSERT INTO later VALUES (0, '', x'', FALSE), (NULL, NULL, NULL, NULL)");
        });
    assertRefused("the target lacks the table later");
    migrateTargetAnd(table);

    assertCopied();

    assertThat(inTarget("SELECT note FROM later ORDER BY n")).containsExactly(text, "", null);
    assertThat(
            inTarget(
                "SELECT n || ' ' || encode(data, 'hex') || ' ' || is_set FROM later ORDER BY n"))
        .containsExactly(Long.MIN_VALUE + " 005c0aff true", "0  false", null);
  }

  @Test
  void aTargetThatWasOnlyMigratedIsTakenAndKeepsItsIndexes() {
    journalOnePayment();
    migrateTargetAnd();
    List<String> indexes = inTarget(INDEXES);
    byte[] file = sourceBytes();

    assertCopied();

    assertThat(inTarget(INDEXES)).isEqualTo(indexes);
    assertThat(inTarget("SELECT batches FROM journal_state")).containsExactly("1");
    assertThat(sourceBytes()).isEqualTo(file);
    assertRefused("is not empty");
  }

  private byte[] sourceBytes() {
    return Unchecked.get(() -> Files.readAllBytes(stack.config().database().sqliteFile()));
  }

  @Test
  void aTargetOnWhichADaemonHasRunIsRefused() {
    journalOnePayment();
    try (Stack other = Stack.create(target.yaml())) {
      other.startDaemon();
    }

    assertRefused("is not empty", "has been written to");
  }

  @Test
  void aTargetOfAnEarlierReleaseIsMigratedOnlyIfItIsUnused() {
    journalOnePayment();
    PGSimpleDataSource server = new PGSimpleDataSource();
    server.setUrl(target.url());
    Migrations.applyThrough("6", server, false);
    Jdbi.create(server).useHandle(sql -> sql.execute("UPDATE journal_state SET batches = 1"));

    assertRefused("is not empty");
    assertThat(target.tables()).doesNotContain("unclaimed");

    Jdbi.create(server).useHandle(sql -> sql.execute("UPDATE journal_state SET batches = 0"));
    assertCopied();
  }

  @Test
  void aSchemaWithOtherTablesIsLeftAlone() {
    journalOnePayment();
    Jdbi.create(target.url()).useHandle(sql -> sql.execute("CREATE TABLE customers (id INTEGER)"));

    assertRefused("is not empty", "customers");
    assertThat(target.tables()).containsExactly("customers");
  }

  @Test
  void aJournalWhoseDaemonRunsIsRefusedAndGoesOn() {
    stack.spawnDaemon();

    assertRefused("is in use; stop the daemon");

    assertThat(target.tables()).isEmpty();
    new Till(stack).pay("later", "SUCCEEDED");
    stack.awaitPayment("later", "SUCCEEDED");
  }

  @Test
  void nobodyCanOpenTheJournalWhileItIsCopied() {
    journalOnePayment();
    migrateTargetAnd();
    CompletableFuture<Program.Result> copying;
    try (Handle inTheWay = Jdbi.open(target.url())) {
      inTheWay.begin().execute("LOCK TABLE payments IN SHARE MODE");
      copying = CompletableFuture.supplyAsync(this::copy, task -> new Thread(task).start());
      eventually(
          () -> assertThat(inTarget("SELECT pid FROM pg_locks WHERE NOT granted")).isNotEmpty());

      Program.Result other =
          Program.run(stack.dir(), Checkout.switchback("journal", "copy", "--to", target.url()));

      assertThat(other.err()).contains("is in use");
      inTheWay.rollback();
    }
    assertThat(copying.join().exit()).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "last_query; 'a' || char(0) || 'b'; has a NUL character",
        "last_query; CAST(x'61ff' AS TEXT); is not UTF-8",
        "amount; 1.5; is not a whole number",
        "queries; 3000000000; is out of range"
      })
  void aValueThatPostgresCannotHoldIsNamedAndTheCopyCanBeRunAgain(
      String column, String value, String fault) {
    journalOnePayment();
    source.write(sql -> sql.execute("UPDATE payments SET %s = %s".formatted(column, value)));

    assertRefused("payments.%s %s where rowid = 1".formatted(column, fault));

    assertThat(inTarget("SELECT batches FROM journal_state")).as("undone").containsExactly("0");
    source.write(
        sql -> sql.execute("UPDATE payments SET %s = 0 WHERE rowid = 1".formatted(column)));
    assertCopied();
  }

  @Test
  void aRowThatArrivesChangedFailsTheCopy() {
    journalOnePayment();
    migrateTargetAnd(
        "CREATE FUNCTION skim() RETURNS trigger LANGUAGE plpgsql"
            + " AS 'BEGIN NEW.amount = NEW.amount - 1; RETURN NEW; END'",
        "CREATE TRIGGER skim BEFORE INSERT ON payments FOR EACH ROW EXECUTE FUNCTION skim()");

    assertRefused("rows of payments in the target differ");
    assertThat(inTarget("SELECT attempt FROM payments")).isEmpty();
  }

  @Test
  void aJournalOfANewerVersionIsRefused() {
    journalOnePayment();
    source.write(
        sql ->
            sql.execute(
                "INSERT INTO flyway_schema_history (installed_rank, version, description, type,"
                    + " script, installed_by, execution_time, success)"
                    + " VALUES (999, '999', 'later', 'SQL', 'V999__later.sql', '', 0, 1)"));

    assertRefused("a newer Switchback has migrated", "journal.db");
  }

  @Test
  void aMissingJournalIsNotMade() {
    assertRefused("there is no journal at");
    assertThat(stack.config().database().sqliteFile()).doesNotExist();

    stack.configure(target.yaml());
    assertRefused("must still name the SQLite journal");
  }

  @Test
  void thePasswordComesFromWhereTheDaemonWillFindIt() {
    journalOnePayment();
    List<String> command =
        Checkout.switchback(
            "journal", "copy", "--to", target.url().replaceFirst("&password.*", ""));

    Program.Result unread = Program.run(stack.dir(), Map.of("PGPASSWORD", password()), command);
    stack.configure("database: {password: '${DB_PASSWORD}'}");
    Program.Result wrong = Program.run(stack.dir(), Map.of("DB_PASSWORD", "mistyped"), command);
    Program.Result right = Program.run(stack.dir(), Map.of("DB_PASSWORD", password()), command);

    assertThat(unread.exit()).isNotZero();
    assertThat(wrong.err()).contains("password authentication failed").doesNotContain("mistyped");
    assertThat(right.exit()).as(right.err()).isZero();
    assertThat(right.err()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "--to=postgres://me:hunter2@127.0.0.1/db, expected jdbc:postgresql://HOST/DATABASE",
    "--to=jdbc:postgresql://127.0.0.1/db?password=hunter2%, write % as %25",
    "--to=x jdbc:postgresql://127.0.0.1/db?password=hunter2, Unmatched argument",
    "--to=x postgres://me:hunter2@127.0.0.1/db, Unmatched argument"
  })
  void aMistakeInTheCommandNeverShowsThePassword(String arguments, String complaint) {
    Program.Result result = stack.cli(("journal copy " + arguments).split(" ", -1));

    assertThat(result.err()).contains(complaint).doesNotContain("hunter2");
    assertThat(result.exit()).isEqualTo(2);
  }
}
