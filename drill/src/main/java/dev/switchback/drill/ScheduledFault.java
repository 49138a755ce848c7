package dev.switchback.drill;

import dev.switchback.cli.DrillCommand.Plan;
import dev.switchback.sandbox.channel.Fault;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One fault of the schedule.
 *
 * @param target a channel's name, or for the rest a number that picks a node, a worker, an instance
 *     or a shard
 */
public record ScheduledFault(Kind kind, String target, long startMs, long lengthMs) {
  /** Faults of one track follow each other, and overlap those of the other tracks. */
  enum Track {
    CHANNELS,
    CALLBACKS,
    SERVICE,
    SYSTEM
  }

  /** What a fault breaks. */
  enum Part {
    CHANNEL(Track.CHANNELS),
    CALLBACKS(Track.CALLBACKS),
    SERVICE(Track.SERVICE),
    GATEWAY(Track.SYSTEM),
    /** The leader, or the database. */
    JOURNAL(Track.SYSTEM),
    REDIS(Track.SYSTEM);

    final Track track;

    Part(Track track) {
      this.track = track;
    }
  }

  /** The drill that a fault needs. */
  private enum Needs {
    ANY,
    SENTINEL,
    CLUSTER,
    /** The cashier takes its callbacks itself. */
    SHOP,
    RELEASE
  }

  public enum Kind {
    HANG(Fault.HANG),
    REFUSE(Fault.REFUSE),
    BROWN_OUT(Fault.ERROR),
    ERROR_IN_200(Fault.ERROR_IN_200),
    SLOW(Fault.SLOW),
    CHARGE_AND_DROP(Fault.CHARGE_AND_DROP),
    CHARGE_AND_HANG(Fault.CHARGE_AND_HANG),
    DROP_AND_CHARGE(Fault.DROP_AND_CHARGE),
    LOSE_CALLBACKS(Part.CALLBACKS, Needs.SHOP, Fault.LOSE_CALLBACK),
    DELAY_CALLBACKS(Part.CALLBACKS, Needs.SHOP, Fault.LATE_CALLBACK),
    REPEAT_CALLBACKS(Part.CALLBACKS, Needs.SHOP, Fault.REPEAT_CALLBACK),
    INSTANCE_DOWN(Part.SERVICE),
    INSTANCE_FAILS(Part.SERVICE),
    INSTANCE_STALLS(Part.SERVICE),
    INSTANCE_LOSES_ANSWERS(Part.SERVICE),
    KILL_WORKER(Part.GATEWAY),
    FREEZE_WORKER(Part.GATEWAY),
    RELOAD(Part.GATEWAY),
    KILL_LEADER(Part.JOURNAL),
    FREEZE_LEADER(Part.JOURNAL),
    KILL_DATABASE(Part.JOURNAL),
    RESTORE_DATABASE(Part.JOURNAL),
    FILL_REDIS(Needs.ANY),
    EVICT_EXPIRING_KEYS(Needs.ANY),
    EVICT_ANY_KEYS(Needs.ANY),
    LOSE_REDIS_DISK(Needs.ANY),
    RESTART_REDIS(Needs.SENTINEL),
    EMPTY_REDIS(Needs.SENTINEL),
    FREEZE_REDIS(Needs.SENTINEL),
    FAIL_OVER_REDIS(Needs.SENTINEL),
    REPLACE_LIVE_REDIS(Needs.SENTINEL),
    KILL_SHARD_PRIMARY(Needs.CLUSTER),
    FREEZE_SHARD_PRIMARY(Needs.CLUSTER),
    HAND_OVER_SHARD(Needs.CLUSTER),
    KILL_WHOLE_SHARD(Needs.CLUSTER),
    EMPTY_SHARD(Needs.CLUSTER),
    RESHARD(Needs.CLUSTER),
    HALF_MOVE_SLOT(Needs.CLUSTER),
    MOVE_ROUTING_SLOT(Needs.CLUSTER),
    /** It closes Redis to payments, until a new daemon has checked it. */
    ROLLING_UPGRADE(Needs.RELEASE);

    final Part part;
    final Track track;
    final @Nullable Fault channelFault;
    private final Needs needs;

    Kind(Fault channelFault) {
      this(Part.CHANNEL, Needs.ANY, channelFault);
    }

    Kind(Part part) {
      this(part, Needs.ANY, null);
    }

    Kind(Needs needs) {
      this(Part.REDIS, needs, null);
    }

    Kind(Part part, Needs needs, @Nullable Fault channelFault) {
      this.part = part;
      this.needs = needs;
      this.channelFault = channelFault;
      track = part.track;
    }

    /** Whether it is among those that the plan's drill deals again and again. */
    boolean isInTheDeck(Plan plan) {
      return switch (needs) {
        case ANY -> true;
        case SENTINEL -> !plan.cluster();
        case CLUSTER -> plan.cluster();
        case SHOP -> !plan.cashier();
        case RELEASE -> false;
      };
    }
  }

  ScheduledFault at(long realStartMs, long realLengthMs) {
    return new ScheduledFault(kind, target, realStartMs, realLengthMs);
  }

  long endMs() {
    return startMs + lengthMs;
  }

  public String title() {
    String name = kind.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    return kind.channelFault == null ? name : target + ": " + name;
  }
}
