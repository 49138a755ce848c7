package dev.switchback.payment;

import org.jspecify.annotations.Nullable;

/**
 * Which part of a list to read. Attempts are in the order of their beginning and then their id.
 * Neither ever changes, so no page repeats or skips one.
 *
 * @param after the last attempt of the page before
 */
public record Slice(boolean isNewestFirst, @Nullable Place after, int limit) {
  public record Place(long createdMs, String attempt) {
    static Place of(PaymentHistory history) {
      return new Place(history.record().createdMs(), history.record().attempt());
    }
  }

  public static Slice newest(int limit) {
    return new Slice(true, null, limit);
  }
}
