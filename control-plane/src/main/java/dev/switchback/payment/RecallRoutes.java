package dev.switchback.payment;

import static io.javalin.http.HandlerType.GET;

import dev.switchback.Unavailable;
import dev.switchback.http.ApiProblem;
import dev.switchback.http.Inputs;
import dev.switchback.http.JsonBodies;
import dev.switchback.http.Routes;
import dev.switchback.json.Json;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Tells gateways of payments that have left Redis. Only what the journal has can leave, so there is
 * nothing to wait for.
 */
public final class RecallRoutes {
  /** During a refill every claim asks. The refill, which ends that, must still get a connection. */
  private static final int MOST_AT_ONCE = 4;

  /** A gateway waits for two seconds, so a later answer would be work for nobody. */
  private static final long LONGEST_WAIT_MS = 1500;

  private final Journal journal;
  private final Supplier<Duration> retention;
  private final Semaphore places = new Semaphore(MOST_AT_ONCE, true);

  public RecallRoutes(Journal journal, Supplier<Duration> retention) {
    this.journal = journal;
    this.retention = retention;
  }

  public void addTo(Routes routes) {
    routes.internal(GET, "/internal/payments", this::lookUp);
    routes.internal(GET, "/internal/payments/recall", this::recall);
  }

  private void lookUp(Context request) {
    String record =
        journal
            .holder(named(request))
            .orElseThrow(() -> new ApiProblem(404, "no such payment"))
            .json();
    JsonBodies.answer(request, 200, Map.of("record", Json.tree(record)));
  }

  /** All that bears on a claim, for the claim script to judge. */
  private void recall(Context request) throws InterruptedException {
    Target claim = named(request);
    String identity = claim.identity();
    boolean isRefund = claim.kind() == AttemptKind.REFUND;
    List<Target> names = new ArrayList<>();
    if (claim.key() != null) {
      names.add(new Target(null, identity, claim.key(), null, null, null, claim.kind(), null));
    }
    if (claim.refund() != null) {
      names.add(Target.refunds(identity, null, claim.refund(), null));
    }
    if (claim.order() != null) {
      names.add(new Target(null, identity, null, claim.order(), null));
      // A success that was never sent has no identity, and locks the order for all of them.
      names.add(new Target(null, "", null, claim.order(), null));
    }
    if (claim.order() != null && isRefund) {
      names.add(Target.refunds(identity, null, null, claim.order()));
    }
    List<String> records = records(names.stream().distinct().toList());
    JsonBodies.answer(
        request, 200, Map.of("records", records, "retention_ms", retention.get().toMillis()));
  }

  private List<String> records(List<Target> names) throws InterruptedException {
    if (!places.tryAcquire(LONGEST_WAIT_MS, TimeUnit.MILLISECONDS)) {
      throw new Unavailable("too many claims are asking the journal; try again");
    }
    try {
      // During a refill most are new.
      return journal.hasAny(names)
          ? names.stream()
              .flatMap(name -> journal.find(name).stream())
              .map(Payment::json)
              .distinct()
              .toList()
          : List.of();
    } finally {
      places.release();
    }
  }

  private static Target named(Context request) {
    String key = Inputs.parameter(request, "key");
    String order = Inputs.parameter(request, "order");
    if (key == null && order == null) {
      throw new ApiProblem(400, "key or order is required");
    }
    String identity = Objects.requireNonNullElse(Inputs.parameter(request, "identity"), "");
    return AttemptKind.REFUND.word().equals(Inputs.parameter(request, "kind"))
        ? Target.refunds(identity, key, Inputs.parameter(request, "refund"), order)
        : new Target(null, identity, key, order, null);
  }
}
