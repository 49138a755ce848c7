package dev.switchback.system.health;

import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Reply;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Health URLs for the three usual channels, each of which can be made to fail. */
public final class Providers implements AutoCloseable {
  public static final List<String> CHANNELS = List.of("wechat", "alipay", "bank");

  private final Backend server = Backend.start();
  private final Set<String> failing = ConcurrentHashMap.newKeySet();

  public Providers() {
    server.answer(probe -> Reply.status(failing.contains(probe.target().substring(1)) ? 503 : 200));
  }

  /** A layer of configuration that probes these URLs, and degrades and recovers quickly. */
  public String config() {
    String probes =
        """
          %1$s:
            probes:
              tcp: {address: "127.0.0.1:%2$d"}
              http: {url: "http://127.0.0.1:%2$d/%1$s"}
        """;
    return """
        health: {probe_interval: 100ms, window: 1s, recovery: {tcp: 2, http: 2}, ramp: 0s,
          relapse_wait: 100ms, max_relapse_wait: 100ms}
        channels:
        """
        + CHANNELS.stream()
            .map(channel -> probes.formatted(channel, server.port()))
            .collect(Collectors.joining());
  }

  public void fail(String... channels) {
    failing.addAll(List.of(channels));
  }

  public void heal() {
    failing.clear();
  }

  /** Connections are refused from now on. */
  @Override
  public void close() {
    server.close();
  }
}
