package dev.switchback.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.Refusal;
import dev.switchback.json.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "cancel",
    description = "Close an open payment at its provider, so that its order can be paid again.",
    footer = {
      "",
      "The order is freed only once the close is confirmed. Who and why go on its timeline.",
      "",
      "Example:",
      "  switchback payment cancel order-1042 --reason 'the customer wants to pay by card'"
    })
final class PaymentCancelCommand extends NamedPaymentCommand {
  @Option(names = "--reason", required = true, paramLabel = "TEXT", description = "Why.")
  private String reason;

  @Override
  public Integer call() {
    if (reason.isBlank()) {
      throw usageError("--reason is empty");
    }
    ApiClient daemon = ApiClient.daemon(config());
    Found found = currentAttempts(daemon);
    if (found.payments().isEmpty()) {
      throw new Refusal(
          "only a payment can be cancelled: " + PaymentText.describe(found.refunds()));
    }
    List<JsonNode> open = found.payments().stream().filter(PaymentText::isOpen).toList();
    if (open.isEmpty()) {
      throw new Refusal("nothing is open: " + PaymentText.describe(found.payments()));
    }
    JsonNode before = theOnly(open);
    // The order that was meant may be the one that is settled.
    if (found.payments().stream().anyMatch(other -> isOfAnotherOrder(before, other))) {
      throw new Refusal(
          "several orders have that name, so give --identity or an attempt's id: "
              + PaymentText.describe(found.payments()));
    }
    JsonNode after =
        daemon.post(
            "/v1/payments/" + before.path("attempt").asText() + "/cancel",
            Map.of("reason", reason, "by", actor()));
    out().println(json ? Json.pretty(after) : PaymentText.change(before, after));
    return ExitCode.OK;
  }

  private static boolean isOfAnotherOrder(JsonNode one, JsonNode other) {
    return Stream.of("identity", "order")
        .anyMatch(
            name -> one.has(name) && other.has(name) && !one.get(name).equals(other.get(name)));
  }
}
