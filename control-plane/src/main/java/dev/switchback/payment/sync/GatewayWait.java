package dev.switchback.payment.sync;

import dev.switchback.payment.Instance;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Keeps a Redis closed until the gateways have given back the claims that it may have lost. */
final class GatewayWait {
  /** A gateway calls five times a second. This is for one that no daemon has heard of. */
  private static final long TIME_TO_CALL_MS = 1000;

  /** A gateway that is gone must not be the outage. */
  private static final long SILENCE_MS = 10_000;

  private GatewayWait() {}

  static Set<String> live(Instance redis) {
    return redis.gateways().keySet().stream()
        .filter(name -> isLive(redis, name))
        .collect(Collectors.toSet());
  }

  /** Those that have not given back their claims, of the known ones and those that call now. */
  static Set<String> owing(Instance redis, Set<String> known) {
    Set<String> owing = new TreeSet<>(known);
    owing.addAll(live(redis));
    Instance.Gateway silent = new Instance.Gateway(0, false);
    owing.removeIf(name -> redis.gateways().getOrDefault(name, silent).hasGivenBack());
    return owing;
  }

  static boolean isOver(Instance redis, Set<String> known) {
    long openMs = redis.checkAgeMs();
    return openMs >= TIME_TO_CALL_MS
        && owing(redis, known).stream()
            .noneMatch(name -> openMs < SILENCE_MS || isLive(redis, name));
  }

  private static boolean isLive(Instance redis, String name) {
    Instance.Gateway gateway = redis.gateways().get(name);
    return gateway != null && Math.abs(redis.nowMs() - gateway.seenMs()) < SILENCE_MS;
  }
}
