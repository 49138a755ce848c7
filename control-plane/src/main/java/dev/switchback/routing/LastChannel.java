package dev.switchback.routing;

import dev.switchback.Refusal;

/** An override that would empty a route. The CLI and the API each say how to insist. */
public final class LastChannel extends Refusal {
  LastChannel(String channel, Effect effect) {
    super(
        "%s is the last serving channel: without it, %s"
            .formatted(channel, String.join("; ", effect.losses())));
  }

  public Refusal needing(String insistence) {
    return new Refusal(getMessage() + "; that needs " + insistence, this);
  }
}
