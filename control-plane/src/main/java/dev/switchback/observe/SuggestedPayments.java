package dev.switchback.observe;

import dev.switchback.observe.Endpoint.Fact;
import dev.switchback.payment.PaymentsConfig;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The {@code payments} section of a suggestion. */
final class SuggestedPayments {
  private static final String INDENT = "  ";

  private final PaymentsConfig configured;
  private final List<Endpoint> endpoints;
  private final List<Endpoint> refunds;
  private final @Nullable String orderField;

  SuggestedPayments(Reading reading) {
    configured = reading.setup().payments();
    endpoints = reading.payments().isEmpty() ? reading.ofInterest() : reading.payments();
    refunds = reading.refunds();
    List<String> seen =
        endpoints.stream()
            .flatMap(endpoint -> endpoint.orderField().stream())
            .filter(name -> !name.equals(Endpoint.IN_PATH))
            .toList();
    String written = configured.orderField();
    // Routes in force are not observed, and may rely on the file's field.
    boolean stays = written != null && (seen.contains(written) || reading.setup().protectsAny());
    orderField = stays || seen.isEmpty() ? written : seen.get(0);
  }

  @Nullable String orderField() {
    return orderField;
  }

  void write(Map<?, ?> written, SuggestedAmount amount, Yaml yaml) {
    Map<Object, Object> rest = new LinkedHashMap<>(written);
    Yaml body = new Yaml();
    if (orderField != null && !orderField.equals(configured.orderField())) {
      rest.remove("order_field");
      body.entry(INDENT, "order_field", orderField);
    }
    amount.write(rest, body);
    writeIgnored(rest, body);
    if (configured.referenceField() == null) {
      writeReference(endpoints, rest, body);
    }
    rest.forEach((key, value) -> body.entry(INDENT, key.toString(), value));
    yaml.section("payments", body);
  }

  private Set<String> notYetIgnored(List<Endpoint> endpoints, String fact) {
    return endpoints.stream()
        .flatMap(endpoint -> endpoint.subjects(fact))
        .filter(name -> !configured.fingerprintIgnore().contains(name))
        .filter(name -> !name.equals(orderField) && !name.equals(configured.keyField()))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** Only a name tells that a field is harmless: a retry may also differ in its card or amount. */
  private Set<String> harmless(List<Endpoint> endpoints) {
    Set<String> names = notYetIgnored(endpoints, "volatile");
    if (configured.fingerprintIgnore().isEmpty() && Set.of("nonce", "time").containsAll(names)) {
      // With no signature beside them, these may be a card's token and a booking's hour.
      names.clear();
    }
    return names;
  }

  private void writeIgnored(Map<Object, Object> rest, Yaml yaml) {
    Set<String> ignored = harmless(endpoints);
    // The list holds for both, so a refund adds nothing that was left out for payments.
    Set<String> ofRefunds = harmless(refunds);
    ofRefunds.removeAll(notYetIgnored(endpoints, "volatile"));
    ignored.addAll(ofRefunds);
    if (!ignored.isEmpty()) {
      Object written = rest.remove("fingerprint_ignore");
      List<Object> all = new ArrayList<>(Suggestion.items(written));
      all.addAll(ignored);
      yaml.comment(INDENT, "A retry that differs only in these gets the first answer again.");
      yaml.entry(INDENT, "fingerprint_ignore", all);
    }
    Set<String> differing = notYetIgnored(endpoints, "differs");
    differing.removeAll(ignored);
    if (!differing.isEmpty()) {
      yaml.comment(
          INDENT,
          "Retries also differed in %s. Ignore only what cannot change what is paid, how, or by whom."
              .formatted(String.join(", ", differing)));
    }
  }

  static void writeReference(List<Endpoint> endpoints, Map<Object, Object> rest, Yaml yaml) {
    endpoints.stream()
        .flatMap(endpoint -> endpoint.facts("reference"))
        .max(Comparator.comparing(SuggestedPayments::isLikely).thenComparing(Fact::count))
        .ifPresent(
            best -> {
              if (isLikely(best)) {
                rest.remove("reference_field");
                yaml.comment(
                    INDENT,
                    "The service's own number. Check that it is the one the provider gets.");
                yaml.entry(INDENT, "reference_field", best.subject());
              } else {
                yaml.comment(INDENT, "If the service gives this number to the provider, add:");
                yaml.comment(INDENT, "reference_field: " + best.subject());
              }
            });
  }

  private static boolean isLikely(Fact reference) {
    return reference.detail().equals("likely");
  }
}
