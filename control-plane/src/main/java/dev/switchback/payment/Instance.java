package dev.switchback.payment;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * This Redis, as it is now. Times are on its clock.
 *
 * @param check the one that it has passed, or is under
 * @param batches the journal had committed at least so many
 * @param resendFrom while the journal may lack what Redis holds: where to go on looking
 * @param resentMs when it last sent the journal something again
 * @param epoch the name of the last check that its data went through, unless it may have holes
 * @param policy its {@code maxmemory-policy}
 * @param syncingReplicas those connected but not yet online; absent if it was promoted
 * @param gateways by name, those that have called in the last minutes
 * @param oldestMs when the oldest entry that is not journalled was written
 * @param isLedInFormat1 a daemon of that format still leads, and has checked it in its own way
 */
public record Instance(
    Check check,
    long batches,
    @Nullable String resendFrom,
    long resentMs,
    @Nullable String epoch,
    String policy,
    @Nullable Integer syncingReplicas,
    Map<String, Gateway> gateways,
    long backlog,
    @Nullable Long oldestMs,
    long nowMs,
    boolean isLedInFormat1) {

  /**
   * A restart, a flush or an eviction makes it stale.
   *
   * @param turn rises whenever a claim is given back or an attempt may have left
   * @param hasOlderEntries the stream still has entries from before the check
   * @param sinceMs how far back a refill must go
   * @param unboundMs a partition may lack the bindings of attempts that were claimed since
   * @param refilled the last record that an unfinished refill has brought
   */
  public record Check(
      String name,
      long turn,
      long openedMs,
      @Nullable Long passedMs,
      boolean hasOlderEntries,
      long sinceMs,
      @Nullable Long unboundMs,
      @Nullable Place refilled) {
    public Check atTurn(long later) {
      return new Check(
          name, later, openedMs, passedMs, hasOlderEntries, sinceMs, unboundMs, refilled);
    }
  }

  /** A record's place in the journal, by its last change. */
  public record Place(long entryMs, String attempt) {}

  /** It has given back its claims if it has done so for the present check. */
  public record Gateway(long seenMs, boolean hasGivenBack) {}

  public boolean isVerified() {
    return check.passedMs() != null;
  }

  /** Payments go on, but each claim asks the journal. */
  public boolean isRefilling() {
    return isVerified() && check.refilled() != null;
  }

  /** Payments go on, but each new key asks the journal. */
  public boolean isRebinding() {
    return isVerified() && check.unboundMs() != null;
  }

  /** Whether an entry in the stream may be all that an eviction has left of a change. */
  public boolean needsDrain() {
    return epoch == null && check.hasOlderEntries();
  }

  /** How long its check has been open. A clock that is set back does not prolong a wait. */
  public long checkAgeMs() {
    return Math.abs(nowMs - check.openedMs());
  }

  /** Then each eviction voids its check. */
  public boolean mayEvictAnything() {
    return policy.startsWith("allkeys");
  }

  /** Whether the journal lacks nothing older than {@link #lag}. What is given back may be. */
  public boolean isLagKnown() {
    Long passedMs = check.passedMs();
    return passedMs != null
        && resendFrom == null
        && (oldestMs == null || oldestMs > Math.max(passedMs, resentMs));
  }

  public Duration lag() {
    return Duration.ofMillis(oldestMs == null ? 0 : Math.max(0, nowMs - oldestMs));
  }
}
