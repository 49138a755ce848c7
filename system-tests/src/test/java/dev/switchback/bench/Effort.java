package dev.switchback.bench;

/** A quick run shows that a benchmark works; a full one gives figures worth keeping. */
public enum Effort {
  QUICK,
  FULL;

  public <T> T pick(T quick, T full) {
    return this == QUICK ? quick : full;
  }
}
