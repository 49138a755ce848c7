package dev.switchback.ledger;

import dev.switchback.crypto.Digests;
import dev.switchback.json.Json;
import dev.switchback.sql.Database;
import java.util.function.Consumer;
import org.jdbi.v3.core.Handle;

/**
 * Carries out each Idempotency-Key once. A refusal is kept like a success: a late copy of a request
 * that the client saw fail must not move money.
 */
record SqlRequests(Database database) {
  private static final int CREATED = 201;

  /** The body is a JSON document, or for a refusal its cause. */
  record Answer(int status, String body, boolean replayed) {
    boolean isRefusal() {
      return status != CREATED;
    }
  }

  Answer once(String key, Object payload, Object result, Consumer<Handle> work) {
    String fingerprint = Digests.sha256Hex(Json.write(payload));
    Answer answer;
    try {
      answer = record(key, fingerprint, new Answer(CREATED, Json.write(result), false), work);
    } catch (LedgerRefusal refusal) {
      String cause = String.valueOf(refusal.getMessage());
      answer =
          record(key, fingerprint, new Answer(refusal.reason().status(), cause, false), sql -> {});
    }
    return answer;
  }

  /** A concurrent copy waits on the unique key, and then finds the first one's answer. */
  private Answer record(String key, String fingerprint, Answer answer, Consumer<Handle> work) {
    return database.transact(
        sql -> {
          int added =
              sql.execute(
                  "INSERT INTO ledger_requests VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                  key,
                  fingerprint,
                  answer.status(),
                  answer.body());
          if (added == 0) {
            return firstAnswer(sql, key, fingerprint);
          }
          work.accept(sql);
          return answer;
        });
  }

  private static Answer firstAnswer(Handle sql, String key, String fingerprint) {
    return sql.select(
            "SELECT status, answer FROM ledger_requests WHERE request_key = ? AND fingerprint = ?",
            key,
            fingerprint)
        .map((row, unused) -> new Answer(row.getInt(1), row.getString(2), true))
        .findOne()
        .orElseGet(
            () ->
                new Answer(
                    LedgerRefusal.Reason.KEY_REUSED.status(),
                    "this Idempotency-Key was used for another request",
                    false));
  }
}
