package dev.switchback.observe;

import dev.switchback.config.AmountUnit;
import dev.switchback.payment.PaymentsConfig;
import dev.switchback.payment.RefundsConfig;
import dev.switchback.routing.config.RouteConfig;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The {@code refunds} section of a suggestion, and what each refund's route needs beside it. A
 * wrong field refuses good refunds, so a doubt is put to the reader.
 */
final class SuggestedRefunds {
  private static final String INDENT = "  ";
  private static final Pattern NAMES_A_CHARGE =
      Pattern.compile("(?i).*(pay|trans|txn|channel).*|(.*\\.)?(trade.?no|id)");

  /**
   * @param fields the route's own
   * @param doubts sentences; with any, no route is suggested
   */
  record Fit(Map<String, Object> fields, List<String> doubts) {}

  private final Reading reading;
  private final Setup setup;
  private final PaymentsConfig payments;
  private final List<RefundFields> endpoints;
  private final @Nullable String orderField;
  private final @Nullable String idField;
  private final @Nullable String amountField;

  SuggestedRefunds(Reading reading, @Nullable String orderField) {
    this.reading = reading;
    this.orderField = orderField;
    setup = reading.setup();
    payments = setup.payments();
    endpoints = reading.refunds().stream().map(RefundFields::new).toList();
    RefundsConfig written = payments.refunds();
    idField =
        choose(
            written.idField(),
            endpoints.stream().flatMap(one -> one.numbers().stream()).toList(),
            endpoints.stream().flatMap(one -> one.number().stream()).findFirst());
    amountField =
        choose(
            written.amountField(),
            endpoints.stream().flatMap(one -> one.amounts().stream()).toList(),
            endpoints.stream()
                .flatMap(one -> one.amount().filter(name -> canRead(one, name)).stream())
                .findFirst());
  }

  /** The file's field stays if the traffic has it, or if a route in force may rely on it. */
  private @Nullable String choose(
      @Nullable String written, List<String> seen, Optional<String> likeliest) {
    boolean stays = setup.protectsRefunds() || (written != null && seen.contains(written));
    return stays ? written : likeliest.orElse(written);
  }

  /** The unit holds for payments too, so it is changed only while none of theirs is read. */
  boolean mayChangeUnit() {
    return payments.amountField() == null
        && !setup.protectsAny()
        && setup.routes().stream().allMatch(route -> route.amountField() == null);
  }

  private boolean canRead(RefundFields refund, String amount) {
    return !refund.hasDecimals(amount)
        || payments.amountUnit() == AmountUnit.MAJOR
        || mayChangeUnit();
  }

  boolean needsMajorUnits() {
    return payments.amountUnit() == AmountUnit.MINOR
        && mayChangeUnit()
        && endpoints.stream().anyMatch(one -> amountOf(one).filter(one::hasDecimals).isPresent());
  }

  /** One that lacks its own would be read by the payments' field, or ask for all that is left. */
  boolean haveTheirAmounts() {
    return endpoints.stream().noneMatch(one -> amountOf(one).isEmpty() && mayBePartial(one));
  }

  private static boolean mayBePartial(RefundFields refund) {
    return !refund.amounts().isEmpty() || refund.refundsInParts();
  }

  boolean anyAmount(BiPredicate<Endpoint, String> test) {
    return endpoints.stream()
        .anyMatch(one -> amountOf(one).filter(name -> test.test(one.endpoint(), name)).isPresent());
  }

  private Optional<String> ownAmountField(Endpoint endpoint) {
    return setup.refundRouteOf(endpoint).map(RouteConfig::amountField);
  }

  /** What the file's author chose for refunds goes before what a name suggests. */
  private Optional<String> amountOf(RefundFields refund) {
    return ownAmountField(refund.endpoint())
        .or(
            () ->
                Optional.ofNullable(payments.refunds().amountField())
                    .filter(refund.amounts()::contains))
        .or(refund::amount);
  }

  Fit of(Endpoint endpoint) {
    Fit fit = new Fit(new LinkedHashMap<>(), new ArrayList<>());
    if (endpoint.count("unread_body") == endpoint.writes()) {
      fit.doubts().add("Their bodies were not read: name their order, number and amount yourself.");
      return fit;
    }
    RefundFields refund = new RefundFields(endpoint);
    fitOrder(endpoint, fit);
    fitNumber(refund, fit);
    fitAmount(refund, fit);
    return fit;
  }

