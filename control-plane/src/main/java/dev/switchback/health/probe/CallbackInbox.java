package dev.switchback.health.probe;

import java.time.Duration;
import java.util.Optional;

/** Where a test order's callback is left, by whichever daemon it reaches. Nothing here throws. */
public interface CallbackInbox {
  String PATH = "/probe-callbacks";

  /** Accepts a callback for this order, from a caller who knows the token, for so long. */
  void expect(String order, String token, Duration lifetime);

  /** The callback's body; empty when none came in time, or the inbox cannot be reached. */
  Optional<String> await(String order, Duration wait);
}
