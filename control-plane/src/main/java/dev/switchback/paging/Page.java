package dev.switchback.paging;

import dev.switchback.routing.ChannelState;
import dev.switchback.routing.ChannelStatus;
import dev.switchback.routing.Status;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An alert that cannot wait for a scrape. A Prometheus rule raises each of them too, with the very
 * same labels, so Alertmanager takes the two for one alert and pages once.
 */
public enum Page {
  ALL_CHANNELS_DOWN("AllChannelsDown", "No payment channel is in rotation"),
  PAYMENT_CONFLICT("PaymentConflict", "A payment is in conflict; a customer may have paid twice");

  /** What the daemon knows without I/O. */
  record Facts(boolean outage, long openConflicts) {}

  private final String alertName;
  private final String summary;

  Page(String alertName, String summary) {
    this.alertName = alertName;
    this.summary = summary;
  }

  static Set<Page> firing(Facts facts) {
    return Stream.of(values()).filter(page -> page.firesOn(facts)).collect(Collectors.toSet());
  }

  private boolean firesOn(Facts facts) {
    return switch (this) {
      case ALL_CHANNELS_DOWN -> facts.outage();
      case PAYMENT_CONFLICT -> facts.openConflicts() > 0;
    };
  }

  /** All channels are down, and planned maintenance does not explain it. */
  public static boolean isOutage(Status status) {
    List<ChannelStatus> out =
        status.channels().stream().filter(channel -> !channel.alive()).toList();
    boolean planned =
        !out.isEmpty()
            && out.stream().allMatch(channel -> channel.state() == ChannelState.MAINTENANCE);
    return status.allDown() && !planned;
  }

  public Map<String, String> labels(Map<String, String> externalLabels) {
    Map<String, String> labels = new HashMap<>(externalLabels);
    labels.putAll(Map.of("alertname", alertName, "severity", "P0"));
    return labels;
  }

  public Map<String, String> annotations() {
    return Map.of(
        "summary", summary, "runbook_url", "docs/runbook.md#" + alertName.toLowerCase(Locale.ROOT));
  }
}
