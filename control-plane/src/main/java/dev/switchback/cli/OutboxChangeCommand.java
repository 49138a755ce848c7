package dev.switchback.cli;

import dev.switchback.Refusal;
import dev.switchback.json.Json;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** What retrying and discarding share: they choose events, and report how many. */
abstract class OutboxChangeCommand extends ConfiguredCommand {
  @Parameters(arity = "0..1", paramLabel = "ID", description = "Only this event.")
  private @Nullable String id;

  boolean namesAnEvent() {
    return id != null;
  }

  String change(String path, @Nullable String receiver) {
    // An unset shell variable must not turn one event into all of them.
    if ("".equals(id) || "".equals(receiver)) {
      throw usageError("ID and --receiver cannot be empty");
    }
    Object choice = Json.MAPPER.createObjectNode().put("id", id).put("receiver", receiver);
    int count = ApiClient.daemon(config()).post(path, choice).path("count").asInt();
    if (count == 0 && id != null) {
      throw new Refusal("the outbox has no event '" + id + "'; see `switchback outbox list`");
    }
    // A receiver that has left the file still has its events; only a name with none is a slip.
    if (count == 0 && receiver != null && !config().outbox().receivers().contains(receiver)) {
      throw usageError("unknown receiver '" + receiver + "'; see `switchback outbox list`");
    }
    return count == 1 ? "1 event" : count + " events";
  }
}
