package dev.switchback;

import java.util.HashSet;
import java.util.Set;

/** Which causes of an outage to log: the first few, since the very first may be a mere timeout. */
public final class FirstCauses {
  private static final int MOST = 5;

  private final Set<String> seen = new HashSet<>();

  /** Returns whether to log it. */
  public boolean add(String cause) {
    return seen.size() < MOST && seen.add(cause);
  }

  /** The outage is over. */
  public void clear() {
    seen.clear();
  }
}
