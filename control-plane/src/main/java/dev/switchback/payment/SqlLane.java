package dev.switchback.payment;

/** The attempts that one route has sent to one channel. */
public final class SqlLane {
  /**
   * The channel is given twice. With a plain equality and {@link #NEWEST_FIRST}, PostgreSQL walks
   * the journal by age, and all of it for a lane that is seldom used.
   */
  public static final String CHANNEL = "channel BETWEEN ? AND ?";

  public static final String NEWEST_FIRST = "ORDER BY channel DESC, created_ms DESC";

  private SqlLane() {}
}
