package dev.switchback.report;

/**
 * Like first attempts, whose channel was chosen while approval had shifted their route's shares.
 *
 * @param route its id
 * @param shareRatio the channel's share by weight alone, in thousandths of the share that it had
 */
record Shifted(String route, long shareRatio, boolean succeeded, long count) {
  /** How many attempts each of them stands for, had the configured weights chosen. */
  double standsFor() {
    return shareRatio / 1000.0;
  }

  /** Whether their channel had less than its weight, and so was only being watched. */
  boolean isExplored() {
    return shareRatio > 1000;
  }
}
