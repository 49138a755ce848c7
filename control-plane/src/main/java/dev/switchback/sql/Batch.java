package dev.switchback.sql;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Collection;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.UnableToExecuteStatementException;
import org.jspecify.annotations.Nullable;

/**
 * One statement for many rows, straight through JDBC. Jdbi's own batch keeps each row in a map and
 * looks up how to bind each value, which takes longer than the driver does.
 */
public final class Batch {
  /** Gives one row's values, in the order of the statement's question marks. */
  public interface Binder<T> {
    void bind(Batch values, T row) throws SQLException;
  }

  private final PreparedStatement statement;
  private int position;

  private Batch(PreparedStatement statement) {
    this.statement = statement;
  }

  /** Returns how many rows each run of an UPDATE changed. */
  public static <T> int[] execute(Handle handle, String sql, Collection<T> rows, Binder<T> binder) {
    if (rows.isEmpty()) {
      return new int[0];
    }
    try (PreparedStatement statement = handle.getConnection().prepareStatement(sql)) {
      for (T row : rows) {
        binder.bind(new Batch(statement), row);
        statement.addBatch();
      }
      return statement.executeBatch();
    } catch (SQLException e) {
      throw new UnableToExecuteStatementException(e, null);
    }
  }

  public Batch text(@Nullable String value) throws SQLException {
    statement.setString(++position, value);
    return this;
  }

  public Batch number(long value) throws SQLException {
    statement.setLong(++position, value);
    return this;
  }

  public Batch number(@Nullable Long value) throws SQLException {
    statement.setObject(++position, value, Types.BIGINT);
    return this;
  }
}
