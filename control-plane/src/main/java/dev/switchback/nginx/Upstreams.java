package dev.switchback.nginx;

import dev.switchback.routing.config.ChannelConfig;
import java.util.List;
import java.util.stream.Stream;

/**
 * The {@code upstream} blocks of a configuration. Each list of backends has its own, since nginx
 * tells kept connections apart by address alone, and not by the name on their certificate.
 */
record Upstreams(GatewaySetup config) {
  static final String GATEWAYS = "switchback_backend";

  String of(ChannelConfig channel) {
    return channel.backends().isEmpty()
        ? GATEWAYS
        : GATEWAYS + "_" + List.copyOf(config.channels().values()).indexOf(channel);
  }

  List<String> names() {
    return Stream.concat(Stream.of(GATEWAYS), config.channels().values().stream().map(this::of))
        .distinct()
        .toList();
  }
}
