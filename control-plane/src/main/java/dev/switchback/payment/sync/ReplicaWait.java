package dev.switchback.payment.sync;

import dev.switchback.payment.Instance;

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

  private ReplicaWait() {}

  static boolean isOver(Instance redis) {
    long openMs = redis.checkAgeMs();
    Integer syncing = redis.syncingReplicas();
    return syncing == null || openMs >= (syncing == 0 ? TIME_TO_CONNECT_MS : LIMIT_MS);
  }
}
