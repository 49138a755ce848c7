package dev.switchback.payment.sync;

import dev.switchback.payment.LivePayments;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a restarted primary closed until its replicas have copied it again. Its offsets start anew,
 * so if it failed once more, Sentinel would promote a replica that still has the old data and the
 * higher offset, and every claim since the restart would be lost.
 */
final class ReplicaWait {
  /** A replica tries to connect once a second. */
  private static final long TIME_TO_CONNECT_MS = 2000;

  /** A replica that never finishes must not be the outage. */
  private static final long LIMIT_MS = 60_000;

  private @Nullable String ticket;
  private long sinceMs;

  boolean isOver(LivePayments.Instance redis) {
    if (!Objects.equals(ticket, redis.ticket())) {
      ticket = redis.ticket();
      sinceMs = redis.nowMs();
    }
    Integer syncing = redis.syncingReplicas();
    return syncing == null
        || Math.abs(redis.nowMs() - sinceMs) >= (syncing == 0 ? TIME_TO_CONNECT_MS : LIMIT_MS);
  }
}
