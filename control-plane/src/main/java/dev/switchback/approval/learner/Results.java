package dev.switchback.approval.learner;

/**
 * How some attempts ended. Those that never reached their channel, or whose answer was lost, are
 * matters of health and are not counted here.
 *
 * @param abandoned cancelled, or open for longer than the channel's payments take
 * @param untold accepted by a channel from which no later news is to be expected
 */
public record Results(long approved, long declined, long abandoned, long untold) {
  public static final Results NONE = new Results(0, 0, 0, 0);
  public static final Results APPROVED = new Results(1, 0, 0, 0);
  public static final Results DECLINED = new Results(0, 1, 0, 0);
  public static final Results ABANDONED = new Results(0, 0, 1, 0);
  public static final Results UNTOLD = new Results(0, 0, 0, 1);

  public long total() {
    return approved + unpaid() + untold;
  }

  long unpaid() {
    return declined + abandoned;
  }

  public Results plus(Results other) {
    return plus(other, 1);
  }

  Results minus(Results other) {
    return plus(other, -1);
  }

  private Results plus(Results other, int times) {
    return new Results(
        approved + times * other.approved,
        declined + times * other.declined,
        abandoned + times * other.abandoned,
        untold + times * other.untold);
  }

  Evidence evidence() {
    return evidence(0);
  }

  Evidence evidence(long burst) {
    double total = Math.max(1, total());
    return new Evidence(total(), approved / total, (approved + untold) / total, burst);
  }
}
