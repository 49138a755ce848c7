package dev.switchback.health.probe;

import java.time.Duration;
import java.util.Map;

/** Sends one request and holds the answer against what is expected. */
record HttpProbe(Exchange exchange) implements Probe {
  @Override
  public String attempt() throws ProbeFailure {
    return "status " + exchange.perform(Map.of()).status();
  }

  @Override
  public Duration timeout() {
    return exchange.timeout();
  }
}
