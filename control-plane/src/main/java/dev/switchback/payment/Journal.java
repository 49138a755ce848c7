package dev.switchback.payment;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The lasting record of payments, for reading. It trails Redis by the journal's lag. */
public interface Journal {
  int MOST_FOUND = 100;

  /** Twice as many as may hold an order's money at once; see {@code MOST} in new_refunds.lua. */
  int MOST_REFUNDS_FOUND = 2000;

  /** The first attempts that match, in the order of {@link Attempt#FOREMOST_FIRST}. */
  List<Payment> find(Target target);

  /** Whether any of these matches an attempt, in one question. */
  boolean hasAny(List<Target> targets);

  /** The attempt that speaks for a key or an order. */
  default Optional<Payment> holder(Target target) {
    return find(target).stream().findFirst();
  }

  /** Whether an attempt that was claimed by then still awaits its answer. */
  boolean hasInFlight(String channel, long claimedByMs);

  /** Whether its provider has said that the PENDING refund needs a person. */
  boolean isStuck(Payment refund);

  /** Whether the attempt's timeline has the very change that made this revision. */
  boolean holds(Payment revision);

  Map<AttemptKind, Backlog> backlogs();

  /** How many batches it has committed. This falls only when the database has lost some. */
  long batches(int partition);

  /** Whether it has lost changes that Redis, as read before this call, has yet to send again. */
  default boolean hasLostChanges(Partition partition, Instance redis) {
    return redis.resendFrom() != null || batches(partition.number()) < redis.batches();
  }
}
