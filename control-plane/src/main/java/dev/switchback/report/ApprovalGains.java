package dev.switchback.report;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A period's gains, by route.
 *
 * @param shifted the configured routes in their order, and then those that only the period knows
 * @param unshifted the names of the routes that prefer approval, and had no attempt shifted
 */
record ApprovalGains(List<ApprovalGain> shifted, List<String> unshifted) {
  static ApprovalGains of(List<ReportSetup.Route> routes, List<Shifted> groups) {
    Map<String, List<Shifted>> byId =
        groups.stream().collect(groupingBy(Shifted::route, TreeMap::new, toList()));
    List<ApprovalGain> shifted = new ArrayList<>();
    List<String> unshifted = new ArrayList<>();
    for (ReportSetup.Route route : routes) {
      List<Shifted> own = byId.remove(route.id());
      if (own != null) {
        shifted.add(ApprovalGain.of(route.name(), true, own));
      } else if (route.prefersApproval()) {
        unshifted.add(route.name());
      }
    }
    byId.forEach((id, own) -> shifted.add(ApprovalGain.of(id, false, own)));
    return new ApprovalGains(shifted, unshifted);
  }
}
