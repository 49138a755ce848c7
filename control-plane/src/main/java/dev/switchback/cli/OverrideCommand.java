package dev.switchback.cli;

import dev.switchback.Refusal;
import dev.switchback.json.Json;
import dev.switchback.redis.Redis;
import dev.switchback.routing.ChannelStatus;
import dev.switchback.routing.Effect;
import dev.switchback.routing.Intervention;
import dev.switchback.routing.LastChannel;
import dev.switchback.routing.RedisOverrides;
import dev.switchback.routing.RedisRouting;
import dev.switchback.routing.Rollout;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What the commands that override a channel share: they write to Redis, and wait for gateways. */
abstract class OverrideCommand extends JsonCommand {
  @Parameters(index = "0", paramLabel = "NAME", description = "The channel.")
  private String channel;

  @Option(names = "--dry-run", description = "Show where the traffic would go; change nothing.")
  private boolean dryRun;

  abstract Intervention intervention(String channel);

  /** What the operator may not expect of the result. */
  Optional<String> caution(ChannelStatus before, Effect.Change after) {
    return Optional.empty();
  }

  @Override
  public Integer call() {
    Intervention intervention = asked();
    try (Redis redis = Redis.connect(config().redis())) {
      RedisRouting routing = new RedisRouting(redis, config().topology());
      RedisOverrides overrides = new RedisOverrides(redis, routing);
      ChannelStatus before = routing.status().channel(intervention.channel());
      if (dryRun) {
        reportPreview(overrides.preview(intervention), before);
      } else {
        report(overrides.apply(intervention), before);
      }
    } catch (LastChannel refusal) {
      throw refusal.needing("--force");
    }
    return ExitCode.OK;
  }

  private Intervention asked() {
    try {
      return intervention(knownChannel(channel));
    } catch (IllegalArgumentException e) {
      throw usageError(String.valueOf(e.getMessage()));
    }
  }

  private void reportPreview(Effect effect, ChannelStatus before) {
    if (json) {
      out().println(Json.pretty(Map.of("effect", effect)));
      return;
    }
    print(effect, before);
    out().println("dry run: nothing changed" + (effect.takesLast() ? "; this needs --force" : ""));
  }

  private void report(RedisOverrides.Applied applied, ChannelStatus before) {
    Rollout rollout = applied.gateways();
    if (json) {
      out().println(Json.pretty(applied));
    } else {
      print(applied.effect(), before);
      out().println(summary(rollout));
      for (String gateway : rollout.silent()) {
        out()
            .println(gateway + " is stopped or cut off from Redis, and applies it when it is back");
      }
    }
    if (!rollout.late().isEmpty()) {
      throw new Refusal(
          "the override is stored, but not confirmed by " + String.join(", ", rollout.late()));
    }
  }

  private void print(Effect effect, ChannelStatus before) {
    new EffectReport(effect, out(), ansi()).print();
    caution(before, effect.of(before.name())).map(Table::plain).ifPresent(out()::println);
  }

  private static String summary(Rollout rollout) {
    int applied = rollout.applied().size();
    int known = applied + rollout.silent().size() + rollout.late().size();
    return known == 0
        ? "stored; no gateway is running, and each applies it when it starts"
        : "applied on %d/%d gateways in %d ms".formatted(applied, known, rollout.tookMs());
  }
}
