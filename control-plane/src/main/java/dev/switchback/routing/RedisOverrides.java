package dev.switchback.routing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.switchback.Refusal;
import dev.switchback.json.Json;
import dev.switchback.redis.Redis;
import dev.switchback.redis.Script;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Operators' overrides. Gateways apply them by themselves, so no daemon is needed. */
public record RedisOverrides(Redis redis, RedisRouting routing) {
  private static final Script OVERRIDE = Script.load("routing/override");
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);
  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(1);

  public record Applied(Effect effect, Rollout gateways) {}

  private record Standing(List<ChannelStatus> channels, List<RouteStatus> routes) {}

  private record Reply(
      boolean written,
      List<String> emptiedRoutes,
      long epoch,
      long version,
      Standing before,
      Standing after) {

    Effect effect() {
      return new Effect(
          IntStream.range(0, after.channels().size()).mapToObj(this::change).toList(),
          IntStream.range(0, after.routes().size()).mapToObj(this::routeChange).toList(),
          !emptiedRoutes.isEmpty(),
          emptiedRoutes);
    }

    private Effect.Change change(int index) {
      ChannelStatus was = before.channels().get(index);
      ChannelStatus now = after.channels().get(index);
      return new Effect.Change(
          now.name(),
          was.state(),
          was.share(),
          now.state(),
          now.share(),
          now.inRotation(),
          now.reason(),
          now.cause());
    }

    private Effect.RouteChange routeChange(int index) {
      RouteStatus now = after.routes().get(index);
      return new Effect.RouteChange(
          now.name(),
          now.serving(),
          now.lastResort(),
          before.routes().get(index).shares(),
          now.shares());
    }
  }

  public Effect preview(Intervention intervention) {
    return run(intervention, true).effect();
  }

  /** Returns when every live gateway routes by the override, or the wait has run out. */
  public Applied apply(Intervention intervention) {
    long startedNanos = System.nanoTime();
    Reply reply = run(intervention, false);
    if (!reply.written()) {
      throw new LastChannel(intervention.channel(), reply.effect());
    }
    return new Applied(reply.effect(), await(reply, startedNanos));
  }

  private Reply run(Intervention intervention, boolean preview) {
    ObjectNode request = Json.MAPPER.<ObjectNode>valueToTree(intervention).put("preview", preview);
    return ScriptReplies.read(
        redis.run(OVERRIDE, routing.topology(), Json.write(request)), Reply.class);
  }

  private Rollout await(Reply written, long startedNanos) {
    while (true) {
      Status status = routing.status();
      Duration waited = Duration.ofNanos(System.nanoTime() - startedNanos);
      if (status.table().epoch() != written.epoch()) {
        throw new Refusal(
            "Redis restarted or failed over before the gateways confirmed the override;"
                + " ask for it again");
      }
      long versionsSince = status.table().version() - written.version();
      Rollout rollout = rollout(status, versionsSince, waited);
      if (rollout.late().isEmpty() || waited.compareTo(LONGEST_WAIT) > 0) {
        return rollout;
      }
      LockSupport.parkNanos(SHORTEST_PAUSE.plus(waited.dividedBy(20)).toNanos());
    }
  }

  private static Rollout rollout(Status status, long versionsSince, Duration waited) {
    List<String> applied = new ArrayList<>();
    List<String> silent = new ArrayList<>();
    List<String> late = new ArrayList<>();
    for (Status.Node gateway : status.gateways()) {
      if (gateway.versionsBehind() <= versionsSince) {
        applied.add(gateway.name());
      } else {
        (gateway.live() ? late : silent).add(gateway.name());
      }
    }
    return new Rollout(applied, silent, late, waited.toMillis());
  }
}
