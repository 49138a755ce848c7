package dev.switchback.approval.learner;

/**
 * How some attempts ended. Those that never reached their channel, or whose answer was lost, are
 * matters of health and are not counted here.
 *
 * @param unpaid declined, cancelled, or open for longer than the channel's payments take
 * @param untold accepted by a channel from which no later news is to be expected
 */
public record Results(long approved, long unpaid, long untold) {
  public static final Results NONE = new Results(0, 0, 0);
  public static final Results APPROVED = new Results(1, 0, 0);
  public static final Results UNPAID = new Results(0, 1, 0);
  public static final Results UNTOLD = new Results(0, 0, 1);

  public long total() {
    return approved + unpaid + untold;
  }

  public Results plus(Results other) {
    return new Results(approved + other.approved, unpaid + other.unpaid, untold + other.untold);
  }

  Results minus(Results other) {
    return new Results(approved - other.approved, unpaid - other.unpaid, untold - other.untold);
  }

  Evidence evidence() {
    return evidence(0);
  }

  Evidence evidence(long burst) {
    double total = Math.max(1, total());
    return new Evidence(total(), approved / total, (approved + untold) / total, burst);
  }
}
