package dev.switchback.report;

import java.time.ZoneId;
import java.util.Collection;
import java.util.Map;

/**
 * What a report needs of the configuration.
 *
 * @param statementZones of the channels that have a statement
 * @param requestsNameCurrency whether any {@code currency_field} is set
 */
public record ReportSetup(
    Collection<String> channels,
    Map<String, ZoneId> statementZones,
    boolean requestsNameCurrency) {}
