package dev.switchback.drill;

import dev.switchback.harness.PostgresServer;
import dev.switchback.process.Programs;
import dev.switchback.process.Waiting;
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

/** Injects the schedule's faults into the system, a thread for each track. */
final class FaultInjector {
  private static final double BROWN_OUT_RATE = 0.3;
  private static final Duration TIME_TO_FIND_A_TARGET = Duration.ofSeconds(10);

  private final Installation system;
  private final Trace trace;
  private final long lengthMs;
  private final Consumer<ScheduledFault> onStart;
  private final List<ScheduledFault> injected = new CopyOnWriteArrayList<>();

  FaultInjector(
      Installation system, Trace trace, Duration length, Consumer<ScheduledFault> onStart) {
    lengthMs = length.toMillis();
    this.system = system;
    this.trace = trace;
    this.onStart = onStart;
  }

  /** Returns the faults with the times at which they really began and ended. */
  List<ScheduledFault> run(List<ScheduledFault> schedule) {
    Stream.of(ScheduledFault.Track.values())
        .map(track -> schedule.stream().filter(fault -> fault.kind().track == track).toList())
        .map(
            faults ->
                CompletableFuture.runAsync(() -> follow(faults), task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    return injected.stream().sorted(Comparator.comparingLong(ScheduledFault::startMs)).toList();
  }

  /** A fault that takes longer than planned delays the next, so that two do not add up. */
  private void follow(List<ScheduledFault> track) {
    long calmUntilMs = 0;
    for (ScheduledFault fault : track) {
      long startMs = Math.max(fault.startMs(), calmUntilMs);
      if (startMs >= lengthMs) {
        return;
      }
      trace.sleepUntil(startMs);
      // A fault that finds no target, such as a leader in an election, waits and is else left out.
      Waiting.until(TIME_TO_FIND_A_TARGET, () -> hold(fault));
      calmUntilMs = trace.nowMs() + FaultSchedule.SHORTEST_CALM_MS;
    }
  }

  private boolean hold(ScheduledFault planned) {
    long startMs = trace.nowMs();
    Optional<Runnable> heal = inject(planned);
    if (heal.isPresent()) {
      onStart.accept(planned.at(startMs, planned.lengthMs()));
      trace.sleepUntil(trace.nowMs() + planned.lengthMs());
      heal.get().run();
      injected.add(planned.at(startMs, trace.nowMs() - startMs));
    }
    return heal.isPresent();
  }

  /** Returns what ends the fault. */
  private Optional<Runnable> inject(ScheduledFault fault) {
    Fault channelFault = fault.kind().channelFault;
    if (channelFault != null) {
      Channel channel = system.sandbox().channel(fault.target());
      channel.inject(
          channelFault, fault.kind() == ScheduledFault.Kind.BROWN_OUT ? BROWN_OUT_RATE : 1);
      return Optional.of(() -> channel.inject(channelFault, 0));
    }
    int number = Integer.parseInt(fault.target());
    Node node = system.nodes().get(number % 2);
    return switch (fault.kind()) {
      case KILL_WORKER -> worker(node, number / 2).map(FaultInjector::kill);
      case FREEZE_WORKER -> worker(node, number / 2).map(process -> freeze(process.pid()));
      case KILL_LEADER -> leader().map(FaultInjector::kill);
      case FREEZE_LEADER -> leader().map(process -> freeze(process.pid()));
      case KILL_DATABASE -> Optional.of(crash(system.postgres()));
      case RESTORE_DATABASE -> Optional.of(backUp(system.postgres()));
      case INSTANCE_DOWN, INSTANCE_FAILS, INSTANCE_STALLS, INSTANCE_LOSES_ANSWERS ->
          Optional.of(system.instances().get(number % 2).inject(fault.kind()));
      case ROLLING_UPGRADE -> Optional.of(system::upgrade);
      case RELOAD -> Optional.of(node).filter(Node::isDaemonReady).map(ready -> ready::reload);
      default -> system.redis().inject(fault.kind(), number);
    };
  }

  private static Optional<ProcessHandle> worker(Node node, int number) {
    return node.workers().stream().skip(number).findFirst();
  }

  private Optional<ProcessHandle> leader() {
    return system.nodes().stream().filter(Node::leads).findFirst().flatMap(Node::daemon);
  }

  /** Its supervisor starts it again. */
  private static Runnable kill(ProcessHandle process) {
    process.destroyForcibly();
    return () -> {};
  }

  static Runnable freeze(long pid) {
    Programs.signal("STOP", pid);
    return () -> Programs.signal("CONT", pid);
  }

  private static Runnable backUp(PostgresServer server) {
    server.backUp();
    return server::restore;
  }

  private static Runnable crash(PostgresServer server) {
    server.kill();
    return server::restart;
  }
}
