package dev.switchback.report;

import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * What a report needs of the configuration.
 *
 * @param statementZones of the channels that have a statement
 * @param requestsNameCurrency whether any {@code currency_field} is set
 * @param routes those that choose a channel
 */
public record ReportSetup(
    Collection<String> channels,
    Map<String, ZoneId> statementZones,
    boolean requestsNameCurrency,
    List<Route> routes) {

  /** The journal knows it by its id, and people by its name. */
  public record Route(String id, String name, boolean prefersApproval) {}
}
