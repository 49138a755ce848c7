package dev.switchback.sql;

import static org.sqlite.SQLiteConfig.TransactionMode.DEFERRED;
import static org.sqlite.SQLiteConfig.TransactionMode.IMMEDIATE;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import dev.switchback.Background;
import dev.switchback.Causes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jdbi.v3.core.ConnectionException;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.statement.Query;
import org.jdbi.v3.core.statement.StatementContext;
import org.jdbi.v3.core.statement.StatementCustomizer;
import org.jdbi.v3.core.statement.StatementExceptions;
import org.jspecify.annotations.Nullable;
import org.postgresql.jdbc.PgStatement;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConfig.TransactionMode;
import org.sqlite.SQLiteErrorCode;

/**
 * SQLite or PostgreSQL. Nothing is opened or migrated before the first use, and every failure is a
 * {@link org.jdbi.v3.core.JdbiException}, after which the next use tries again.
 */
public final class Database implements AutoCloseable {
  private static final Duration WAIT_FOR_CONNECTION = Duration.ofSeconds(4);
  private static final int MAX_CONNECTIONS = 8;
  private static final int MAX_BROWSING_CONNECTIONS = 4;
  private static final int MAX_PROBING_CONNECTIONS = 2;
  private static final int MAX_NOTE_LENGTH = 500;

  // A daemon that freezes inside a transaction must not keep its locks from the next leader.
  // A longer wait is for another program's lock, and ends in an error that says so.
  private static final String LIMITS =
      "SET idle_in_transaction_session_timeout = '15s'; SET lock_timeout = '20s';";

  // PostgreSQL would give each report three cores, and leave none for the journal.
  private static final String ONE_CORE = "SET max_parallel_workers_per_gather = 0;";

  private record Pools(
      HikariDataSource readers,
      HikariDataSource writers,
      HikariDataSource browsers,
      Jdbi read,
      Jdbi write,
      Jdbi browse,
      @Nullable SqliteFile file) {
    void close() {
      readers.close();
      writers.close();
      browsers.close();
      if (file != null) {
        file.close();
      }
    }
  }

  private final DatabaseConfig config;
  private @Nullable CompletableFuture<Pools> pools;
  private @Nullable Replica replica;
  private boolean closed;

  public Database(DatabaseConfig config) {
    this.config = config;
  }

  public boolean isSqlite() {
    return config.isSqlite();
  }

  public <T> T read(Function<Handle, T> query) {
    return pools().read().withHandle(query::apply);
  }

  /** For a query that gives one row at most. */
  public boolean hasRow(String sql, @Nullable Object... values) {
    return read(handle -> handle.select(sql, values).map((row, context) -> true).findOne())
        .isPresent();
  }

  /** Reads in a transaction, without which PostgreSQL's driver loads every row at once. */
  public void scan(Consumer<Handle> query) {
    pools().read().useTransaction(query::accept);
  }

  /**
   * Reads for a person, in a transaction and on connections that payments never wait for. SQLite's
   * log cannot be emptied while it lasts, so read much in several calls.
   */
  public <T> T browse(Function<Handle, T> query) {
    return pools().browse().inTransaction(query::apply);
  }

  /**
   * As {@link #browse}, but on the read replica if there is one, so nothing that decides about
   * money may start here. Ask for {@link Replica#lag} first. The query may be run again.
   */
  public <T> T search(Function<Handle, T> query) {
    Optional<Replica> standby = replica();
    return standby.isPresent() ? standby.get().read(query) : browse(query);
  }

  /** Waits for no connection. */
  public Optional<Replica> replica() {
    return config.replica().map(this::replicaAt);
  }

  private synchronized Replica replicaAt(DatabaseConfig server) {
    requireOpen();
    if (replica == null) {
      replica =
          new Replica(
              server.toString(),
              replicaPool(server, MAX_BROWSING_CONNECTIONS),
              replicaPool(server, MAX_PROBING_CONNECTIONS),
              () -> browse(ServerPosition::of));
    }
    return replica;
  }

