package dev.switchback.payment.sync;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.switchback.config.AmountUnit;
import dev.switchback.config.Currencies;
import dev.switchback.json.Json;
import dev.switchback.payment.Payment;
import dev.switchback.payment.Step;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Brings a record from format 1 to format 2. Format 1 stored a major amount times 100 in every
 * currency, and did not note all the channels that may have news of an earlier attempt.
 *
 * @param unit {@code payments.amount_unit}, which the records themselves do not tell
 */
record RecordUpgrade(AmountUnit unit, Instant now) {
  private static final int MAX_AMOUNT_DIGITS = 18;

  /** The channels to which an open attempt's key and order were sent before. */
  record WasOn(Set<String> key, Set<String> order) {
    static final WasOn NOWHERE = new WasOn(Set.of(), Set.of());
  }

  /** The next revision, and the step that explains it. */
  record Upgraded(Payment payment, Step step) {}

  boolean changesAmountsIn(@Nullable String currency) {
    return unit == AmountUnit.MAJOR
        && currency != null
        && Currencies.exponent(currency) != Currencies.USUAL_EXPONENT;
  }

  /** Empty if the record is right as it is. */
  Optional<Upgraded> of(Payment old, WasOn wasOn) {
    ObjectNode record = (ObjectNode) Json.tree(old.json());
    // A success that was never sent has no route in either format, and a provider's amount.
    if (old.route() != null || old.unseen() || record.has("is_upgraded")) {
      return Optional.empty();
    }
    List<String> done = new ArrayList<>();
    if (old.amount() != null && changesAmountsIn(old.currency())) {
      correctAmount(record, old.amount(), Objects.requireNonNull(old.currency()), done);
    }
    if (!old.state().isSettled()) {
      Set<String> ofOrder = new TreeSet<>(wasOn.order());
      record.path("failed_on").fieldNames().forEachRemaining(ofOrder::add);
      record.remove("failed_on");
      noteChannels(record, "order", ofOrder, done);
      noteChannels(record, "key", new TreeSet<>(wasOn.key()), done);
    }
    if (done.isEmpty()) {
      return Optional.empty();
    }
    // Redis may hand it to a journal that was put back to format 1, which must not scale it again.
    record.put("is_upgraded", true).put("rev", old.rev() + 1);
    String detail = String.join("; ", done);
    Step step =
        new Step(
            now, "upgrade", "upgrade", old.state(), old.state(), old.channel(), detail, null, null);
    return Optional.of(new Upgraded(Payment.parse(Json.write(record)), step));
  }

  private static void correctAmount(
      ObjectNode record, long stored, String currency, List<String> done) {
    int exponent = Currencies.exponent(currency);
    BigDecimal minor =
        BigDecimal.valueOf(stored, Currencies.USUAL_EXPONENT)
            .movePointRight(exponent)
            .stripTrailingZeros();
    String digits = minor.toPlainString();
    String why = "it was stored with 2 decimals, and %s has %d".formatted(currency, exponent);
    if (minor.scale() > 0 || digits.length() > MAX_AMOUNT_DIGITS) {
      record.remove("amount");
      done.add("amount %d removed as unsure: %s".formatted(stored, why));
    } else if (stored != 0) {
      record.put("amount", digits);
      done.add("amount %d corrected to %s: %s".formatted(stored, digits, why));
    }
  }

  private static void noteChannels(
      ObjectNode record, String name, Set<String> channels, List<String> done) {
    if (!channels.isEmpty()) {
      ObjectNode wasOn = record.putObject(name + "_was_on");
      channels.forEach(channel -> wasOn.put(channel, true));
      done.add(
          "noted that its %s was on %s before, so that old news cannot free it"
              .formatted(name, String.join(", ", channels)));
    }
  }
}
