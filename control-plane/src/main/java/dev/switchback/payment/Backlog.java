package dev.switchback.payment;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The payments that still need an answer or a person. */
public record Backlog(Map<String, Pile> unknownByChannel, Pile pending, long openConflicts) {
  /** Counting stops here, so that it stays cheap enough to repeat every second. */
  public static final int MAX_COUNT = 100_000;

  public record Pile(long count, @Nullable Instant oldest) {
    public static final Pile EMPTY = new Pile(0, null);
  }
}
