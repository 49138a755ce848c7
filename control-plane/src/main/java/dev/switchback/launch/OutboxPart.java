package dev.switchback.launch;

import dev.switchback.api.OutboxRoutes;
import dev.switchback.api.Routes;
import dev.switchback.config.Config;
import dev.switchback.config.OutboxConfig;
import dev.switchback.outbox.Outbox;
import dev.switchback.outbox.Receiver;
import dev.switchback.outbox.Relay;
import dev.switchback.outbox.Webhook;
import dev.switchback.redis.EventStream;
import dev.switchback.redis.Redis;
import dev.switchback.routing.Leadership;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs the relays on the leader. Each receiver has its own thread, so none waits for another. */
public final class OutboxPart implements DaemonPart {
  private static final Duration RELAY_PAUSE = Duration.ofMillis(100);
  private static final Duration COUNT_PAUSE = Duration.ofSeconds(2);

  private final Leadership leadership;
  private final Redis redis;
  private final Clock clock;
  private final Outbox outbox;
  private final OutboxMetrics metrics;
  private final List<Loop> loops = new ArrayList<>();
  private OutboxConfig config;

  public OutboxPart(DaemonContext context, RoutingPart routing, JournalPart journal) {
    leadership = routing.leadership();
    redis = context.redis();
    clock = context.clock();
    outbox = journal.outbox();
    config = context.config().outbox();
    metrics = new OutboxMetrics(context.metrics(), clock);
    context.metrics().register(metrics);
  }

  @Override
  public void addRoutes(Routes routes) {
    new OutboxRoutes(outbox, clock).addTo(routes);
  }

  @Override
  public synchronized void start() {
    run(config);
  }

  @Override
  public synchronized void reconfigure(Config next) {
    run(next.outbox());
  }

  /** The receivers are made first: if one cannot be, the old relays go on. */
  private void run(OutboxConfig next) {
    Map<String, Receiver> receivers = new LinkedHashMap<>();
    next.webhooks().forEach(webhook -> receivers.put(webhook.name(), new Webhook(webhook, clock)));
    if (next.stream()) {
      receivers.put(OutboxConfig.STREAM, new EventStream(redis, next.streamMaxLength()));
    }
    close();
    config = next;
    receivers.forEach(
        (name, receiver) -> {
          Relay relay = new Relay(name, receiver, outbox, next.retryAfter(), clock);
          loops.add(Loop.start("outbox to " + name, RELAY_PAUSE, () -> deliver(name, relay)));
        });
    loops.add(
        Loop.start(
            "outbox counts",
            COUNT_PAUSE,
            () -> metrics.setDepths(next.receivers(), outbox.depths())));
  }

  private void deliver(String name, Relay relay) {
    while (leadership.isLeader() && !Thread.currentThread().isInterrupted()) {
      Relay.Round round = relay.deliverDue();
      metrics.count(name, round);
      if (round.taken() + round.failed() == 0) {
        return;
      }
    }
  }

  @Override
  public synchronized void close() {
    loops.forEach(Loop::close);
    loops.clear();
  }
}
