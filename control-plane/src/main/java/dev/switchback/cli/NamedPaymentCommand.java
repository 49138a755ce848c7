package dev.switchback.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.Refusal;
import dev.switchback.payment.AttemptKind;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What the commands about one payment or refund share: finding its attempts. */
abstract class NamedPaymentCommand extends JsonCommand {
  static final String NAMES =
      "A key, an order, a channel reference, a transaction or refund number, or an attempt's id.";

  private static final int MOST_ATTEMPTS = 1000;

  @Parameters(index = "0", paramLabel = "NAME", description = NAMES)
  private String name;

  @Option(names = "--identity", paramLabel = "ID", description = "Only this identity's.")
  private @Nullable String identity;

  /**
   * The attempts that have the name, newest first.
   *
   * @param refunds those of the order that it names, and those that it names themselves
   * @param namedRefunds only the latter
   * @param current false when Redis may hold later changes
   */
  record Found(
      List<JsonNode> payments,
      List<JsonNode> refunds,
      List<JsonNode> namedRefunds,
      boolean current,
      boolean hasMore) {}

  /**
   * At least one attempt. Each kind has a page of its own, so that neither crowds out the other.
   */
  Found attempts(ApiClient daemon) {
    JsonNode payments = page(daemon, AttemptKind.PAYMENT);
    JsonNode refunds = page(daemon, AttemptKind.REFUND);
    String meant = refunds.path("q").asText();
    List<JsonNode> named =
        refunds.path("payments").valueStream().filter(refund -> has(refund, meant)).toList();
    Found found =
        new Found(
            // The API also finds a payment by the name of its refund.
            payments
                .path("payments")
                .valueStream()
                .filter(payment -> named.isEmpty() || has(payment, meant))
                .toList(),
            refunds.path("payments").valueStream().toList(),
            named,
            payments.path("current").asBoolean() && refunds.path("current").asBoolean(),
            payments.has("next") || refunds.has("next"));
    if (found.payments().isEmpty() && found.refunds().isEmpty()) {
      throw new Refusal(
          "no payment has the key, order, channel reference or attempt '%s', nor has a refund%s%s"
              .formatted(
                  meant,
                  found.current() ? "" : "; " + PaymentText.BEHIND,
                  payments.has("indexing") ? "; " + PaymentText.INDEXING : ""));
    }
    return found;
  }

  /** The attempt that an operator means to change may be one that the journal does not have yet. */
  Found currentAttempts(ApiClient daemon) {
    Found found = attempts(daemon);
    if (!found.current()) {
      throw new Refusal(PaymentText.BEHIND + "; try again");
    }
    return found;
  }

  static JsonNode theOnly(List<JsonNode> open) {
    if (open.size() > 1) {
      throw new Refusal(
          "several attempts are open, so name one by its id: " + PaymentText.describe(open));
    }
    return open.get(0);
  }

  /** Whether the name is the attempt's own. A refund's order is not: that names the payment. */
  private static boolean has(JsonNode attempt, String name) {
    String number = PaymentText.isRefund(attempt) ? "refund" : "order";
    return attempt.path("timeline").findValuesAsText("reference").contains(name)
        || Stream.of("attempt", "key", number, "channel_reference")
            .anyMatch(field -> name.equals(attempt.path(field).textValue()));
  }

  private JsonNode page(ApiClient daemon, AttemptKind kind) {
    Query query =
        new Query("/v1/payments")
            .with("kind", kind.word())
            .with("q", name)
            .with("identity", identity)
            // An operator decides by what this finds, so it never comes from a replica.
            .with("primary", true)
            .with("limit", MOST_ATTEMPTS);
    JsonNode page = daemon.get(query.toString());
    if (!page.has("q")) {
      throw usageError("NAME is empty");
    }
    return page;
  }
}
