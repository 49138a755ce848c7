package dev.switchback.payment;

import dev.switchback.sql.Where;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Turns a filter into SQL that reads about as many rows as it returns. An index is in the order of
 * time only within one kind and state, so each of those is a range of its own, and the ranges'
 * first rows are merged.
 */
record SqlSelection(PaymentFilter filter, Slice slice) {
  /** A refund's name leads to its payment too, unless that would pass for a payment of the name. */
  private static final String HAS_ANY_NAME =
      """
      attempt IN (
        WITH named AS (
          SELECT attempt, identity, kind, refunded_order FROM payments WHERE attempt IN (
            SELECT attempt FROM payments
            WHERE payment_key = ? OR order_no = ? OR attempt = ? OR channel_reference = ?
              OR refund_key = ? OR refund_no = ? OR refund_reference = ?
            UNION ALL
            SELECT attempt FROM transaction_references WHERE reference = ?
            UNION ALL
            SELECT attempt FROM order_parts CROSS JOIN payments
            WHERE part = ? AND channel_reference = whole AND payments.channel = order_parts.channel
            UNION ALL
            SELECT attempt FROM order_parts CROSS JOIN payments
            WHERE part = ? AND order_no = whole AND payments.channel = order_parts.channel
              AND channel_reference IS NULL))
        SELECT attempt FROM named
        UNION ALL
        SELECT attempt FROM payments WHERE refunded_order = ?
        UNION ALL
        SELECT paid.attempt FROM named AS refund CROSS JOIN payments paid
        WHERE paid.order_no = refund.refunded_order AND paid.identity = refund.identity
          AND refund.identity NOT IN (SELECT identity FROM named WHERE kind = 'payment'))
      """;

  private static final String IS_LISTED =
      "(open_conflict IS NOT NULL OR NOT " + SqlJournal.IS_CLAIMED + ")";

  private static final String IS_BEYOND =
      "(attempt %s ? OR created_ms <> (SELECT created_ms FROM payments WHERE attempt = ?))";

  record Statement(String sql, List<Object> values) {}

  /**
   * PostgreSQL takes the ranges for far more work than they are, since it does not see that their
   * limits cut them short. It would compile the statement, and gather whole ranges to sort them.
   */
  String postgresSettings() {
    return "SET LOCAL jit = off; SET LOCAL plan_cache_mode = force_custom_plan"
        + (filter.names().isEmpty() ? "; SET LOCAL enable_bitmapscan = off" : "");
  }

  /** Gives the ids of the slice's attempts, in its order. */
  Statement attempts() {
    return over("SELECT attempt FROM (%s) AS found" + orderBy("created_ms", slice) + limit());
  }

  /** Counts no further than the slice's limit. */
  Statement count() {
    return over("SELECT count(*) FROM (%s" + limit() + ") AS found");
  }

  private Statement over(String outer) {
    List<Where> ranges = ranges();
    String select = "SELECT * FROM (SELECT attempt, created_ms FROM payments%s%s%s) AS one_range";
    return new Statement(
        outer.formatted(
            ranges.stream()
                .map(range -> select.formatted(range.where(), orderBy(time(), slice), limit()))
                .collect(Collectors.joining(" UNION ALL "))),
        ranges.stream().flatMap(range -> Arrays.stream(range.values())).toList());
  }

  private List<Where> ranges() {
    if (!filter.names().isEmpty() || filter.onlyConflicts()) {
      return List.of(few());
    }
    boolean byState =
        !filter.states().isEmpty() || filter.channel() != null || filter.identity() != null;
    List<Where> ranges = new ArrayList<>();
    for (AttemptKind kind : orAll(filter.kinds(), AttemptKind.values())) {
      if (byState) {
        orAll(filter.states(), PaymentState.values())
            .forEach(state -> ranges.add(ofState(kind, state)));
      } else {
        ranges.add(inSlice().andIf(true, isKind(kind)));
      }
    }
    return ranges;
  }

  /** Names and conflicts have few rows. The empty texts keep the other filters' indexes unused. */
  private Where few() {
    Where match = inSlice();
    filter.names().forEach(name -> match.and(has(name.by()), name.text()));
    return match
        .andIf(filter.onlyConflicts(), "open_conflict IS NOT NULL")
        .and("kind || '' = ?", filter.kinds().size() == 1 ? onlyKind().word() : null)
        .andIf(!filter.states().isEmpty(), "state || '' IN " + Where.listOf(filter.states()))
        .and("channel || '' = ?", filter.channel())
        .and("identity || '' = ?", filter.identity());
  }

  /** Each index has a condition of its own, which leaves SQLite no worse one to choose. */
  private Where ofState(AttemptKind kind, PaymentState state) {
    Where match = inSlice().andIf(true, isKind(kind) + " AND state = '" + state + "'");
    if (filter.channel() != null && filter.identity() != null) {
      // As two columns, PostgreSQL expects a rare pair soon, and walks a whole channel for it.
      String pair = filter.channel() + " " + filter.identity();
      return match
          .and("channel || ' ' || identity = ? AND identity > ''", pair)
          .and("channel || '' = ?", filter.channel());
    }
    return match
        .and("identity = ? AND identity <> ''", filter.identity())
        .and("channel = ? AND channel <> ''", filter.channel());
  }

  private static String has(PaymentFilter.By by) {
    return switch (by) {
      case ATTEMPT -> "attempt = ?";
      case KEY -> "(payment_key = ? OR refund_key = ?)";
      case ORDER -> "(order_no = ? OR refunded_order = ?)";
      case ANYTHING -> HAS_ANY_NAME;
    };
  }

  /**
   * With exactly one bound at each end. With none, SQLite would sort the whole table; of two, it
   * might seek to the looser.
   */
  private Where inSlice() {
    long firstMs = filter.from() == null ? Long.MIN_VALUE : filter.from().toEpochMilli();
    long lastMs = filter.before() == null ? Long.MAX_VALUE : filter.before().toEpochMilli() - 1;
    Where match = new Where().andIf(true, IS_LISTED);
    Slice.Place after = slice.after();
    if (after != null) {
      long ms = after.createdMs();
      if (slice.isNewestFirst()) {
        lastMs = Math.min(ms, lastMs);
      } else {
        firstMs = Math.max(ms, firstMs);
      }
      String beyond = slice.isNewestFirst() ? "<" : ">";
      match.and(IS_BEYOND.formatted(beyond), after.attempt());
    }
    return match.and(time() + " >= ?", firstMs).and(time() + " <= ?", lastMs);
  }

  /** The sum keeps a search by name from walking the index of times. */
  private String time() {
    return filter.names().isEmpty() ? "created_ms" : "created_ms + 0";
  }

  static String orderBy(String time, Slice slice) {
    return " ORDER BY %s %2$s, attempt %2$s"
        .formatted(time, slice.isNewestFirst() ? "DESC" : "ASC");
  }

  private String limit() {
    return " LIMIT " + slice.limit();
  }

  private AttemptKind onlyKind() {
    return filter.kinds().iterator().next();
  }

  private static String isKind(AttemptKind kind) {
    return "kind = '" + kind.word() + "'";
  }

  private static <E extends Enum<E>> Collection<E> orAll(Set<E> chosen, E[] all) {
    return Stream.of(all).filter(one -> chosen.isEmpty() || chosen.contains(one)).toList();
  }
}
