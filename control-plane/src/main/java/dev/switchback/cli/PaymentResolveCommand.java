package dev.switchback.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.Refusal;
import dev.switchback.json.Json;
import dev.switchback.payment.Attempt;
import dev.switchback.payment.PaymentState;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "resolve",
    description =
        "Settle an open payment or refund, or close its conflict. Who and why go on its timeline.",
    footer = {
      "",
      "FAILED, CANCELLED and RELEASED let the order be paid again: first make sure",
      "with the provider that it was not paid, and no longer can be.",
      "",
      "For a refund, they let its amount be refunded again: first make sure that it",
      "was not made, and no longer can be. Name it by its key or number, never its order.",
      "",
      "Examples:",
      "  switchback payment resolve order-1042 --status succeeded --reason 'on the statement'",
      "  switchback payment resolve refund-7 --status failed --reason 'the bank refused it'"
    })
final class PaymentResolveCommand extends NamedPaymentCommand {
  enum Resolution {
    SUCCEEDED,
    FAILED,
    CANCELLED,
    RELEASED,
    PENDING
  }

  @Option(
      names = "--status",
      required = true,
      paramLabel = "STATUS",
      description = "One of ${COMPLETION-CANDIDATES}.")
  private Resolution status;

  @Option(names = "--reason", required = true, paramLabel = "TEXT", description = "How you know.")
  private String reason;

  @Option(
      names = "--rev",
      paramLabel = "N",
      description = "Refuse if it has changed since `payment show` gave this revision.")
  private @Nullable Integer rev;

  @Override
  public Integer call() {
    if (reason.isBlank()) {
      throw usageError("--reason is empty");
    }
    ApiClient daemon = ApiClient.daemon(config());
    JsonNode before = theOpenOne(currentAttempts(daemon));
    JsonNode after =
        daemon.post(
            "/v1/payments/" + before.path("attempt").asText() + "/resolve",
            Map.of(
                "status",
                status,
                "reason",
                reason,
                "by",
                actor(),
                "rev",
                rev != null ? rev : before.path("rev").asInt()));
    out().println(json ? Json.pretty(after) : PaymentText.change(before, after));
    return ExitCode.OK;
  }

  private JsonNode theOpenOne(Found found) {
    List<JsonNode> all = ofOneKind(found);
    List<JsonNode> open = all.stream().filter(PaymentText::isOpen).toList();
    if (open.isEmpty() && PaymentState.valueOf(status.name()).kind() == PaymentState.Kind.UNPAID) {
      open = all.stream().filter(PaymentResolveCommand::isPaidUnguarded).toList();
    }
    if (open.isEmpty()) {
      List<JsonNode> refunds = found.refunds().stream().filter(PaymentText::isOpen).toList();
      throw new Refusal(
          "nothing is open: "
              + PaymentText.describe(all)
              + (refunds.isEmpty() ? "" : "; " + byOwnName(refunds)));
    }
    return theOnly(open);
  }

  /**
   * Settled attempts count too: a refund that has just ended must not leave its name to a payment.
   */
  private List<JsonNode> ofOneKind(Found found) {
    List<JsonNode> refunds = found.namedRefunds();
    if (refunds.isEmpty() && found.payments().isEmpty()) {
      throw new Refusal("that order has no payment; " + byOwnName(found.refunds()));
    }
    if (!refunds.isEmpty() && !found.payments().isEmpty()) {
      throw new Refusal(
          "a payment and a refund have that name, so name one attempt by its id: %s; %s"
              .formatted(PaymentText.describe(found.payments()), PaymentText.describe(refunds)));
    }
    return refunds.isEmpty() ? found.payments() : refunds;
  }

  private static String byOwnName(List<JsonNode> refunds) {
    return "a refund is resolved by its own key, number or id: " + PaymentText.describe(refunds);
  }

  /** It rests on a report or a callback alone, so an operator may take it back. */
  private static boolean isPaidUnguarded(JsonNode attempt) {
    return attempt.path("attempt").asText().startsWith(Attempt.UNSEEN)
        && PaymentState.valueOf(attempt.path("status").asText()).isPaid();
  }
}
