package dev.switchback.routing;

import java.util.Map;
import java.util.Optional;

/**
 * By channel, the published verdicts and the ejections and restores that none has answered yet.
 * When a channel has both, the restore came first.
 */
public record RoutingState(
    Map<String, Verdict> verdicts, Map<String, Ejection> ejections, Map<String, Restore> restores) {

  public Optional<Ejection> unansweredEjection(String channel) {
    return Optional.ofNullable(ejections.get(channel));
  }

  public Optional<Restore> unansweredRestore(String channel) {
    return Optional.ofNullable(restores.get(channel));
  }
}
