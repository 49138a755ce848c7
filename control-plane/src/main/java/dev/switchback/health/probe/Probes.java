package dev.switchback.health.probe;

import static java.util.Objects.requireNonNullElse;

import dev.switchback.config.ProviderConfig;
import dev.switchback.daemon.Config;
import dev.switchback.http.BoundedHttp;
import dev.switchback.provider.Provider;
import dev.switchback.routing.config.ChannelConfig;
import java.net.URI;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Makes the probes that a configuration asks for. */
public final class Probes {
  private final Map<Optional<Path>, BoundedHttp> clientsByCaFile = new HashMap<>();
  private final URI callbackUrl;
  private final Function<String, Provider> providerOfChannel;
  private final CallbackInbox inbox;
  private final InstantSource clock;

  public Probes(
      Config config,
      Function<String, Provider> providerOfChannel,
      CallbackInbox inbox,
      InstantSource clock) {
    this.callbackUrl = requireNonNullElse(config.health().callbackUrl(), config.admin().url());
    this.providerOfChannel = providerOfChannel;
    this.inbox = inbox;
    this.clock = clock;
  }

  public static Set<ProbeType> typesOf(ChannelConfig channel) {
    ProbesConfig config = channel.probes();
    ProviderConfig provider = channel.provider();
    Set<ProbeType> types = EnumSet.noneOf(ProbeType.class);
    if (config.tcp() != null) {
      types.add(ProbeType.TCP);
    }
    if (config.http() != null || (provider != null && !config.httpOff())) {
      types.add(ProbeType.HTTP);
    }
    if (config.trade() != null || (provider != null && provider.canTrade() && !config.tradeOff())) {
      types.add(ProbeType.TRADE);
    }
    return types;
  }

  /** Shallowest first. */
  public Map<ProbeType, Probe> of(ChannelConfig channel) {
    Map<ProbeType, Probe> probes = new EnumMap<>(ProbeType.class);
    for (ProbeType type : typesOf(channel)) {
      probes.put(type, given(type, channel.probes()).orElseGet(() -> byProvider(type, channel)));
    }
    return probes;
  }

  private Optional<Probe> given(ProbeType type, ProbesConfig config) {
    return switch (type) {
      case TCP ->
          Optional.ofNullable(config.tcp()).map(tcp -> new TcpProbe(tcp.address(), tcp.timeout()));
      case HTTP -> Optional.ofNullable(config.http()).map(http -> new HttpProbe(exchange(http)));
      case TRADE -> Optional.ofNullable(config.trade()).map(this::trade);
    };
  }

  private Probe byProvider(ProbeType type, ChannelConfig channel) {
    return new ProviderProbe(type, () -> providerOfChannel.apply(channel.name()));
  }

  private Probe trade(ProbesConfig.Trade trade) {
    return new TradeProbe(
        trade,
        exchange(trade.create()),
        exchange(trade.query()),
        trade.close() == null ? null : exchange(trade.close()),
        inbox,
        callbackUrl);
  }

  private Exchange exchange(ProbeRequestConfig request) {
    BoundedHttp http =
        clientsByCaFile.computeIfAbsent(
            Optional.ofNullable(request.caFile()), file -> new BoundedHttp(file.orElse(null)));
    return new Exchange(request, http, clock);
  }
}
