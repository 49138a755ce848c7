package dev.switchback.drill;

import dev.switchback.sandbox.channel.Fault;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One fault of the schedule.
 *
 * @param target a channel's name, or for the rest a number that picks a node or a worker
 */
public record ScheduledFault(Kind kind, String target, long startMs, long lengthMs) {
  /** Faults of one track follow each other, and overlap those of the other tracks. */
  enum Track {
    CHANNELS,
    CALLBACKS,
    SYSTEM
  }

  public enum Kind {
    HANG(Track.CHANNELS, Fault.HANG),
    REFUSE(Track.CHANNELS, Fault.REFUSE),
    BROWN_OUT(Track.CHANNELS, Fault.ERROR),
    SLOW(Track.CHANNELS, Fault.SLOW),
    CHARGE_AND_DROP(Track.CHANNELS, Fault.CHARGE_AND_DROP),
    CHARGE_AND_HANG(Track.CHANNELS, Fault.CHARGE_AND_HANG),
    LOSE_CALLBACKS(Track.CALLBACKS, Fault.LOSE_CALLBACK),
    DELAY_CALLBACKS(Track.CALLBACKS, Fault.LATE_CALLBACK),
    REPEAT_CALLBACKS(Track.CALLBACKS, Fault.REPEAT_CALLBACK),
    KILL_WORKER(Track.SYSTEM, null),
    FREEZE_WORKER(Track.SYSTEM, null),
    KILL_LEADER(Track.SYSTEM, null),
    FREEZE_LEADER(Track.SYSTEM, null),
    RESTART_REDIS(Track.SYSTEM, null),
    EMPTY_REDIS(Track.SYSTEM, null),
    FREEZE_REDIS(Track.SYSTEM, null),
    FAIL_OVER_REDIS(Track.SYSTEM, null),
    REPLACE_LIVE_REDIS(Track.SYSTEM, null),
    KILL_DATABASE(Track.SYSTEM, null),
    RELOAD(Track.SYSTEM, null);

    final Track track;
    final @Nullable Fault channelFault;

    Kind(Track track, @Nullable Fault channelFault) {
      this.track = track;
      this.channelFault = channelFault;
    }
  }

  long endMs() {
    return startMs + lengthMs;
  }

  public String title() {
    String name = kind.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    return kind.track == Track.SYSTEM ? name : target + ": " + name;
  }
}
