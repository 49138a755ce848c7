package dev.switchback.tally;

import dev.switchback.part.DaemonContext;
import dev.switchback.part.DaemonPart;
import dev.switchback.part.Loop;
import java.time.Duration;
import java.util.List;

/** The leader moves the gateways' counts from Redis into the database. */
public final class TallyPart implements DaemonPart {
  private static final Duration PAUSE = Duration.ofMillis(500);

  private final DaemonContext context;
  private final Loop loop = new Loop("tallies", PAUSE, this::move);

  public TallyPart(DaemonContext context) {
    this.context = context;
  }

  @Override
  public List<Loop> loops() {
    return List.of(loop);
  }

  private void move() {
    if (context.leadership().isLeader()
        && new RedisCounts(context.redis()).moveTo(new SqlCounts(context.database())::add)) {
      loop.wake();
    }
  }
}
