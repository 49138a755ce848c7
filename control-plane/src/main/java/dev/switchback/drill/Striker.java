package dev.switchback.drill;

import dev.switchback.launch.Programs;
import dev.switchback.launch.Waiting;
import dev.switchback.sandbox.channel.Channel;
import dev.switchback.sandbox.channel.Fault;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Deals the schedule's blows to the rig, a thread for each track. */
final class Striker {
  private static final double BROWN_OUT_RATE = 0.3;
  private static final Duration TIME_TO_FIND_A_VICTIM = Duration.ofSeconds(10);

  private final Rig rig;
  private final Trace trace;
  private final Consumer<Blow> onStart;
  private final List<Blow> dealt = new CopyOnWriteArrayList<>();

  Striker(Rig rig, Trace trace, Consumer<Blow> onStart) {
    this.rig = rig;
    this.trace = trace;
    this.onStart = onStart;
  }

  /** Returns the blows at the times when they really fell. */
  List<Blow> play(List<Blow> schedule) {
    Stream.of(Blow.Track.values())
        .map(track -> schedule.stream().filter(blow -> blow.kind().track == track).toList())
        .map(
            blows ->
                CompletableFuture.runAsync(
                    () -> blows.forEach(this::deal), task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    return dealt.stream().sorted(Comparator.comparingLong(Blow::startMs)).toList();
  }

  private void deal(Blow blow) {
    trace.sleepUntil(blow.startMs());
    // A blow that finds no victim, such as a leader during an election, waits and is else left out.
    Waiting.until(
        TIME_TO_FIND_A_VICTIM,
        () -> {
          Optional<Runnable> healing = strike(blow);
          healing.ifPresent(heal -> endure(blow, heal));
          return healing.isPresent();
        });
  }

  private void endure(Blow planned, Runnable heal) {
    Blow blow = new Blow(planned.kind(), planned.target(), trace.nowMs(), planned.lengthMs());
    dealt.add(blow);
    onStart.accept(blow);
    trace.sleepUntil(blow.endMs());
    heal.run();
  }

  /** Returns what ends the fault. */
  private Optional<Runnable> strike(Blow blow) {
    Fault fault = blow.kind().channelFault;
    if (fault != null) {
      Channel channel = rig.sandbox().channel(blow.target());
      channel.inject(fault, blow.kind() == Blow.Kind.BROWN_OUT ? BROWN_OUT_RATE : 1);
      return Optional.of(() -> channel.inject(fault, 0));
    }
    int number = Integer.parseInt(blow.target());
    Site site = rig.sites().get(number % 2);
    return switch (blow.kind()) {
      case KILL_WORKER -> worker(site, number / 2).map(Striker::kill);
      case FREEZE_WORKER -> worker(site, number / 2).map(Striker::freeze);
      case KILL_LEADER -> leader().map(Striker::kill);
      case FREEZE_LEADER -> leader().map(Striker::freeze);
      case RESTART_REDIS, FAIL_OVER_REDIS -> Optional.of(takeDown(rig.redis().primary()));
      case FREEZE_REDIS -> Optional.of(freeze(rig.redis().primary().handle()));
      case REPLACE_LIVE_REDIS ->
          rig.redis().failOver(number) ? Optional.of(() -> {}) : Optional.empty();
      case KILL_DATABASE -> Optional.of(takeDown(rig.postgres().server()));
      case RELOAD -> Optional.of(site).filter(Site::isDaemonReady).map(ready -> ready::reload);
      default -> throw new IllegalArgumentException(blow.title());
    };
  }

  private static Optional<ProcessHandle> worker(Site site, int number) {
    return site.workers().stream().skip(number).findFirst();
  }

  private Optional<ProcessHandle> leader() {
    return rig.sites().stream().filter(Site::leads).findFirst().flatMap(Site::daemon);
  }

  /** Its supervisor starts it again. */
  private static Runnable kill(ProcessHandle process) {
    process.destroyForcibly();
    return () -> {};
  }

  private static Runnable freeze(ProcessHandle process) {
    Programs.signal("STOP", process.pid());
    return () -> Programs.signal("CONT", process.pid());
  }

  private static Runnable takeDown(Yard.Server server) {
    server.kill();
    return server::restart;
  }
}
