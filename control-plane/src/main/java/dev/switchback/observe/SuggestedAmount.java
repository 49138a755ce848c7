package dev.switchback.observe;

import dev.switchback.config.AmountUnit;
import dev.switchback.observe.Endpoint.Fact;
import dev.switchback.payment.PaymentsConfig;
import dev.switchback.routing.config.RouteConfig;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where payments have their amount, which caps their refunds. A wrong field or unit refuses good
 * payments, or sets them against their provider's word, so a doubt is put to the reader.
 */
final class SuggestedAmount {
  private static final String INDENT = "  ";
  private static final int WHOLE_AMOUNTS_TO_MEAN_MINOR = 10;
  private static final Pattern NAMED_MINOR =
      Pattern.compile("(?i).*((total|refund).?fee|cents|fen|minor)");

  /** As Alipay and epay name their yuan. */
  private static final Pattern NAMED_MAJOR = Pattern.compile("(?i).*(total.?amount|money|yuan)");

  private final Reading reading;
  private final PaymentsConfig configured;
  private final SuggestedRefunds refunds;
  private final List<Endpoint> endpoints;
  private final List<String> amounts;
  private final List<String> currencies;

  SuggestedAmount(Reading reading, SuggestedRefunds refunds) {
    this.reading = reading;
    this.refunds = refunds;
    configured = reading.setup().payments();
    endpoints =
        reading.payments().stream()
            .filter(one -> one.count("amount") > 0 && !hasOwnField(one))
            .toList();
    amounts = facts("amount").map(Fact::subject).distinct().toList();
    currencies = facts("currency").map(Fact::subject).distinct().toList();
  }

  private boolean hasOwnField(Endpoint endpoint) {
    List<RouteConfig> paying =
        reading.setup().routesOf(endpoint).stream().filter(Setup::movesMoney).toList();
    return !paying.isEmpty() && paying.stream().allMatch(route -> route.amountField() != null);
  }

  private Stream<Fact> facts(String kind) {
    return endpoints.stream().flatMap(one -> one.facts(kind));
  }

  private boolean isOpen() {
    return configured.amountField() == null && !amounts.isEmpty();
  }

  private boolean isSuggested() {
    return isOpen() && doubt().isEmpty();
  }

  /** Whether payments' amounts are read once the suggestion is in place. */
  boolean isRead() {
    return configured.amountField() != null
        || isSuggested()
        || (!reading.payments().isEmpty()
            && reading.payments().stream().allMatch(this::hasOwnField));
  }

  private Optional<String> doubt() {
    if (amounts.size() > 1 || facts("amount").anyMatch(fact -> !fact.detail().equals("sum"))) {
      return Optional.of("No one field was always a number, and named as all that is paid.");
    }
    String field = amounts.get(0);
    if (reading.setup().protectsAny()
        || reading.setup().routes().stream().anyMatch(route -> wouldMatchAnew(route, field))) {
      return Optional.of("It would change what other routes do.");
    }
    if (!refunds.haveTheirAmounts()) {
      return Optional.of("Set the refunds' own amount_field with it.");
    }
    if (!isUnitClear(field)) {
      return Optional.of("The traffic does not show its unit.");
    }
    boolean readsCurrency = configured.currencyField() != null || isCurrencyClear();
    if (isMajor()
        && (facts("fine").findAny().isPresent() || !(readsCurrency || currencies.isEmpty()))) {
      return Optional.of("Its decimals depend on a currency_field that was not found.");
    }
    return Optional.empty();
  }

  /** A range with no field of its own looks at {@code amount} until there is an amount_field. */
  private static boolean wouldMatchAnew(RouteConfig route, String field) {
    RouteConfig.AmountRange range = route.amount();
    return range != null
        && range.field() == null
        && route.amountField() == null
        && !field.equals("amount");
  }

  private boolean isMajor() {
    return configured.amountUnit() == AmountUnit.MAJOR
        || refunds.needsMajorUnits()
        || facts("decimal").findAny().isPresent();
  }

  private boolean isUnitClear(String field) {
    boolean seemsMinor = endpoints.stream().anyMatch(one -> seemsMinor(one, field));
    if (!isMajor()) {
      return seemsMinor;
    }
    return !seemsMinor
        && !refunds.anyAmount(SuggestedAmount::seemsMinor)
        && (configured.amountUnit() == AmountUnit.MAJOR || refunds.mayChangeUnit());
  }

  private static boolean seemsMinor(Endpoint endpoint, String field) {
    long seen = endpoint.count("amount", field) + endpoint.count("refund_part", field);
    return endpoint.count("decimal", field) == 0
        && (NAMED_MINOR.matcher(field).matches()
            || (seen >= WHOLE_AMOUNTS_TO_MEAN_MINOR && !NAMED_MAJOR.matcher(field).matches()));
  }

  private boolean isCurrencyClear() {
    return currencies.size() == 1
        && facts("currency").allMatch(fact -> fact.detail().equals("code"));
  }

  /** Takes what it writes out of {@code rest}, the file's own entries. */
  void write(Map<Object, Object> rest, Yaml yaml) {
    boolean isSuggested = isSuggested();
    if (isSuggested) {
      rest.remove("amount_field");
      yaml.comment(
              INDENT,
              "What is paid, and so the most that can be refunded."
                  + (isMajor() ? "" : " None had decimals, so 999 is read as 9.99."))
          .entry(INDENT, "amount_field", amounts.get(0));
    } else if (isOpen()) {
      yaml.comment(
          INDENT,
          "CHECK: set amount_field to what is paid. Is it one of %s? %s"
              .formatted(String.join(", ", amounts), doubt().orElseThrow()));
    }
    boolean isMajorAnew = isSuggested && isMajor() && configured.amountUnit() == AmountUnit.MINOR;
    if (isMajorAnew || refunds.needsMajorUnits()) {
      rest.remove("amount_unit");
      yaml.comment(INDENT, "Amounts had decimals.").entry(INDENT, "amount_unit", "major");
    }
    if (isSuggested && configured.currencyField() == null && isCurrencyClear()) {
      rest.remove("currency_field");
      yaml.entry(INDENT, "currency_field", currencies.get(0));
    }
  }
}
