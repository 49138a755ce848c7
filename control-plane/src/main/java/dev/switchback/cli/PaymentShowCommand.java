package dev.switchback.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.json.Json;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(
    name = "show",
    description = "Show every attempt of a payment or a refund with its timeline, oldest first.",
    footer = {
      "",
      "A payment is shown with its refunds.",
      "",
      "Examples:",
      "  switchback payment show order-1042",
      "  switchback payment show refund-7"
    })
final class PaymentShowCommand extends NamedPaymentCommand {
  private record Shown(List<JsonNode> payments, List<JsonNode> refunds, boolean current) {}

  @Override
  public Integer call() {
    Found found = attempts(ApiClient.daemon(config()));
    Set<String> inside =
        found.payments().stream()
            .flatMap(payment -> payment.path("refunds").valueStream())
            .map(refund -> refund.path("attempt").asText())
            .collect(Collectors.toSet());
    List<JsonNode> apart =
        found.refunds().stream()
            .filter(refund -> !inside.contains(refund.path("attempt").asText()))
            .toList();
    if (json) {
      out().println(Json.pretty(new Shown(found.payments(), apart, found.current())));
      return ExitCode.OK;
    }
    printOldestFirst(found.payments());
    printOldestFirst(apart);
    if (found.hasMore()) {
      out().println("older attempts are left out; `payment list NAME` pages through all");
    }
    if (!found.current()) {
      out().println(PaymentText.BEHIND);
    }
    return ExitCode.OK;
  }

  private void printOldestFirst(List<JsonNode> newestFirst) {
    for (int i = newestFirst.size() - 1; i >= 0; i--) {
      JsonNode attempt = newestFirst.get(i);
      printFacts(attempt);
      printTimeline(attempt);
      printOldestFirst(attempt.path("refunds").valueStream().toList());
    }
  }

  private void printFacts(JsonNode payment) {
    for (String field :
        List.of(
            "kind",
            "attempt",
            "key",
            "refund",
            "order",
            "payment",
            "identity",
            "channel",
            "status")) {
      printFact(field, payment.path(field).textValue());
    }
    printFact("revision", payment.path("rev").asText());
    printFact("instead of", payment.path("diverted_from").textValue());
    printFact("known as", payment.path("channel_reference").textValue());
    printFact("expires", PaymentText.time(payment.path("expires_at")));
    printFact("amount", PaymentText.money(payment, "amount"));
    printFact(
        PaymentText.isRefund(payment) ? "returned" : "paid",
        PaymentText.money(payment, "paid_amount"));
    if (!payment.path("refunds").isEmpty()) {
      printFact("refunded", PaymentText.money(payment, "refunded"));
      printFact("reserved", PaymentText.money(payment, "refunding"));
      printFact("left", PaymentText.money(payment, "refundable"));
    }
    if (payment.has("refunds_omitted")) {
      printFact(
          "refunds", payment.path("refunds_omitted") + " older ones are not below this attempt");
    }
    if (payment.has("conflict")) {
      String standing = PaymentText.hasOpenConflict(payment) ? ", open" : ", closed";
      printFact("conflict", payment.path("conflict").path("kind").asText() + standing);
    }
    printFact("last query", payment.path("last_query").textValue());
    printFact("next query", PaymentText.time(payment.path("next_query_at")));
    out().println();
  }

  private void printFact(String name, @Nullable String value) {
    if (value != null) {
      out().printf("%-11s %s%n", name, Table.plain(value));
    }
  }

  private void printTimeline(JsonNode payment) {
    Table table = new Table("TIME", "EVENT", "STATUS", "CHANNEL", "SOURCE", "BY", "DETAIL");
    for (JsonNode step : payment.path("timeline")) {
      table.row(
          PaymentText.time(step.path("at")),
          step.path("event").asText(),
          PaymentText.status(step),
          PaymentText.channel(step),
          step.path("source").asText(),
          step.path("actor").textValue(),
          Stream.of(PaymentText.detail(payment, step), step.path("reference").textValue())
              .filter(Objects::nonNull)
              .collect(Collectors.joining("; ")));
    }
    print(table);
    out().println();
  }
}
