package dev.switchback.drill;

import dev.switchback.drill.ScheduledFault.Kind;
import dev.switchback.drill.ScheduledFault.Track;
import java.time.Duration;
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
  private static final List<String> CHANNELS = List.of("wechat", "alipay", "bank");
  private static final List<String> WITH_CALLBACKS = List.of("wechat", "alipay");
  private static final List<String> WORKERS = List.of("0", "1", "2", "3");

  private FaultSchedule() {}

  static List<ScheduledFault> of(long seed, Duration length) {
    List<ScheduledFault> faults = new ArrayList<>();
    SplittableRandom seeds = new SplittableRandom(seed);
    for (Track track : Track.values()) {
      faults.addAll(ofTrack(track, new Random(seeds.nextLong()), length.toMillis()));
    }
    faults.sort(Comparator.comparingLong(ScheduledFault::startMs));
    return faults;
  }

  private static List<ScheduledFault> ofTrack(Track track, Random random, long endMs) {
    List<String> targets =
        switch (track) {
          case CHANNELS -> CHANNELS;
          case CALLBACKS -> WITH_CALLBACKS;
          case SYSTEM -> WORKERS;
        };
    List<ScheduledFault> faults = new ArrayList<>();
    Deque<Kind> deck = new ArrayDeque<>();
    long atMs = CALM_START_MS + random.nextInt(4000);
    while (true) {
      if (deck.isEmpty()) {
        deck.addAll(shuffled(track, random));
      }
      Kind kind = deck.remove();
      ScheduledFault fault =
          new ScheduledFault(
              kind, targets.get(random.nextInt(targets.size())), atMs, lengthMs(kind, random));
      if (fault.endMs() > endMs) {
        return faults;
      }
      faults.add(fault);
      atMs = fault.endMs() + 7000 + random.nextInt(4000);
    }
  }

  private static List<Kind> shuffled(Track track, Random random) {
    List<Kind> kinds =
        new ArrayList<>(Stream.of(Kind.values()).filter(kind -> kind.track == track).toList());
    Collections.shuffle(kinds, random);
    return kinds;
  }

  /** A freeze may or may not outlast the leader's lease and the Sentinels' patience. */
  private static long lengthMs(Kind kind, Random random) {
    return switch (kind) {
      case KILL_WORKER, KILL_LEADER, RESTART_REDIS, EMPTY_REDIS, REPLACE_LIVE_REDIS, RELOAD -> 200;
      case FAIL_OVER_REDIS -> 4000;
      case FREEZE_WORKER, FREEZE_LEADER, FREEZE_REDIS -> 1000 + random.nextInt(4000);
      default -> 2000 + random.nextInt(2000);
    };
  }
}
