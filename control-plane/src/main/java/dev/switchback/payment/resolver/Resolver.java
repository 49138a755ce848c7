package dev.switchback.payment.resolver;

import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import dev.switchback.payment.PaymentsConfig;
import dev.switchback.payment.ResolverConfig;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks about the payments that are due, and closes PENDING ones that have expired. A payment is
 * rescheduled before it is asked about, so a daemon that dies costs it one turn, and two leaders
 * never take the same turn.
 */
final class Resolver {
  private static final Logger LOG = LoggerFactory.getLogger(Resolver.class);
  private static final int LEAST_PLACES = 16;

  /** Each channel has its own, so that one which hangs holds up no other. */
  private record Lane(Pacer pacer, Set<String> inFlight) {}

  private final QueryQueue queue;
  private final Consumer<Payment> letGo;
  private final Executor workers;
  private final BooleanSupplier leads;
  private final Clock clock;
  private final Map<String, Lane> lanes = new ConcurrentHashMap<>();
  private final Map<String, String> notes = new ConcurrentHashMap<>();

  Resolver(
      QueryQueue queue,
      Consumer<Payment> letGo,
      Executor workers,
      BooleanSupplier leads,
      Clock clock) {
    this.leads = leads;
    this.queue = queue;
    this.letGo = letGo;
    this.workers = workers;
    this.clock = clock;
  }

  /** Starts the inquiries that are due and have a place, and returns without waiting for them. */
  void dispatch(PaymentsConfig payments, Inquiry inquiry, Predicate<String> hasSource) {
    ResolverConfig config = payments.resolver();
    QuerySchedule schedule = new QuerySchedule(config);
    Instant now = clock.instant();
    int places = Math.max(LEAST_PLACES, config.queryRate() / 4);
    Map<QueryQueue.Item, Instant> nextTimes = new LinkedHashMap<>();
    for (String channel : queue.channels().stream().filter(hasSource).toList()) {
      Set<String> inFlight = Set.copyOf(lane(channel).inFlight());
      queue.due(channel, now, places).stream()
          .filter(item -> !inFlight.contains(item.payment().attempt()))
          .limit(Math.max(0, places - inFlight.size()))
          .forEach(
              item -> nextTimes.put(item, schedule.next(item.payment(), item.queries() + 1, now)));
    }
    Map<String, String> learned = new HashMap<>(notes);
    if (nextTimes.isEmpty() && learned.isEmpty()) {
      return;
    }
    for (QueryQueue.Item item : queue.take(nextTimes, learned)) {
      Payment payment = item.payment();
      lane(payment.channel()).inFlight().add(payment.attempt());
      workers.execute(() -> inquire(payment, inquiry, schedule, payments.retention()));
    }
    learned.forEach(notes::remove);
  }

  private void inquire(
      Payment payment, Inquiry inquiry, QuerySchedule schedule, Duration retention) {
    Lane lane = lane(payment.channel());
    Runnable pace = () -> awaitTurn(lane, schedule.config().queryRate());
    try {
      Inquiry.Result result = inquiry.query(payment, pace);
      if (result.payment().state().kind() == PaymentState.Kind.PAYABLE
          && schedule.hasExpired(payment, clock.instant())
          && inquiry.canClose(payment)) {
        result = inquiry.close(result.payment(), pace);
      }
      if (!result.isKnown() && isStale(payment, retention)) {
        letGo.accept(payment);
      }
      notes.put(payment.attempt(), result.note());
    } catch (CancellationException deposed) {
      LOG.debug("attempt {} is left to the next leader", payment.attempt());
    } catch (RuntimeException e) {
      LOG.debug("asking about attempt {} failed", payment.attempt(), e);
      notes.put(payment.attempt(), "the answer could not be recorded: " + e.getMessage());
    } finally {
      lane.inFlight().remove(payment.attempt());
    }
  }

  /** What nobody knows of must not fill Redis. A conflict stays, since it has paged somebody. */
  private boolean isStale(Payment payment, Duration retention) {
    return !payment.conflictOpen() && clock.millis() - payment.updatedMs() > retention.toMillis();
  }

  /** Calls that were waiting when the lease ended would come on top of the next leader's. */
  private void awaitTurn(Lane lane, int perSecond) {
    lane.pacer().awaitTurn(perSecond);
    if (!leads.getAsBoolean()) {
      throw new CancellationException();
    }
  }

  private Lane lane(String channel) {
    return lanes.computeIfAbsent(
        channel, unused -> new Lane(new Pacer(), ConcurrentHashMap.newKeySet()));
  }
}
