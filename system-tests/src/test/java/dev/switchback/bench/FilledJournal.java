package dev.switchback.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.switchback.json.Json;
import dev.switchback.outbox.SqlOutbox;
import dev.switchback.payment.Change;
import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import dev.switchback.payment.Step;
import dev.switchback.payment.sync.SqlJournalLog;
import dev.switchback.sql.Database;
import dev.switchback.system.harness.Stack;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * Payments numbered from 0, spread evenly over days in UTC, and written as the drain writes them.
 * The mix is awkward for a query planner: bank has only the oldest fifth, unionpay has 1 in 10,000,
 * and wechat never fails. One in 20 is refunded in part, and one in 4 has the identity "north".
 */
record FilledJournal(int payments, LocalDate firstDay, int days) {
  private static final int BATCH = 5000;

  /** A running daemon does not give Redis what is added. */
  void fill(Stack stack) {
    try (Database database = new Database(stack.config().database())) {
      SqlJournalLog log = new SqlJournalLog(database, new SqlOutbox(database, List::of));
      for (int first = 0; first < payments; first += BATCH) {
        List<Change> changes = new ArrayList<>();
        for (int n = first; n < Math.min(payments, first + BATCH); n++) {
          add(n, changes);
        }
        log.append(changes, log.checks(), Instant.now().plus(Duration.ofDays(1)));
      }
    }
  }

  static String attempt(int n) {
    return scattered("attempt" + n).replace("-", "");
  }

  static String key(int n) {
    return scattered("key" + n);
  }

  static String order(int n) {
    return String.valueOf(20_260_000_000_000L + n);
  }

  static String channelReference(int n) {
    return "P" + order(n);
  }

  /** Only a payment that succeeded has it. */
  static String reference(int n) {
    return "42000" + (100_000_000_000L + n * 7_919_003L % 99_999_999_977L);
  }

  static boolean isRefunded(int n) {
    return n % 20 == 2;
  }

  static String refundNumber(int n) {
    return "R" + order(n);
  }

  String channel(int n) {
    if (n % 10_000 == 4) {
      return "unionpay";
    }
    return n % 2 == 0 ? "wechat" : n < payments / 5 ? "bank" : "alipay";
  }

  static PaymentState state(int n) {
    if (n % 20_000 == 7) {
      return PaymentState.UNKNOWN;
    }
    return switch (n % 10) {
      case 1, 3 -> PaymentState.FAILED;
      case 8 -> PaymentState.CANCELLED;
      default -> PaymentState.SUCCEEDED;
    };
  }

  private void add(int n, List<Change> changes) {
    long createdMs =
        firstDay.atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli()
            + n * Duration.ofDays(days).toMillis() / payments;
    ObjectNode record = Json.MAPPER.createObjectNode();
    record.put("attempt", attempt(n)).put("key", key(n)).put("order", order(n));
    record.put("channel", channel(n)).put("channel_reference", channelReference(n));
    record.put("amount", "12500").put("currency", "CNY").put("route", "5f3a9c1e");
    record.put("fingerprint", attempt(-n)).put("created_ms", createdMs);
    if (n % 4 == 1) {
      record.put("identity", n % 40_000 == 1 ? "south" : "north");
    }
    changes.add(next(record, PaymentState.IN_FLIGHT, null));
    changes.add(next(record, state(n), state(n).isPaid() ? reference(n) : null));
    if (isRefunded(n)) {
      record.remove(List.of("rev", "state", "channel_reference"));
      record.put("kind", "refund").put("payment", attempt(n)).put("paid_as", channelReference(n));
      record.put("attempt", "r" + attempt(n)).put("key", "r" + key(n));
      record.put("refund", refundNumber(n)).put("amount", "2500").put("created_ms", createdMs + 1);
      changes.add(next(record, PaymentState.IN_FLIGHT, null));
      changes.add(next(record, PaymentState.SUCCEEDED, null));
    }
  }

  private static Change next(ObjectNode record, PaymentState state, String reference) {
    boolean isClaim = state == PaymentState.IN_FLIGHT;
    long atMs = record.path("created_ms").asLong() + (isClaim ? 0 : 80);
    record.put("rev", isClaim ? 1 : 2).put("state", state.name()).put("updated_ms", atMs);
    Step step =
        new Step(
            Instant.ofEpochMilli(atMs),
            isClaim ? "claim" : "transition",
            isClaim ? "gateway" : "answer",
            isClaim ? null : PaymentState.IN_FLIGHT,
            state,
            record.path("channel").asText(),
            null,
            null,
            reference);
    return new Change(atMs + "-0", Payment.parse(record.toString()), step);
  }

  private static String scattered(String seed) {
    return UUID.nameUUIDFromBytes(seed.getBytes(UTF_8)).toString();
  }
}
