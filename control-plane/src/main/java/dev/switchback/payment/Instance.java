package dev.switchback.payment;

import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * This Redis, as it is now. Times are on its clock.
 *
 * @param check present while it awaits one
 * @param epoch the name of the last check that its data went through, unless it may have holes
 * @param policy its {@code maxmemory-policy}
 * @param syncingReplicas those connected but not yet online; absent if it was promoted
 * @param gateways by name, those that have called in the last minutes
 * @param oldestMs when the oldest entry that is not journalled was written
 * @param isLedInFormat1 a daemon of that format still leads, and has checked it in its own way
 */
public record Instance(
    @Nullable Check check,
    @Nullable String epoch,
    String policy,
    @Nullable Integer syncingReplicas,
    Map<String, Gateway> gateways,
    String lastId,
    long backlog,
    @Nullable Long oldestMs,
    long nowMs,
    boolean isLedInFormat1) {

  /**
   * A restart, a flush or an eviction makes it stale.
   *
   * @param sinceId the stream's last entry from before the loss
   */
  public record Check(String name, long openedMs, String sinceId) {}

  /** It has given back its claims if it has done so for the present check. */
  public record Gateway(long seenMs, boolean hasGivenBack) {}

  public boolean isVerified() {
    return check == null;
  }

  /** How long its check has been open. A clock that is set back does not prolong a wait. */
  public long checkAgeMs() {
    return Math.abs(nowMs - Objects.requireNonNull(check).openedMs());
  }

  /** Then each eviction voids its check. */
  public boolean mayEvictAnything() {
    return policy.startsWith("allkeys");
  }

  public Duration lag() {
    return Duration.ofMillis(oldestMs == null ? 0 : Math.max(0, nowMs - oldestMs));
  }
}
