package dev.switchback.health.probe;

import dev.switchback.Refusal;
import dev.switchback.daemon.Config;
import dev.switchback.provider.Provider;
import dev.switchback.provider.Providers;
import dev.switchback.redis.Redis;
import dev.switchback.routing.config.ChannelConfig;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A channel's probes run once from this process, with no daemon and no effect on its state. */
public final class ProbeRun {
  private static final Clock CLOCK = Clock.systemUTC();

  /** There is no result when an earlier probe found the channel down. */
  public record Step(ProbeType type, @Nullable ProbeResult result) {}

  private ProbeRun() {}

  public static List<Step> of(Config config, ChannelConfig channel, boolean withTrade) {
    try (Redis redis = withTrade && channel.probes().trade() != null ? redis(config) : null) {
      Provider provider =
          channel.provider() == null ? null : Providers.connect(channel.provider(), CLOCK);
      CallbackInbox inbox = redis == null ? new NoCallbacks() : new RedisCallbackInbox(redis);
      Map<ProbeType, Probe> probes =
          new Probes(config, name -> Objects.requireNonNull(provider), inbox, CLOCK).of(channel);
      if (!withTrade) {
        probes.remove(ProbeType.TRADE);
      }
      return run(probes);
    }
  }

  private static List<Step> run(Map<ProbeType, Probe> probes) {
    List<Step> steps = new ArrayList<>();
    boolean down = false;
    for (Map.Entry<ProbeType, Probe> probe : probes.entrySet()) {
      ProbeResult result = down ? null : probe.getValue().run(CLOCK);
      down = result == null || result.outcome() == ProbeStatus.DOWN;
      steps.add(new Step(probe.getKey(), result));
    }
    return steps;
  }

  private static @Nullable Redis redis(Config config) {
    try {
      return Redis.connect(config.redis());
    } catch (Refusal privateRedisHasNeverRun) {
      return null;
    }
  }

  private static final class NoCallbacks implements CallbackInbox {
    @Override
    public void expect(String order, String token, Duration lifetime) {}

    @Override
    public Optional<String> await(String order, Duration wait) {
      return Optional.empty();
    }
  }
}
