package dev.switchback.payment.sync;

import dev.switchback.Unavailable;
import dev.switchback.json.Json;
import dev.switchback.outbox.SqlOutbox;
import dev.switchback.payment.Change;
import dev.switchback.payment.Partition;
import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentEvents;
import dev.switchback.payment.SqlNames;
import dev.switchback.payment.SqlReferences;
import dev.switchback.sql.Batch;
import dev.switchback.sql.Columns;
import dev.switchback.sql.Database;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Writes the {@code payments} table: one statement for each attempt that a batch touches. */
public record SqlJournalLog(Database database, SqlOutbox outbox) implements JournalLog {
  private static final String INSERT =
      """
      INSERT INTO payments (rev, channel, state, succeeded_ms, open_conflict, entry_ms, record,
        timeline, next_query_ms, diverted_from, paid_amount, currency, %s, attempt, identity, %s, %s,
        amount, created_ms, route, kind, refund_no, follows_decline, segment, share_ratio)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
      """;
  private static final String UPDATE =
      """
      UPDATE payments SET rev = ?, channel = ?, state = ?, succeeded_ms = ?, open_conflict = ?,
        entry_ms = ?, record = ?, timeline = timeline || ?, next_query_ms = ?, queries = 0,
        diverted_from = ?, paid_amount = ?, currency = ?, %s = ?
      WHERE attempt = ?
      """;

  /** What a new change needs to know of the row that it replaces. */
  record Row(int rev, @Nullable Long succeededMs) {
    static final Row NONE = new Row(0, null);
  }

  @Override
  public List<Change> append(
      List<Change> changes, Set<Integer> partitions, long checks, Instant firstQuery) {
    return database.transact(
        handle -> {
          // Takes the turn too. Were other writes counted, they would soon hide a restore.
          handle.execute("UPDATE journal_state SET batches = batches + 1");
          if (checks(handle) != checks) {
            throw new Unavailable("another daemon has checked Redis since this batch was read");
          }
          if (!partitions.contains(Partition.WHOLE)) {
            handle
                .createUpdate(
                    "UPDATE journal_partitions SET batches = batches + 1 WHERE id IN (<ids>)")
                .bindList("ids", List.copyOf(partitions))
                .execute();
          }
          List<String> attempts =
              changes.stream().map(change -> change.payment().attempt()).distinct().toList();
          Map<String, Row> stored = storedRows(database, handle, attempts);
          List<Change> fresh = newerThan(stored, changes);
          fresh.stream()
              .collect(Collectors.groupingBy(change -> change.payment().kind()))
              .forEach(
                  (kind, ofKind) -> write(handle, SqlNames.of(kind), ofKind, stored, firstQuery));
          SqlReferences.note(handle, fresh);
          new SqlUnclaimed(database, outbox).note(handle, fresh);
          if (outbox.hasReceivers()) {
            outbox.append(
                handle,
                fresh.stream()
                    .filter(change -> !change.awaitsClaim())
                    .flatMap(change -> PaymentEvents.of(change).stream())
                    .toList());
          }
          return fresh;
        });
  }

  /**
   * Without turns, two daemons that both believe they lead would both find a change new, and
   * writers that lock rows in different orders would deadlock.
   */
  public static void takeTurn(Handle transaction) {
    transaction.execute("UPDATE journal_state SET batches = batches");
  }

  static Map<String, Row> storedRows(
      Database database, Handle handle, Collection<String> attempts) {
    return handle
        .select(
            "SELECT attempt, rev, succeeded_ms FROM payments WHERE attempt IN "
                + database.elementsOf("?"),
            Json.write(attempts))
        .reduceResultSet(
            new HashMap<>(),
            (rows, row, context) -> {
              rows.put(row.getString(1), new Row(row.getInt(2), Columns.number(row, 3)));
              return rows;
            });
  }

