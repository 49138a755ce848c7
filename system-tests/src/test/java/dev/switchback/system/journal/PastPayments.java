package dev.switchback.system.journal;

import dev.switchback.json.Json;
import dev.switchback.outbox.SqlOutbox;
import dev.switchback.payment.Change;
import dev.switchback.payment.Payment;
import dev.switchback.payment.Step;
import dev.switchback.payment.sync.SqlJournalLog;
import dev.switchback.sql.Database;
import dev.switchback.system.harness.Stack;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/** Journals attempts that began at any time, which Redis's clock would not allow. */
public record PastPayments(Stack stack) {
  /** Paid, unless the fields, given as name, value, name, value, say otherwise. */
  public static Change attempt(String id, Instant begun, Object... pairs) {
    Map<String, Object> record =
        Till.fields("attempt", id, "key", id, "order", "order-" + id, "channel", "wechat");
    record.putAll(
        Till.fields("state", "SUCCEEDED", "rev", 1, "amount", "12500", "currency", "CNY"));
    record.putAll(
        Till.fields("created_ms", begun.toEpochMilli(), "updated_ms", begun.toEpochMilli()));
    record.putAll(Till.fields(pairs));
    String reference = (String) record.remove("reference");
    Payment payment = Payment.parse(Json.write(record));
    Step step =
        new Step(
            begun,
            "transition",
            "answer",
            null,
            payment.state(),
            payment.channel(),
            null,
            null,
            reference);
    return new Change("1-0", payment, step);
  }

  void add(Change... attempts) {
    add(Stream.of(attempts));
  }

  public void add(Stream<Change> attempts) {
    try (Database database = new Database(stack.config().database())) {
      SqlJournalLog log = new SqlJournalLog(database, new SqlOutbox(database, List::of));
      log.append(attempts.toList(), log.checks(), Instant.now());
    }
  }

  public void write(Consumer<Handle> work) {
    try (Database database = new Database(stack.config().database())) {
      database.write(work);
    }
  }
}