  /** One transaction, on disk when this returns. SQLite has one writer, so never nest them. */
  public <T> T transact(Function<Handle, T> work) {
    requireInPlace();
    T result = pools().write().inTransaction(work::apply);
    // A commit to a file that was deleted meanwhile is none.
    requireInPlace();
    return result;
  }

  public void write(Consumer<Handle> work) {
    transact(
        handle -> {
          work.accept(handle);
          return true;
        });
  }

  /** Fails, as every write then does, once SQLite's file has been deleted or replaced. */
  public void requireInPlace() {
    SqliteFile file = pools().file();
    try {
      if (file != null) {
        file.requireInPlace();
      }
    } catch (SQLException e) {
      throw new ConnectionException(e);
    }
  }

  /** What follows {@code IN} to match a JSON array of texts: one statement for any length. */
  public String elementsOf(String parameter) {
    return isSqlite()
        ? "(SELECT value FROM json_each(" + parameter + "))"
        : "(SELECT json_array_elements_text(CAST(" + parameter + " AS json)))";
  }

  /**
   * For a table that is now empty and now huge. PostgreSQL would keep a plan that it made for the
   * empty one, which reads every row.
   */
  public Query plannedAfresh(Query query) {
    return isSqlite()
        ? query
        : query.addCustomizer(
            new StatementCustomizer() {
              @Override
              public void beforeExecution(PreparedStatement statement, StatementContext context)
                  throws SQLException {
                statement.unwrap(PgStatement.class).setPrepareThreshold(0);
              }
            });
  }

  /** An error's text may quote a broken answer: of any length, and with NUL, which is refused. */
  public static String storable(String note) {
    return note.substring(0, Math.min(note.length(), MAX_NOTE_LENGTH)).replace('\0', ' ');
  }

  /** Callers share one attempt to open, so that during an outage they fail together. */
  private Pools pools() {
    CompletableFuture<Pools> opening;
    synchronized (this) {
      requireOpen();
      if (pools == null || pools.isCompletedExceptionally()) {
        pools =
            CompletableFuture.supplyAsync(
                this::open, task -> Background.start("database opening", task));
      }
      opening = pools;
    }
    try {
      return opening.join();
    } catch (CompletionException e) {
      throw new ConnectionException(new SQLException(describe(e), e));
    }
  }

  private synchronized void requireOpen() {
    if (closed) {
      throw new ConnectionException(new SQLException("the database has been closed"));
    }
  }

  /** Which database failed, and why. */
  public String describe(Throwable failure) {
    return config + ": " + storable(Causes.root(failure));
  }

