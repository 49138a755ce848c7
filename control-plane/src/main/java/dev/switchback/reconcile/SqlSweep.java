package dev.switchback.reconcile;

import dev.switchback.sql.Database;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Deletes discarded runs. One statement for a million rows would hold up the journal. */
record SqlSweep(Database database) {
  private static final int ROWS_PER_DELETE = 2000;
  private static final List<String> TABLES =
      List.of("reconciliation_differences", "reconciliation_carried", "reconciliation_refunds");

  void run() {
    String sql = "SELECT id FROM reconciliations WHERE discarded = 1";
    for (long id : database.read(handle -> handle.select(sql).mapTo(long.class).list())) {
      TABLES.forEach(table -> empty(table, id));
      database.write(handle -> handle.execute("DELETE FROM reconciliations WHERE id = ?", id));
    }
  }

  private void empty(String table, long id) {
    String sql =
        (database.isSqlite()
                ? "DELETE FROM %1$s WHERE rowid IN (SELECT rowid FROM %1$s WHERE run = ? LIMIT ?)"
                : "DELETE FROM %1$s WHERE ctid = ANY (ARRAY(SELECT ctid FROM %1$s WHERE run = ? LIMIT ?))")
            .replace("%1$s", table);
    long began = System.nanoTime();
    while (database.transact(handle -> handle.execute(sql, id, ROWS_PER_DELETE))
        == ROWS_PER_DELETE) {
      // Another process polls for SQLite's lock, and so needs to find it free half of the time.
      LockSupport.parkNanos(System.nanoTime() - began);
      began = System.nanoTime();
    }
  }
}
