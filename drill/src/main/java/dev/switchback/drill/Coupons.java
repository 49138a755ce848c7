package dev.switchback.drill;

import dev.switchback.Refusal;
import dev.switchback.drill.AsyncHttp.Reply;
import dev.switchback.drill.AsyncHttp.Request;
import dev.switchback.sql.Database;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The customers' side of the ledger: a hold of one coupon, which their payment posts or voids. */
final class Coupons {
  static final String SOURCE = "coupons";
  static final String SALES = "sales";

  private record Hold(String order, long askedMs, long madeMs) {}

  private final Installation system;
  private final AsyncHttp http;
  private final Trace trace;
  private final Map<String, Hold> byKey = new ConcurrentHashMap<>();

  Coupons(Installation system, AsyncHttp http, Trace trace) {
    this.system = system;
    this.http = http;
    this.trace = trace;
  }

  void openAccounts() {
    for (String id : List.of(SOURCE, SALES)) {
      CompletableFuture<Reply> opened = new CompletableFuture<>();
      Object account = Map.of("id", id, "currency", "CNY", "allow_negative", true);
      call(system.nodes().get(0), "/v1/accounts", id, account, opened::complete);
      if (opened.join().status() / 100 != 2) {
        throw new Refusal("the ledger did not open an account: " + opened.join());
      }
    }
  }

  void hold(String order, String key, SplittableRandom random, Runnable held, Runnable failed) {
    long askedMs = trace.nowMs();
    Object legs = List.of(Map.of("from", SOURCE, "to", SALES, "amount", 1));
    call(
        system.anyNode(random),
        "/v1/holds",
        order,
        Map.of("payment_key", key, "legs", legs),
        reply -> {
          if (reply.status() == 201) {
            byKey.put(key, new Hold(order, askedMs, trace.nowMs()));
            held.run();
          } else {
            failed.run();
          }
        });
  }

  private void call(Node node, String path, String key, Object body, Consumer<Reply> then) {
    Request request = system.authorised(Request.json(path, body)).with("Idempotency-Key", key);
    http.send(node.adminUrl(), request, Customer.TIMEOUT, then);
  }

  /**
   * The orders with a hold. Only a restore may have lost one, and only one made since its backup.
   */
  Set<String> orders(Database database, List<ScheduledFault> faults) {
    Set<String> kept =
        database.read(
            handle ->
                handle.select("SELECT payment_key FROM ledger_holds").mapTo(String.class).set());
    return byKey.entrySet().stream()
        .filter(
            hold ->
                kept.contains(hold.getKey())
                    || faults.stream().noneMatch(fault -> undid(fault, hold.getValue())))
        .map(hold -> hold.getValue().order)
        .collect(Collectors.toSet());
  }

  private static boolean undid(ScheduledFault fault, Hold hold) {
    return fault.kind() == ScheduledFault.Kind.RESTORE_DATABASE
        && hold.madeMs >= fault.startMs()
        && hold.askedMs <= fault.endMs();
  }
}
