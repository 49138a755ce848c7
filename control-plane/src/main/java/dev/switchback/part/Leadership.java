package dev.switchback.part;

import java.util.OptionalLong;

/** Whether this daemon is the one that decides. Asking takes no I/O. */
public interface Leadership {
  /**
   * The fencing token while this daemon leads. It grows with each change of leader, so under a new
   * term the daemon must reload whatever another may have changed.
   */
  OptionalLong term();

  default boolean isLeader() {
    return term().isPresent();
  }
}
