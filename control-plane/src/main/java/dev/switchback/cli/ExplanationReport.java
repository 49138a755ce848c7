package dev.switchback.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.config.Money;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Help.Ansi;

/** The gateway's explanation of one request, for people. */
record ExplanationReport(JsonNode explanation, PrintWriter out, Ansi ansi) {
  void print() {
    for (JsonNode skipped : explanation.path("skipped")) {
      line("Skipped", text(skipped, "route") + ": no match on " + text(skipped, "differs"));
    }
    line("Route", text(explanation, "route") + ", action " + text(explanation, "action"));
    if (explanation.path("lookalike").asBoolean()) {
      line("Path", "not this route's as it stands, but some servers would read it so");
    }
    printFound();
    if (!explanation.path("segment_by").isEmpty()) {
      line("Segment", segment());
    }
    if (explanation.path("guarded").asBoolean()) {
      line(
          "Guard",
          text(explanation, "kind").equals("refund")
              ? "claimed first, within what is left of its payment; a repeated key is answered from its refund instead"
              : "claimed first; a repeated key is answered from its payment instead");
    }
    if (text(explanation, "mode").equals("observe")) {
      line(
          "Mode",
          "observe: it is forwarded unchanged; the result below is what enforcing would do");
    }
    line("Result", result());
    if (explanation.has("channels")) {
      out.println();
      channels().print(out, ansi);
    }
  }

  private void printFound() {
    Map<String, String> fields = new TreeMap<>();
    explanation
        .path("fields")
        .properties()
        .forEach(field -> fields.put(field.getKey(), field.getValue().asText()));
    String label = "Fields";
    for (Map.Entry<String, String> field : fields.entrySet()) {
      line(label, field.getKey() + " = " + field.getValue());
      label = "";
    }
    JsonNode found = explanation.path("found");
    for (String part : List.of("Key", "Refund", "Order", "Identity", "Amount", "Currency")) {
      JsonNode value = found.path(part.toLowerCase(Locale.ROOT));
      if (value.isTextual()) {
        line(part, part.equals("Amount") ? amount(found) : value.asText());
      }
    }
    if (found.has("major")) {
      line("Amount", text(found, "major") + " in major units of its payment's currency");
    } else if (found.has("takes_rest")) {
      line("Amount", "none is given, so it asks for all that is left");
    } else if (found.has("kind") && !found.has("amount")) {
      line("Amount", "not read, so there is no cap; see refunds.amount_field");
    }
  }

  /** With the number that is stored, which shows whether {@code amount_unit} is right. */
  private static String amount(JsonNode found) {
    long minorUnits = Long.parseLong(text(found, "amount"));
    return "%s (%s in minor units)"
        .formatted(Money.text(minorUnits, found.path("currency").textValue()), minorUnits);
  }

  private String result() {
    JsonNode refusal = explanation.path("refusal");
    if (!refusal.isMissingNode()) {
      return "refused with %s %s: %s"
          .formatted(text(refusal, "status"), text(refusal, "code"), text(refusal, "detail"));
    }
    return switch (text(explanation, "kind")) {
      case "pass" -> "forwarded with no channel";
      case "follow" -> "goes to the channel that holds its order; see `switchback payment show`";
      case "refund" -> "goes to the channel that took the order, or to none if that was never seen";
      default ->
          "the next such request goes to "
              + text(explanation, "channel")
              + (explanation.path("last_resort").asBoolean() ? ", as a last resort" : "");
    };
  }

  private String segment() {
    String fields =
        explanation.path("segment_by").valueStream().map(JsonNode::asText).collect(joining("/"));
    if (!explanation.has("segment")) {
      return "no usable " + fields + ", so it borrows the rates of the whole route";
    }
    return fields
        + " = "
        + ApprovalText.segment(text(explanation, "segment"))
        + (explanation.path("is_segment_apart").asBoolean()
            ? ", learned apart: the rates below are its own"
            : ", not learned apart, so it borrows the rates of the whole route");
  }

  private Table channels() {
    boolean learns = text(explanation, "prefer").equals("approval");
    Table table =
        learns
            ? new Table("CHANNEL", "STATE", "APPROVED", "SAMPLES", "SHARE", "WHY")
            : new Table("CHANNEL", "STATE", "SHARE", "WHY");
    for (JsonNode channel : explanation.path("channels")) {
      List<Object> cells = new ArrayList<>(List.of(text(channel, "name"), text(channel, "state")));
      if (learns) {
        JsonNode rate = channel.at("/approval/rate");
        long samples = channel.at("/approval/samples").asLong();
        cells.add(ApprovalText.rate(rate.isNumber() ? rate.asDouble() : null, samples));
        cells.add(samples);
      }
      cells.add(RoutingText.percent(channel.path("share").asDouble()));
      cells.add(text(channel, "why"));
      table.row(cells.toArray());
    }
    return table;
  }

  private void line(String label, String text) {
    out.printf("%-9s%s%n", label, Table.plain(text));
  }

  private static String text(JsonNode node, String member) {
    return node.path(member).asText();
  }
}
