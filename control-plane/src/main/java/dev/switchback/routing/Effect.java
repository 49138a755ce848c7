package dev.switchback.routing;

import java.util.List;

/**
 * What an intervention does to the channels.
 *
 * @param takesLast it leaves no channel in rotation
 */
public record Effect(List<Change> channels, boolean takesLast) {

  public record Change(
      String name,
      ChannelState stateBefore,
      double shareBefore,
      ChannelState state,
      double share,
      String reason) {}
}
