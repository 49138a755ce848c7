package dev.switchback.drill;

import dev.switchback.cli.DrillCommand.Plan;
import dev.switchback.drill.ScheduledFault.Kind;
import dev.switchback.drill.ScheduledFault.Track;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Deals each track's faults from a shuffled deck, so that every kind comes before any repeats. */
final class FaultSchedule {
  private static final long CALM_START_MS = 6000;

  /** By then, the release has let its first payments leave Redis. */
  private static final long UPGRADE_AT_MS = 25_000;

  /** Between the end of a fault and the start of its track's next. */
  static final int SHORTEST_CALM_MS = 7000;

  private static final List<String> CHANNELS = List.of("wechat", "alipay", "bank");
  private static final List<String> CASHIERS_CHANNELS =
      List.of("wechat", "alipay", "bank", "aggregator");
  private static final List<String> WITH_CALLBACKS = List.of("wechat", "alipay");
  private static final List<String> WORKERS = List.of("0", "1", "2", "3");

  /** So that even a short drill of a cluster holds them. A reshard may take up all the rest. */
  private static final List<Kind> DEALT_FIRST =
      List.of(Kind.KILL_SHARD_PRIMARY, Kind.EMPTY_SHARD, Kind.RESHARD);

  private FaultSchedule() {}

  static List<ScheduledFault> of(Plan plan) {
    List<ScheduledFault> faults = new ArrayList<>();
    SplittableRandom seeds = new SplittableRandom(plan.seed());
    for (Track track : Track.values()) {
      faults.addAll(ofTrack(track, new Random(seeds.nextLong()), plan));
    }
    faults.sort(Comparator.comparingLong(ScheduledFault::startMs));
    return faults;
  }

  private static List<ScheduledFault> ofTrack(Track track, Random random, Plan plan) {
    List<String> targets =
        switch (track) {
          case CHANNELS -> plan.cashier() ? CASHIERS_CHANNELS : CHANNELS;
          case CALLBACKS -> WITH_CALLBACKS;
          case SERVICE, SYSTEM -> WORKERS;
        };
    List<ScheduledFault> faults = new ArrayList<>();
    Deque<Kind> deck = new ArrayDeque<>();
    long atMs = CALM_START_MS + random.nextInt(4000);
    if (track == Track.SYSTEM && plan.release() != null) {
      faults.add(new ScheduledFault(Kind.ROLLING_UPGRADE, "0", UPGRADE_AT_MS, 200));
      atMs += 2 * UPGRADE_AT_MS;
    }
    while (true) {
      if (deck.isEmpty() && !deck.addAll(shuffled(track, random, plan))) {
        return faults;
      }
      Kind kind = deck.remove();
      ScheduledFault fault =
          new ScheduledFault(
              kind, targets.get(random.nextInt(targets.size())), atMs, lengthMs(kind, random));
      if (fault.endMs() > plan.length().toMillis()) {
        return faults;
      }
      faults.add(fault);
      atMs = fault.endMs() + SHORTEST_CALM_MS + random.nextInt(4000);
    }
  }

  private static List<Kind> shuffled(Track track, Random random, Plan plan) {
    List<Kind> kinds =
        new ArrayList<>(
            Stream.of(Kind.values())
                .filter(kind -> kind.track == track && kind.isInTheDeck(plan))
                .toList());
    Collections.shuffle(kinds, random);
    if (kinds.removeAll(DEALT_FIRST)) {
      kinds.addAll(0, DEALT_FIRST);
    }
    return kinds;
  }

  /** A freeze may or may not outlast the leader's lease and the patience of Redis's peers. */
  private static long lengthMs(Kind kind, Random random) {
    return switch (kind) {
      case KILL_WORKER,
          KILL_LEADER,
          RESTART_REDIS,
          EMPTY_REDIS,
          LOSE_REDIS_DISK,
          REPLACE_LIVE_REDIS,
          RELOAD,
          HAND_OVER_SHARD,
          EMPTY_SHARD ->
          200;
      case FAIL_OVER_REDIS, KILL_SHARD_PRIMARY -> 4000;
      case FREEZE_WORKER, FREEZE_LEADER, FREEZE_REDIS, FREEZE_SHARD_PRIMARY ->
          1000 + random.nextInt(4000);
      default -> 2000 + random.nextInt(2000);
    };
  }
}
