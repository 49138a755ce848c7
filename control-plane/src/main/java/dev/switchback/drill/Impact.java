package dev.switchback.drill;

import java.util.Collection;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What one fault cost.
 *
 * @param affected payments sent into a broken channel, or turned away while the system was hurt
 * @param reactionMs for a channel, until its traffic stopped; for the system, the longest pause in
 *     concluded payments. Absent where {@code note} says why.
 */
public record Impact(Blow blow, long affected, @Nullable Long reactionMs, String note) {
  /** A channel has lost its traffic when it gets none for this long, while others get some. */
  private static final long SILENCE_MS = 1000;

  private static final long AFTERMATH_MS = 3000;

  static Impact of(Blow blow, Trace trace) {
    return switch (blow.kind().track) {
      case CHANNELS -> ofChannel(blow, trace.arrivals);
      case CALLBACKS ->
          new Impact(
              blow,
              arrivals(trace.arrivals, blow.target()::equals, blow.startMs(), blow.endMs()).length,
              null,
              "no failover is due");
      case SYSTEM -> ofSystem(blow, trace.tries);
    };
  }

  private static Impact ofChannel(Blow blow, Collection<Trace.Arrival> all) {
    Predicate<String> broken = blow.target()::equals;
    long[] sent = arrivals(all, broken, blow.startMs(), blow.endMs());
    if (sent.length == 0) {
      return new Impact(blow, 0, null, "it had no traffic");
    }
    for (int i = 0; i < sent.length; i++) {
      long nextMs = i + 1 < sent.length ? sent[i + 1] : blow.endMs();
      if (nextMs - sent[i] >= SILENCE_MS
          && arrivals(all, broken.negate(), sent[i] + SILENCE_MS / 2, sent[i] + SILENCE_MS).length
              > 0) {
        // Counted from its first payment, since another fault may have kept all traffic away.
        return new Impact(blow, sent.length, sent[i] - sent[0], "to fail over");
      }
    }
    return new Impact(blow, sent.length, null, "no failover seen");
  }

  private static long[] arrivals(
      Collection<Trace.Arrival> all, Predicate<String> channel, long fromMs, long untilMs) {
    return all.stream()
        .filter(one -> one.atMs() >= fromMs && one.atMs() < untilMs && channel.test(one.channel()))
        .mapToLong(Trace.Arrival::atMs)
        .sorted()
        .toArray();
  }

  private static Impact ofSystem(Blow blow, Collection<Trace.Try> tries) {
    long untilMs = blow.endMs() + AFTERMATH_MS;
    long affected =
        tries.stream()
            .filter(
                one ->
                    !one.concluded()
                        && one.answeredMs() >= blow.startMs()
                        && one.sentMs() < untilMs)
            .mapToInt(Trace.Try::order)
            .distinct()
            .count();
    long[] concluded =
        tries.stream()
            .filter(Trace.Try::concluded)
            .mapToLong(Trace.Try::answeredMs)
            .filter(atMs -> atMs >= blow.startMs())
            .sorted()
            .toArray();
    long longestMs = 0;
    long lastMs = blow.startMs();
    for (int i = 0; i < concluded.length && lastMs < blow.endMs() + SILENCE_MS; i++) {
      longestMs = Math.max(longestMs, concluded[i] - lastMs);
      lastMs = concluded[i];
    }
    return new Impact(blow, affected, longestMs, "longest pause");
  }

  public String reaction() {
    return reactionMs == null ? note : reactionMs + " ms " + note;
  }
}