  private void fitOrder(Endpoint endpoint, Fit fit) {
    String order = endpoint.orderField().orElse(null);
    if (order == null) {
      fit.doubts().add("No order was found there: name its field in the route's order_field.");
      return;
    }
    long lacking = endpoint.writesWithout(order);
    if (lacking > 0) {
      fit.doubts().add("%d had no %s, which a refund needs.".formatted(lacking, order));
    }
    boolean isFound =
        setup.refundRouteOf(endpoint).isPresent()
            ? setup.finds(endpoint, order, orderField)
            : order.equals(orderField);
    if (isFound || order.equals(Endpoint.IN_PATH)) {
      return;
    }
    boolean wasPaid =
        reading.payments().stream().anyMatch(one -> endpoint.count("after", one.toString()) > 0);
    if (!wasPaid && NAMES_A_CHARGE.matcher(order).matches()) {
      fit.doubts()
          .add("If %s is the order that was paid, make it the order_field.".formatted(order));
    } else {
      fit.fields().put("order_field", order);
    }
  }

  private void fitNumber(RefundFields refund, Fit fit) {
    if (idField != null && refund.isShared(idField)) {
      fit.doubts()
          .add("Different orders had the same %s, so it is no id_field.".formatted(idField));
    } else if (!refund.alwaysHasKey() && (idField == null || !refund.isAlwaysThere(idField))) {
      List<String> numbers = refund.numbers();
      fit.doubts()
          .add(
              "Each needs a key, or a number of its own in refunds.id_field."
                  + (numbers.isEmpty() ? "" : " Is it one of " + String.join(", ", numbers) + "?"));
    }
  }

  private void fitAmount(RefundFields refund, Fit fit) {
    String read =
        ownAmountField(refund.endpoint())
            .orElse(amountField == null ? payments.amountField() : amountField);
    String amount = amountOf(refund).orElse(null);
    if (amount == null) {
      // Whatever is read in its place is the order's total, or is absent and asks for all of it.
      if (read != null && mayBePartial(refund)) {
        fit.doubts().add(whichAmount(refund));
      }
    } else if (!canRead(refund, amount)) {
      fit.doubts().add("%s has decimals, which need `amount_unit: major`.".formatted(amount));
    } else if (!amount.equals(read)) {
      fit.fields().put("amount_field", amount);
    }
  }

  private static String whichAmount(RefundFields refund) {
    return refund.amounts().isEmpty()
        ? "No amount was found, and a refund without one asks for all that is left. If there is one, set amount_field."
        : "Set amount_field to what is refunded, not the order's total. Is it one of %s?"
            .formatted(String.join(", ", refund.amounts()));
  }

  void write(Map<?, ?> written, boolean isPaidAmountRead, Yaml yaml) {
    Map<Object, Object> rest = new LinkedHashMap<>(written);
    Yaml body = new Yaml();
    RefundsConfig configured = payments.refunds();
    if (!Objects.equals(idField, configured.idField())) {
      rest.remove("id_field");
      body.entry(INDENT, "id_field", idField);
    }
    if (!Objects.equals(amountField, configured.amountField())) {
      rest.remove("amount_field");
      body.entry(INDENT, "amount_field", amountField);
    }
    if (configured.referenceField() == null) {
      SuggestedPayments.writeReference(reading.refunds(), rest, body);
    }
    rest.forEach((key, value) -> body.entry(INDENT, key.toString(), value));
    writeAdvice(isPaidAmountRead, body);
    if (!body.toString().isEmpty()) {
      yaml.line("").section("refunds", body);
    }
  }

  private void writeAdvice(boolean isPaidAmountRead, Yaml yaml) {
    for (RefundFields refund : endpoints) {
      boolean isOverruled =
          refund.amount().isPresent() && !refund.amount().equals(amountOf(refund));
      if (amountOf(refund).isEmpty() || isOverruled) {
        yaml.comment(INDENT, refund.endpoint() + ": " + whichAmount(refund));
      }
    }
    if (endpoints.isEmpty()
        && isPaidAmountRead
        && amountField == null
        && setup.routes().stream()
            .anyMatch(
                route ->
                    route.action() == RouteConfig.Action.REFUND && route.amountField() == null)) {
      yaml.comment(
          INDENT,
          "No refund was observed. If yours name their amount otherwise than payments do, set"
              + " amount_field, or each will ask for the whole order.");
    }
    if (!endpoints.isEmpty() && !isPaidAmountRead) {
      yaml.comment(
          INDENT,
          "A refund has no cap until its payment's amount is known, which takes a provider's"
              + " confirmation or payments.amount_field. Set that, and `amount_unit: major` there if amounts are written as 9.99, not as 999.");
    }
  }
}
