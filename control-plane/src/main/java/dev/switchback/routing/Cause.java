package dev.switchback.routing;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A reason for programs, which can count it or say it in another language. What earlier releases
 * stored has none.
 *
 * @param probe {@code tcp}, {@code http} or {@code trade}
 * @param finding what that probe found, such as {@code credentials}
 * @param detail a probe's error, a gateway's evidence or an operator's own words
 * @param waitMs the least time that the channel stays out
 * @param percent how far the ramp has come
 * @param still what keeps the channel out, though this no longer does
 */
public record Cause(
    Kind kind,
    @Nullable String probe,
    @Nullable String finding,
    @Nullable String detail,
    @Nullable String by,
    @Nullable Long waitMs,
    @Nullable Long percent,
    @Nullable Integer weight,
    @Nullable Cause still) {

  public enum Kind {
    // Why a channel is DEGRADED, and what it is RECOVERING from.
    PROBE_FAILING,
    EJECTED,
    RECOVERY_TIMED_OUT,
    // Why it is in another state.
    FORCED_OFF,
    MAINTENANCE,
    RAMPING,
    PROBES_PASS,
    SOME_PROBES_FAILED,
    PROBE_INCONCLUSIVE,
    WAITING_FOR_PROBES,
    NO_PROBES,
    NO_VERDICT,
    STALE_VERDICT,
    RESTORED_NOW,
    // What else an event may tell.
    RESTORED,
    WEIGHT_SET,
    WEIGHT_RESET,
    OVERRIDE_EXPIRED,
    WEIGHT_EXPIRED,
    EJECTION_EXPIRED,
    MAINTENANCE_ENDED;

    @JsonValue
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public static Cause of(Kind kind) {
    return of(kind, null);
  }

  public static Cause of(Kind kind, @Nullable String detail) {
    return new Cause(kind, null, null, detail, null, null, null, null, null);
  }

  public static Cause ofProbe(Kind kind, String probe, @Nullable String detail) {
    return new Cause(kind, probe, null, detail, null, null, null, null, null);
  }

  public static Cause inconclusive(String probe, String finding) {
    return new Cause(Kind.PROBE_INCONCLUSIVE, probe, finding, null, null, null, null, null, null);
  }

  public static Cause ramping(long percent) {
    return new Cause(Kind.RAMPING, null, null, null, null, null, percent, null, null);
  }

  static Cause weightSet(int weight, @Nullable String detail) {
    return new Cause(Kind.WEIGHT_SET, null, null, detail, null, null, null, weight, null);
  }

  public Cause outForAtLeast(long millis) {
    return new Cause(kind, probe, finding, detail, by, millis, percent, weight, still);
  }
}
