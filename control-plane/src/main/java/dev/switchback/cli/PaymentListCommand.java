package dev.switchback.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.config.Durations;
import dev.switchback.payment.AttemptKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "list",
    description = "List attempts to pay and to refund, newest first.",
    footer = {
      "",
      "Examples:",
      "  switchback payment list --state unknown --older-than 10m",
      "  switchback payment list --conflicts",
      "  switchback payment list --from 2026-12-24 --to 2026-12-25 --channel wechat",
      "  switchback payment list --kind refund --newer-than 24h"
    })
final class PaymentListCommand extends JsonCommand {
  @Parameters(arity = "0..1", paramLabel = "NAME", description = NamedPaymentCommand.NAMES)
  private @Nullable String name;

  @Option(
      names = "--kind",
      paramLabel = "KIND",
      split = ",",
      description = "Any of ${COMPLETION-CANDIDATES} (default: both; with --json, PAYMENT).")
  private List<AttemptKind> kinds = new ArrayList<>();

  @Mixin private PaymentFilterOptions filter;

  @Option(names = "--older-than", paramLabel = "AGE", description = "Begun at least this long ago.")
  private @Nullable Duration olderThan;

  @Option(names = "--newer-than", paramLabel = "AGE", description = "Begun at most this long ago.")
  private @Nullable Duration newerThan;

  @Option(names = "--after", paramLabel = "ATTEMPT", description = "Go on from an earlier page.")
  private @Nullable String after;

  @Mixin private ListOptions list;

  @Override
  public Integer call() {
    if (name != null && name.isBlank()) {
      throw usageError("NAME is empty");
    }
    ApiClient daemon = ApiClient.daemon(config());
    filter.check(this, daemon);
    Query query =
        new Query("/v1/payments")
            .with("kind", kinds().stream().map(AttemptKind::word).collect(Collectors.joining(",")))
            .with("q", name)
            .with("older_than", olderThan == null ? null : Durations.format(olderThan))
            .with("newer_than", newerThan == null ? null : Durations.format(newerThan))
            .with("after", after)
            .with("limit", list.limit());
    JsonNode page = daemon.get(filter.addTo(query).toString());
    print(page, () -> print(page));
    return ExitCode.OK;
  }

  /** A person must not miss a refund, and a script must not take one for a payment. */
  private List<AttemptKind> kinds() {
    if (!kinds.isEmpty()) {
      return kinds;
    }
    return json ? List.of(AttemptKind.PAYMENT) : List.of(AttemptKind.values());
  }

  private void print(JsonNode page) {
    Table table = new Table("BEGUN", "KEY", "ORDER", "CHANNEL", "STATUS", "AMOUNT", "LAST QUERY");
    for (JsonNode payment : page.path("payments")) {
      table.row(
          PaymentText.time(payment.path("created_at"), filter.days.zone()),
          payment.path("key").textValue(),
          payment.path("order").textValue(),
          PaymentText.channel(payment),
          status(payment),
          PaymentText.money(payment, "amount"),
          payment.path("last_query").textValue());
    }
    if (page.path("payments").isEmpty()) {
      out()
          .println(
              kinds().stream()
                  .map(kind -> kind.word() + "s")
                  .collect(Collectors.joining(" or ", "no such ", "")));
    } else {
      print(table);
    }
    if (page.has("next")) {
      out()
          .printf(
              "there are more (%s%d in all): add --after %s%n",
              page.has("total_capped") ? "over " : "",
              page.path("total").asInt(),
              Table.plain(page.path("next").asText()));
    }
    if (page.has("indexing")) {
      out().println(PaymentText.INDEXING);
    }
    PaymentText.freshness(page).forEach(out()::println);
  }

  private static Table.Cell status(JsonNode attempt) {
    Table.Cell status = PaymentText.status(attempt);
    return PaymentText.isRefund(attempt)
        ? new Table.Cell("refund " + status.text(), status.style())
        : status;
  }
}
