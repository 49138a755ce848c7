package dev.switchback.drill;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Collection;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What one fault cost.
 *
 * @param fault {@code --json} prints it under the key that scripts already read
 * @param affected payments sent into a broken channel, or turned away while the system was hurt
 * @param reactionMs for a channel, until its traffic stopped; for the system, the longest pause in
 *     concluded payments. Absent where {@code note} says why.
 */
public record Impact(
    @JsonProperty("blow") ScheduledFault fault,
    long affected,
    @Nullable Long reactionMs,
    String note) {
  /** A channel has lost its traffic when it gets none for this long, while others get some. */
  private static final long SILENCE_MS = 1000;

  private static final long AFTERMATH_MS = 3000;

  static Impact of(ScheduledFault fault, Trace trace) {
    return switch (fault.kind().track) {
      case CHANNELS -> ofChannel(fault, trace.arrivals);
      case CALLBACKS ->
          new Impact(
              fault,
              arrivals(trace.arrivals, fault.target()::equals, fault.startMs(), fault.endMs())
                  .length,
              null,
              "no failover is due");
      case SERVICE, SYSTEM -> ofSystem(fault, trace.requests);
    };
  }

  private static Impact ofChannel(ScheduledFault fault, Collection<Trace.Arrival> all) {
    Predicate<String> broken = fault.target()::equals;
    long[] sent = arrivals(all, broken, fault.startMs(), fault.endMs());
    if (sent.length == 0) {
      return new Impact(fault, 0, null, "it had no traffic");
    }
    for (int i = 0; i < sent.length; i++) {
      long nextMs = i + 1 < sent.length ? sent[i + 1] : fault.endMs();
      if (nextMs - sent[i] >= SILENCE_MS
          && arrivals(all, broken.negate(), sent[i] + SILENCE_MS / 2, sent[i] + SILENCE_MS).length
              > 0) {
        // Counted from its first payment, since another fault may have kept all traffic away.
        return new Impact(fault, sent.length, sent[i] - sent[0], "to fail over");
      }
    }
    return new Impact(fault, sent.length, null, "no failover seen");
  }

  private static long[] arrivals(
      Collection<Trace.Arrival> all, Predicate<String> channel, long fromMs, long untilMs) {
    return all.stream()
        .filter(one -> one.atMs() >= fromMs && one.atMs() < untilMs && channel.test(one.channel()))
        .mapToLong(Trace.Arrival::atMs)
        .sorted()
        .toArray();
  }

  private static Impact ofSystem(ScheduledFault fault, Collection<Trace.Request> requests) {
    long untilMs = fault.endMs() + AFTERMATH_MS;
    long affected =
        requests.stream()
            .filter(
                one ->
                    !one.concluded()
                        && one.answeredMs() >= fault.startMs()
                        && one.sentMs() < untilMs)
            .mapToInt(Trace.Request::order)
            .distinct()
            .count();
    long[] concluded =
        requests.stream()
            .filter(Trace.Request::concluded)
            .mapToLong(Trace.Request::answeredMs)
            .filter(atMs -> atMs >= fault.startMs())
            .sorted()
            .toArray();
    long longestMs = 0;
    long lastMs = fault.startMs();
    for (int i = 0; i < concluded.length && lastMs < fault.endMs() + SILENCE_MS; i++) {
      longestMs = Math.max(longestMs, concluded[i] - lastMs);
      lastMs = concluded[i];
    }
    return new Impact(fault, affected, longestMs, "longest pause");
  }

  public String reaction() {
    return reactionMs == null ? note : reactionMs + " ms " + note;
  }
}
