package dev.switchback.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.json.Json;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "list",
    description = "List the events that are waiting or dead, oldest first.",
    footer = {"", "Example:", "  switchback outbox list --dead --receiver orders"})
final class OutboxListCommand extends JsonCommand {
  @Option(
      names = "--receiver",
      paramLabel = "NAME",
      description = "A webhook's name, stream or kafka.")
  private @Nullable String receiver;

  @Option(names = "--dead", description = "Only dead letters.")
  private boolean dead;

  @Mixin private ListOptions list;

  @Override
  public Integer call() {
    Query query =
        new Query("/v1/outbox")
            .with("receiver", receiver)
            .with("dead", dead)
            .with("limit", list.limit());
    JsonNode listing = ApiClient.daemon(config()).get(query.toString());
    if (json) {
      out().println(Json.pretty(listing));
    } else if (listing.path("receivers").isEmpty()) {
      out().println("the outbox is empty");
    } else {
      printReceivers(listing.path("receivers"));
      out().println();
      printEvents(listing.path("events"));
    }
    return ExitCode.OK;
  }

  private void printReceivers(JsonNode receivers) {
    Table table = new Table("RECEIVER", "WAITING", "DEAD", "OLDEST");
    for (JsonNode depth : receivers) {
      table.row(
          depth.path("receiver").asText(),
          depth.path("waiting").asLong(),
          depth.path("dead").asLong(),
          PaymentText.time(depth.path("oldest")));
    }
    print(table);
  }

  private void printEvents(JsonNode events) {
    Table table = new Table("ID", "RECEIVER", "TYPE", "ABOUT", "TRIES", "NEXT TRY", "LAST ERROR");
    for (JsonNode event : events) {
      table.row(
          event.path("id").asText(),
          event.path("receiver").asText(),
          event.path("type").asText(),
          event.path("subject").asText(),
          event.path("failures").asInt(),
          event.path("dead").asBoolean()
              ? new Table.Cell("dead", "bold,red")
              : PaymentText.time(event.path("next_try_at")),
          event.path("last_error").textValue());
    }
    print(table);
  }
}