  private Pools open() {
    try {
      return open(isSqlite() ? new SqliteFile(config) : null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Pools open(@Nullable SqliteFile file) {
    List<HikariDataSource> opened = new ArrayList<>();
    try {
      HikariDataSource readers =
          file == null
              ? postgres(2 * MAX_CONNECTIONS, LIMITS)
              : sqlitePool(file, MAX_CONNECTIONS, DEFERRED);
      opened.add(readers);
      Migrations.apply(readers, isSqlite());
      HikariDataSource browsers =
          file == null
              ? postgres(MAX_BROWSING_CONNECTIONS, LIMITS + ONE_CORE)
              : sqlitePool(file, MAX_BROWSING_CONNECTIONS, DEFERRED);
      opened.add(browsers);
      // Writers queue in the pool, in turn; inside SQLite they would poll for the lock.
      HikariDataSource writers = file == null ? readers : sqlitePool(file, 1, IMMEDIATE);
      return new Pools(
          readers, writers, browsers, jdbi(readers), jdbi(writers), jdbi(browsers), file);
    } catch (RuntimeException e) {
      opened.forEach(HikariDataSource::close);
      Optional.ofNullable(file).ifPresent(SqliteFile::close);
      throw e;
    }
  }

  static Jdbi jdbi(HikariDataSource pool) {
    return Jdbi.create(pool)
        .configure(
            StatementExceptions.class,
            failures -> failures.setMessageRendering(StatementExceptions.MessageRendering.NONE));
  }

  private HikariDataSource sqlitePool(SqliteFile file, int size, TransactionMode mode) {
    SQLiteConfig settings = new SQLiteConfig();
    settings.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
    settings.enforceForeignKeys(true);
    settings.setBusyTimeout(3000);
    settings.setTransactionMode(mode);
    settings.setGetGeneratedKeys(false);
    settings.setCacheSize(size == 1 ? -32768 : -2048);
    HikariConfig pool = pool(size);
    pool.setDataSource(file.connections(settings));
    // Open connections still read a deleted file.
    pool.setMaxLifetime(0);
    // Keys are random, so a batch touches many pages; rarer checkpoints copy each fewer times.
    pool.setConnectionInitSql("PRAGMA wal_autocheckpoint = 10000");
    pool.setExceptionOverride(new DropAfterFault());
    return new HikariDataSource(pool);
  }

  /**
   * After a full disk or a busy BEGIN, SQLite has no transaction while its driver believes in one.
   * The next user of that connection would commit statement by statement.
   */
  private static final class DropAfterFault implements SQLExceptionOverride {
    @java.lang.Override
    public SQLExceptionOverride.Override adjudicate(SQLException failure) {
      return failure.getErrorCode() == SQLiteErrorCode.SQLITE_CONSTRAINT.code
          ? SQLExceptionOverride.Override.CONTINUE_EVICT
          : SQLExceptionOverride.Override.MUST_EVICT;
    }
  }

  private HikariDataSource postgres(int size, String settings) {
    return new HikariDataSource(postgresPool(config, size, settings));
  }

  private HikariDataSource replicaPool(DatabaseConfig server, int size) {
    HikariConfig pool = postgresPool(server, size, LIMITS + ONE_CORE);
    // A replica that is down must not hold up the daemon's start.
    pool.setInitializationFailTimeout(-1);
    return new HikariDataSource(pool);
  }

  private HikariConfig postgresPool(DatabaseConfig server, int size, String settings) {
    HikariConfig pool = pool(size);
    pool.setJdbcUrl(server.url());
    pool.setUsername(server.user());
    pool.setPassword(server.password() == null ? null : server.password().reveal());
    pool.addDataSourceProperty("ApplicationName", "switchback");
    pool.addDataSourceProperty("connectTimeout", "3");
    pool.addDataSourceProperty("socketTimeout", "60");
    pool.addDataSourceProperty("reWriteBatchedInserts", "true");
    pool.setConnectionInitSql(settings);
    pool.setExceptionOverride(new DropStandbys());
    return pool;
  }

  /** After a failover, the next connection may reach the new primary. */
  private static final class DropStandbys implements SQLExceptionOverride {
    private static final String READ_ONLY = "25006";

    @java.lang.Override
    public SQLExceptionOverride.Override adjudicate(SQLException failure) {
      return READ_ONLY.equals(failure.getSQLState())
          ? SQLExceptionOverride.Override.MUST_EVICT
          : SQLExceptionOverride.Override.CONTINUE_EVICT;
    }
  }

  private HikariConfig pool(int size) {
    HikariConfig pool = new HikariConfig();
    pool.setMaximumPoolSize(size);
    pool.setMinimumIdle(1);
    pool.setConnectionTimeout(WAIT_FOR_CONNECTION.toMillis());
    pool.setValidationTimeout(WAIT_FOR_CONNECTION.toMillis() / 2);
    return pool;
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (replica != null) {
      replica.close();
    }
    if (pools != null) {
      var unused = pools.thenAccept(Pools::close);
    }
  }
}
