package dev.switchback.system.harness;

import dev.switchback.sql.Database;
import java.time.Instant;
import java.util.UUID;

/**
 * Fills a journal with attempts whose shares approval had shifted. Only a report can read them.
 *
 * @param route its id
 */
public record ShiftedPayments(Stack stack, String route, Instant created) {
  private static final String INSERT =
      """
      WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
      INSERT INTO payments (attempt, route, created_ms, share_ratio, state, channel, rev, identity,
        entry_ms, record, timeline)
      SELECT ? || '-' || n, ?, ?, ?, ?, 'bank', 1, '', 0, '{}', '' FROM numbers
      """;

  public static String routeId(Stack stack, String name) {
    return stack.config().topology().choosingRoutes().stream()
        .filter(route -> route.name().equals(name))
        .findFirst()
        .orElseThrow()
        .id();
  }

  public ShiftedPayments add(int count, String state, long shareRatio) {
    String batch = UUID.randomUUID().toString();
    try (Database database = new Database(stack.config().database())) {
      database.write(
          sql ->
              sql.execute(INSERT, count, batch, route, created.toEpochMilli(), shareRatio, state));
    }
    return this;
  }

  /** 10,000 attempts, with 50/50 shifted to 98/2 between channels that approve 90% and 80%. */
  public void addAGainOf480() {
    add(8820, "SUCCEEDED", 510).add(980, "FAILED", 510);
    add(160, "SUCCEEDED", 25_000).add(40, "FAILED", 25_000);
  }
}