  private static List<Change> newerThan(Map<String, Row> stored, List<Change> changes) {
    Map<String, Row> newest = new HashMap<>(stored);
    List<Change> fresh = new ArrayList<>();
    for (Change change : changes) {
      Payment payment = change.payment();
      Row row = newest.getOrDefault(payment.attempt(), Row.NONE);
      // A gateway that was silent during a check may come with more revisions than a success has.
      boolean undoesSuccess =
          change.isGivenBack() && row.succeededMs() != null && !payment.mayFollowSuccess();
      if (payment.rev() > row.rev() && !undoesSuccess) {
        Long paidMs = payment.state().isPaid() ? payment.updatedMs() : null;
        newest.put(payment.attempt(), new Row(payment.rev(), paidMs));
        fresh.add(change);
      }
    }
    return fresh;
  }

  private static void write(
      Handle handle,
      SqlNames names,
      List<Change> fresh,
      Map<String, Row> stored,
      Instant firstQuery) {
    Map<String, List<Change>> byAttempt = new LinkedHashMap<>();
    for (Change change : fresh) {
      byAttempt.computeIfAbsent(change.payment().attempt(), id -> new ArrayList<>()).add(change);
    }
    List<List<Change>> added = new ArrayList<>();
    List<List<Change>> changed = new ArrayList<>();
    byAttempt.forEach(
        (attempt, changes) -> (stored.containsKey(attempt) ? changed : added).add(changes));
    Batch.execute(
        handle,
        INSERT.formatted(names.reference(), names.key(), names.order()),
        added,
        (values, changes) -> {
          bindChanging(values, changes, null, firstQuery);
          bindLasting(values, changes.get(0).payment());
        });
    Batch.execute(
        handle,
        UPDATE.formatted(names.reference()),
        changed,
        (values, changes) -> {
          Row row = Objects.requireNonNull(stored.get(changes.get(0).payment().attempt()));
          bindChanging(values, changes, row.succeededMs(), firstQuery);
        });
  }

  private static void bindChanging(
      Batch values, List<Change> changes, @Nullable Long succeededMs, Instant firstQuery)
      throws SQLException {
    StringBuilder timeline = new StringBuilder();
    Long succeededSinceMs = succeededMs;
    for (Change change : changes) {
      timeline.append(Json.write(change.step())).append('\n');
      if (!change.payment().state().isPaid()) {
        succeededSinceMs = null;
      } else if (succeededSinceMs == null) {
        succeededSinceMs = change.payment().updatedMs();
      }
    }
    Change last = changes.get(changes.size() - 1);
    Payment payment = last.payment();
    values
        .number(payment.rev())
        .text(payment.channel())
        .text(payment.state().name())
        .number(succeededSinceMs)
        .text(payment.conflictOpen() ? payment.conflict() : null)
        .number(last.entryMs())
        .text(payment.json())
        .text(timeline.toString())
        .number(payment.state().awaitsNews() ? firstQueryMs(payment, firstQuery) : null)
        .text(payment.divertedFrom())
        .number(payment.paidAmount())
        .text(payment.currency())
        .text(payment.channelReference())
        .text(payment.attempt());
  }

  private static Long firstQueryMs(Payment payment, Instant usual) {
    return Math.min(
        usual.toEpochMilli(), Objects.requireNonNullElse(payment.expiresMs(), Long.MAX_VALUE));
  }

  private static void bindLasting(Batch values, Payment payment) throws SQLException {
    values
        .text(payment.identity())
        .text(payment.key())
        .text(payment.order())
        .number(payment.amount())
        .number(payment.createdMs())
        .text(payment.route())
        .text(payment.kind().word())
        .text(payment.refund() == null ? null : payment.refund().number())
        .number(payment.choice().followsDecline() ? Long.valueOf(1) : null)
        .text(payment.choice().segment())
        .number(payment.choice().shareRatio());
  }

  @Override
  public long checks() {
    return database.read(SqlJournalLog::checks);
  }

  private static long checks(Handle handle) {
    return handle.select("SELECT checks FROM journal_state").mapTo(long.class).one();
  }
}
