package dev.switchback.health.probe;

import dev.switchback.Refusal;
import dev.switchback.provider.Provider;
import dev.switchback.provider.Providers;
import dev.switchback.redis.Redis;
import dev.switchback.redis.RedisConfig;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A channel's probes run once from this process, with no daemon and no effect on its state. */
public record ProbeRun(RedisConfig redisConfig, URI callbackUrl) {
  private static final Clock CLOCK = Clock.systemUTC();

  /** There is no result when an earlier probe found the channel down. */
  public record Step(ProbeType type, @Nullable ProbeResult result) {}

  public List<Step> of(ProbesConfig config, boolean withTrade) {
    try (Redis redis = withTrade && config.trade() != null ? redis() : null) {
      Provider provider =
          config.provider() == null ? null : Providers.connect(config.provider(), CLOCK);
      CallbackInbox inbox = redis == null ? new NoCallbacks() : new RedisCallbackInbox(redis);
      Map<ProbeType, Probe> probes =
          new Probes(callbackUrl, inbox, CLOCK).of(config, () -> Objects.requireNonNull(provider));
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

  private @Nullable Redis redis() {
    try {
      return Redis.connect(redisConfig);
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
