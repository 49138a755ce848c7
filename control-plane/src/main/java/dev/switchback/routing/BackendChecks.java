package dev.switchback.routing;

import dev.switchback.config.Finding;
import dev.switchback.routing.config.Backend;
import dev.switchback.routing.config.ChannelConfig;
import dev.switchback.routing.config.GatewayConfig;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/** Whether the payment service takes connections, for {@code switchback check}. */
public final class BackendChecks {
  private BackendChecks() {}

  public static List<Finding> live(GatewayConfig gateway, Collection<ChannelConfig> channels) {
    List<Backend> shared = gateway.backends();
    return channels.stream()
        .flatMap(channel -> (channel.backends().isEmpty() ? shared : channel.backends()).stream())
        .distinct()
        .map(
            backend ->
                backend.isAddress() || gateway.resolvers().isEmpty()
                    ? connect(backend, gateway.connectTimeout())
                    : Finding.warning(
                        "backend",
                        backend.url() + " was not tried: only the gateway asks gateway.resolver"))
        .toList();
  }

  /** Nothing is sent: any request to a payment service might do something. */
  private static Finding connect(Backend backend, Duration timeout) {
    try (Socket socket = new Socket()) {
      socket.connect(
          new InetSocketAddress(backend.url().getHost(), backend.port()), (int) timeout.toMillis());
      return Finding.ok("backend", backend.url() + " takes connections");
    } catch (UnknownHostException e) {
      return Finding.failure("backend", backend.url() + ": the name does not resolve");
    } catch (IOException e) {
      return Finding.failure("backend", backend.url() + ": " + e.getMessage());
    }
  }
}
