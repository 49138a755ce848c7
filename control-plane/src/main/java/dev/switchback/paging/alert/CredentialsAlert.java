package dev.switchback.paging.alert;

import dev.switchback.health.probe.ProbeStatus;
import dev.switchback.health.probe.ProbeType;
import dev.switchback.routing.ChannelState;
import dev.switchback.routing.ChannelStatus;
import dev.switchback.routing.Status;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** When {@code ProviderCredentialsRejected} fires. */
public final class CredentialsAlert {
  private static final Alert ALERT = Alert.PROVIDER_CREDENTIALS_REJECTED;
  public static final Sight BLIND = Sight.blindTo(ALERT);

  private CredentialsAlert() {}

  /** From what each channel's probes last found. */
  public static Sight of(Map<String, Map<ProbeType, ProbeStatus>> found, Status status) {
    List<Page> firing = new ArrayList<>();
    Set<String> paused = new HashSet<>();
    for (ChannelStatus channel : status.channels()) {
      for (ProbeType type : ProbeType.values()) {
        ProbeStatus latest = found.getOrDefault(channel.name(), Map.of()).get(type);
        Map<String, String> subject = Map.of("channel", channel.name(), "probe_type", type.label());
        if (latest == null || channel.state() == ChannelState.MAINTENANCE) {
          paused.add(Page.key(ALERT, subject));
        } else if (latest == ProbeStatus.CREDENTIALS) {
          List<String> details = List.of("Its open payments cannot be queried or closed");
          firing.add(new Page(ALERT, subject, details, "switchback check --live"));
        }
      }
    }
    return new Sight(firing, Set.of(), paused);
  }
}
