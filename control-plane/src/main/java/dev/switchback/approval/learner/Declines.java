package dev.switchback.approval.learner;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Finds the channels of one route that have approved almost nothing for a while, when a peer
 * approves. For one thread.
 */
public final class Declines {
  public static final Duration MEMORY = Duration.ofHours(1);

  private static final long SLOT_MS = 5000;
  private static final long RECOVERY_MS = 10_000;
  static final int ENOUGH_ATTEMPTS = 20;
  static final double ALMOST_NOTHING = 0.1;
  private static final double SOMETHING = 0.2;
  static final double PEER_APPROVES = 0.3;
  private static final double PEER_DEVIATIONS = 4.5;

  /** A way to approve nothing: how long it must last, and which attempts speak for each side. */
  private record Spell(
      long millis, ToLongFunction<Results> forChannel, ToLongFunction<Results> forPeer) {}

  private static final Spell DECLINED =
      new Spell(60_000, some -> some.total() - some.declined(), Declines::notKnownUnpaid);

  /**
   * Callbacks that are merely late look the same for a while. And a peer that tells of no success
   * tells of no customer who walked away either.
   */
  private static final Spell UNPAID =
      new Spell(360_000, Declines::notKnownUnpaid, Results::approved);

  private record Slot(long fromMs, long toMs, Results results) {}

  /** A channel is judged by first attempts. A standby may have only retries to show as a peer. */
  private final Map<String, Deque<Slot>> first = new HashMap<>();

  private final Map<String, Deque<Slot>> all = new HashMap<>();

  /** With the time of their last attempt. */
  private final Map<String, Long> declining = new TreeMap<>();

  /** Those that an earlier leader found go on declining until they are seen to approve. */
  public Declines(Collection<String> found, long nowMs) {
    found.forEach(channel -> declining.put(channel, nowMs));
  }

  public void add(Sample sample) {
    add(all, sample);
    if (!sample.followsDecline()) {
      add(first, sample);
      declining.computeIfPresent(
          sample.channel(), (any, lastMs) -> Math.max(lastMs, sample.atMs()));
    }
  }

  private static void add(Map<String, Deque<Slot>> byChannel, Sample sample) {
    Deque<Slot> slots = byChannel.computeIfAbsent(sample.channel(), any -> new ArrayDeque<>());
    long atMs = sample.atMs();
    boolean fits = !slots.isEmpty() && atMs - slots.getLast().fromMs() < SLOT_MS;
    Slot slot = fits ? slots.removeLast() : new Slot(atMs, atMs, Results.NONE);
    slots.add(new Slot(slot.fromMs(), atMs, slot.results().plus(sample.results())));
  }

  public List<String> channels(long nowMs) {
    long oldestMs = nowMs - MEMORY.toMillis();
    for (Deque<Slot> slots :
        Stream.concat(first.values().stream(), all.values().stream()).toList()) {
      while (!slots.isEmpty() && slots.getFirst().toMs() < oldestMs) {
        slots.removeFirst();
      }
    }
    first.forEach(
        (channel, slots) -> {
          if (rate(sum(newest(slots, RECOVERY_MS).stream()), Declines::notKnownUnpaid).least()
              > SOMETHING) {
            declining.remove(channel);
          } else if (isDry(channel, slots, DECLINED) || isDry(channel, slots, UNPAID)) {
            declining.putIfAbsent(channel, slots.getLast().toMs());
          }
        });
    declining.values().removeIf(lastMs -> lastMs < oldestMs);
    return List.copyOf(declining.keySet());
  }

  /** Newest first, as far back as it takes to cover that time and to have enough attempts. */
  private static List<Slot> newest(Deque<Slot> slots, long spanMs) {
    List<Slot> newest = new ArrayList<>();
    long attempts = 0;
    Iterator<Slot> back = slots.descendingIterator();
    while (back.hasNext() && (attempts < ENOUGH_ATTEMPTS || spanMs(newest) < spanMs)) {
      Slot slot = back.next();
      newest.add(slot);
      attempts += slot.results().total();
    }
    return newest;
  }

  private static long spanMs(List<Slot> newestFirst) {
    return newestFirst.isEmpty()
        ? 0
        : newestFirst.get(0).toMs() - newestFirst.get(newestFirst.size() - 1).fromMs();
  }

  private boolean isDry(String channel, Deque<Slot> slots, Spell spell) {
    List<Slot> recent = newest(slots, spell.millis());
    long spanMs = spanMs(recent);
    Evidence rate = rate(sum(recent.stream()), spell.forChannel());
    if (spanMs < spell.millis()
        || rate.attempts() < ENOUGH_ATTEMPTS / 2.0
        || rate.least() > ALMOST_NOTHING) {
      return false;
    }
    // A burst can outnumber the approvals of a whole minute, but not fill each third of it.
    long fromMs = recent.get(0).toMs() - spanMs;
    Map<Long, Results> thirds = new HashMap<>();
    recent.forEach(
        slot ->
            thirds.merge(
                3 * (slot.fromMs() - fromMs) / (spanMs + 1), slot.results(), Results::plus));
    return thirds.values().stream()
            .allMatch(third -> rate(third, spell.forChannel()).least() <= SOMETHING)
        && all.entrySet().stream()
            .filter(peer -> !peer.getKey().equals(channel))
            .map(peer -> sum(peer.getValue().stream().filter(slot -> slot.toMs() >= fromMs)))
            .map(results -> rate(results, spell.forPeer()))
            .anyMatch(
                peer -> peer.least() >= PEER_APPROVES && peer.leadOver(rate) >= PEER_DEVIATIONS);
  }

  private static long notKnownUnpaid(Results results) {
    return results.approved() + results.untold();
  }

  private static Results sum(Stream<Slot> slots) {
    return slots.map(Slot::results).reduce(Results.NONE, Results::plus);
  }

  private static Evidence rate(Results results, ToLongFunction<Results> counted) {
    double rate = (double) counted.applyAsLong(results) / Math.max(1, results.total());
    return new Evidence(results.total(), rate, rate, 0);
  }
}
