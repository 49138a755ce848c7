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

  private record Reply(
      boolean written,
      boolean takesLast,
      long epoch,
      long version,
      List<ChannelStatus> before,
      List<ChannelStatus> after) {

    Effect effect() {
      return new Effect(
          IntStream.range(0, after.size()).mapToObj(this::change).toList(), takesLast);
    }

    private Effect.Change change(int index) {
      ChannelStatus was = before.get(index);
      ChannelStatus now = after.get(index);
      return new Effect.Change(
          now.name(), was.state(), was.share(), now.state(), now.share(), now.reason());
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
      throw new Refusal(
          intervention.channel()
              + " is the last serving channel, and without it payments get 503;"
              + " that needs --force");
    }
    return new Applied(reply.effect(), await(reply, startedNanos));
  }

  private Reply run(Intervention intervention, boolean preview) {
    ObjectNode request = Json.MAPPER.<ObjectNode>valueToTree(intervention).put("preview", preview);
    return Json.read(
        (String) redis.run(OVERRIDE, routing.channels(), Json.write(request)), Reply.class);
  }

  private Rollout await(Reply written, long startedNanos) {
    while (true) {
      Status status = routing.status();
      Duration waited = Duration.ofNanos(System.nanoTime() - startedNanos);
      if (status.table().epoch() != written.epoch()) {
        throw new Refusal(
            "Redis restarted or failed over before the gateways confirmed the override;"
                + " run the command again");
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
