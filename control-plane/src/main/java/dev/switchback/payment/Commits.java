package dev.switchback.payment;

import static java.util.Objects.requireNonNull;

import dev.switchback.Pause;
import dev.switchback.Unavailable;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/**
 * Waits for the drain. On the leader, waiters hurry it and share its next commit; on another daemon
 * they look again, ever more seldom.
 */
public final class Commits {
  /** Providers give a callback five seconds. */
  private static final Duration PATIENCE = Duration.ofSeconds(4);

  private static final Duration PATIENCE_OF_PEOPLE = Duration.ofSeconds(1);
  private static final Duration LOOK_AGAIN = Duration.ofMillis(50);

  private static final int REMEMBERED = 4096;

  /** A revision's number alone could be that of another change, made after a failover. */
  private record Revision(String attempt, int rev, PaymentState state, long updatedMs) {
    Revision(Payment payment) {
      this(payment.attempt(), payment.rev(), payment.state(), payment.updatedMs());
    }
  }

  /** What this daemon committed last. */
  private final Set<Revision> recent = Latest.setOf(REMEMBERED);

  private final LivePayments live;
  private final Journal journal;
  private final Set<Partition> awaited = ConcurrentHashMap.newKeySet();
  private final Pause drainPause = new Pause();
  private final AtomicReference<CompletableFuture<Boolean>> nextCommit =
      new AtomicReference<>(new CompletableFuture<>());

  /** In a cluster it takes a hundred calls, and every close of an order may need it. */
  private final SharedRun catchingUp = new SharedRun(this::catchUpWithThoseThatAnswer);

  public Commits(LivePayments live, Journal journal) {
    this.live = live;
    this.journal = journal;
  }

  /** The drain's pause between batches. It ends as soon as somebody waits for a commit. */
  public void awaitWaiter(Duration longest) {
    try {
      drainPause.await(longest);
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
  }

  /** Whether somebody has waited for this partition since the drain last asked. */
  public boolean takeWaiter(Partition partition) {
    return awaited.remove(partition);
  }

  public void announce(List<Change> committed) {
    committed.forEach(change -> recent.add(new Revision(change.payment())));
    nextCommit.getAndSet(new CompletableFuture<>()).complete(true);
  }

  /** A revision that was only just made is awaited from the drain before the journal is asked. */
  public void awaitRevision(Payment payment, boolean justMade) {
    long askFrom = System.nanoTime() + (justMade ? LOOK_AGAIN.toNanos() : 0);
    Revision revision = new Revision(payment);
    await(
        PATIENCE,
        List.of(live.partitionOf(payment.home())),
        () ->
            recent.contains(revision)
                || (System.nanoTime() - askFrom >= 0 && journal.holds(payment)));
  }

  /**
   * Until the journal has every change made before this call, but for those of a shard that is
   * down.
   */
  public void catchUp() {
    catchingUp.run();
  }

  private void catchUpWithThoseThatAnswer() {
    Round round = new Round();
    Map<Partition, Instance> answering = round.instances(live.partitions());
    round.throwIfAllFailed(live.partitions());
    catchUp(PATIENCE, answering);
  }

  /** As {@link #catchUp}, but a person would sooner have an answer that may be behind. */
  void catchUpBriefly() {
    catchUp(PATIENCE_OF_PEOPLE, instances(live.partitions()));
  }

  void requireNothingLost() {
    instances(live.partitions()).forEach(this::requireNothingLost);
  }

  private void requireNothingLost(Partition partition, Instance redis) {
    if (journal.hasLostChanges(partition, redis)) {
      throw new Unavailable("the journal is taking back from Redis what it has lost; try again");
    }
  }

  private static Map<Partition, Instance> instances(List<Partition> partitions) {
    return partitions.stream().collect(Collectors.toMap(each -> each, Partition::instance));
  }

  private void catchUp(Duration patience, Map<Partition, Instance> instances) {
    Map<Partition, String> waiting = new HashMap<>();
    instances.forEach(
        (partition, redis) -> {
          requireNothingLost(partition, redis);
          if (redis.backlog() > 0) {
            partition.newestEntry().ifPresent(entry -> waiting.put(partition, entry));
          }
        });
    await(
        patience,
        waiting.keySet(),
        () -> {
          waiting.entrySet().removeIf(each -> !each.getKey().holdsEntriesThrough(each.getValue()));
          return waiting.isEmpty();
        });
  }

  /**
   * For news that is matched in the journal. The stream of a Redis that was lost meanwhile, or is
   * not yet checked, may lack a retry, whose success would then go to the attempt before it.
   */
  public void catchUpWithAllClaims(List<Partition> partitions) {
    Map<Partition, Instance> instances = instances(partitions);
    catchUp(PATIENCE, instances);
    instances.forEach(
        (partition, before) -> {
          boolean hadAll = before.isVerified() || before.isLedInFormat1();
          if (!hadAll || !before.check().name().equals(partition.instance().check().name())) {
            throw new Unavailable("Redis is being checked against the journal; try again");
          }
        });
  }

  void await(BooleanSupplier committed) {
    await(PATIENCE, live.partitions(), committed);
  }

  private void await(
      Duration patience, Collection<Partition> partitions, BooleanSupplier committed) {
    long start = System.nanoTime();
    // Taken before each look, so that a commit between the look and the wait is not missed.
    CompletableFuture<Boolean> commit = nextCommit.get();
    while (!committed.getAsBoolean()) {
      long waited = System.nanoTime() - start;
      if (waited >= patience.toNanos()) {
        throw new Unavailable("the journal is behind; nothing is lost, so try again");
      }
      awaited.addAll(partitions);
      drainPause.cutShort();
      // A look costs a query, and a crowd that looked often would starve the drain that it awaits.
      long pause = Math.max(LOOK_AGAIN.toNanos(), waited / 2);
      pauseFor(requireNonNull(commit), Math.min(pause, patience.toNanos() - waited));
      commit = nextCommit.get();
    }
  }

  private static void pauseFor(CompletableFuture<Boolean> commit, long nanos) {
    try {
      commit.get(nanos, TimeUnit.NANOSECONDS);
    } catch (TimeoutException | ExecutionException notYet) {
      // The leader may be another daemon, whose commits are not announced here.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Unavailable("the daemon is stopping");
    }
  }
}
