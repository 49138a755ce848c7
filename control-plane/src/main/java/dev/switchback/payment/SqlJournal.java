package dev.switchback.payment;

import dev.switchback.json.Json;
import dev.switchback.sql.Database;
import dev.switchback.sql.Where;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdbi.v3.core.mapper.RowMapper;

/** Questions to the {@code payments} table. */
public record SqlJournal(Database database) implements Journal {

  /**
   * Of a row of {@code payments}: it is {@link Payment#isUnclaimed}, and another has its number.
   */
  public static final String IS_CLAIMED =
      """
      (attempt LIKE 'unseen-%' AND payment_key IS NULL AND channel_reference = order_no AND EXISTS (
        SELECT 1 FROM payments claimant
        WHERE claimant.channel_reference = payments.channel_reference
          AND claimant.channel = payments.channel AND claimant.attempt <> payments.attempt))
      """;

  private static final RowMapper<Payment> PAYMENT =
      (row, context) -> Payment.parse(row.getString("record"));

  @Override
  public List<Payment> find(Target target) {
    int most = target.kind() == AttemptKind.REFUND ? MOST_REFUNDS_FOUND : MOST_FOUND;
    Where match = matching(target);
    String sql = "SELECT record FROM payments" + match.where();
    // A key may be tried without end, so only the foremost attempts are kept in memory.
    List<Payment> foremost = new ArrayList<>();
    database.scan(
        handle ->
            handle
                .select(sql, match.values())
                .setFetchSize(MOST_FOUND)
                .map(PAYMENT)
                .forEach(attempt -> keep(attempt, foremost, most)));
    return foremost;
  }

  @Override
  public boolean hasAny(List<Target> targets) {
    List<Where> matches = targets.stream().map(SqlJournal::matching).toList();
    String sql =
        matches.stream()
            .map(match -> "EXISTS (SELECT 1 FROM payments" + match.where() + ")")
            .collect(Collectors.joining(" OR ", "SELECT ", ""));
    Object[] values = matches.stream().flatMap(match -> Stream.of(match.values())).toArray();
    return database.read(handle -> handle.select(sql, values).mapTo(boolean.class).one());
  }

  private static Where matching(Target target) {
    SqlNames names = SqlNames.of(target.kind());
    return new Where()
        .and("attempt = ?", target.attempt())
        .and(names.key() + " = ?", target.key())
        .and(names.order() + " = ?", target.order())
        .and("refund_no = ?", target.refund())
        .and("identity = ?", target.identity())
        .and(names.reference() + " = ?", target.channelReference())
        .and("channel = ?", target.channel());
  }

  private static void keep(Payment attempt, List<Payment> foremost, int most) {
    foremost.add(attempt);
    foremost.sort(Attempt.FOREMOST_FIRST);
    if (foremost.size() > most) {
      foremost.remove(most);
    }
  }

  @Override
  public boolean hasInFlight(String channel, long claimedByMs) {
    String sql =
        "SELECT 1 FROM payments WHERE state = 'IN_FLIGHT' AND created_ms <= ? AND channel = ?"
            + " AND kind = 'payment' LIMIT 1";
    return database.hasRow(sql, claimedByMs, channel);
  }

  @Override
  public boolean isStuck(Payment refund) {
    String sql = "SELECT 1 FROM payments WHERE attempt = ? AND " + SqlStuckRefunds.IS_STUCK;
    return database.hasRow(sql, refund.attempt());
  }

  @Override
  public boolean holds(Payment revision) {
    String sql = "SELECT timeline FROM payments WHERE attempt = ? AND rev >= ?";
    return database
        .read(
            handle ->
                handle
                    .select(sql, revision.attempt(), revision.rev())
                    .mapTo(String.class)
                    .findOne())
        .stream()
        .flatMap(SqlJournal::steps)
        .anyMatch(
            step ->
                step.status() == revision.state()
                    && step.at().toEpochMilli() == revision.updatedMs());
  }

  static Stream<Step> steps(String timeline) {
    return timeline.lines().map(step -> Json.read(step, Step.class));
  }

  @Override
  public long batches(int partition) {
    String sql =
        partition == Partition.WHOLE
            ? "SELECT batches FROM journal_state"
            : "SELECT batches FROM journal_partitions WHERE id = " + partition;
    return database.read(handle -> handle.select(sql).mapTo(long.class).one());
  }

  @Override
  public Map<AttemptKind, Backlog> backlogs() {
    return database.read(
        handle ->
            Stream.of(AttemptKind.values())
                .collect(
                    Collectors.toMap(kind -> kind, kind -> new SqlBacklog(handle, kind).read())));
  }
}
