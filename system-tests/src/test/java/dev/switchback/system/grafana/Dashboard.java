package dev.switchback.system.grafana;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.harness.Unchecked;
import dev.switchback.json.Json;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.paging.Prometheus;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Asks Prometheus what Grafana would ask it for the shipped dashboard. */
record Dashboard(Prometheus prometheus, String rateInterval, String channel) {
  static final Path FILE = Checkout.root().resolve("grafana/switchback.json");
  static final JsonNode JSON = Json.tree(Unchecked.get(() -> Files.readString(FILE)));

  /** Where a legend or a display name takes a label's value. */
  static final Pattern LABEL = Pattern.compile("(?:\\{\\{|\\$\\{__field\\.labels\\.)(\\w+)}+");

  static List<JsonNode> panels() {
    return JSON.path("panels").valueStream().filter(panel -> panel.has("targets")).toList();
  }

  static String naming(JsonNode panel, JsonNode target) {
    return panel
        .at("/fieldConfig/defaults/displayName")
        .asText(target.path("legendFormat").asText());
  }

  String expression(JsonNode target) {
    return target
        .required("expr")
        .asText()
        .replace("$__rate_interval", rateInterval)
        .replace("$__interval", "1s")
        .replace("$__range", "10m")
        .replace("$channel", channel);
  }

  /** At a whole step, so that no total is extrapolated past its last sample. */
  JsonNode series(JsonNode target) {
    String query = expression(target);
    String now = Long.toString(Instant.now().getEpochSecond());
    JsonNode data =
        target.path("instant").asBoolean()
            ? prometheus.ask("query", "query", query, "time", now)
            : prometheus.ask("query_range", "query", query, "start", now, "end", now, "step", "1");
    return data.required("result");
  }

  /** What the panel shows now, by the name of each line or bar. */
  Map<String, Double> values(String title) {
    JsonNode panel = panel(title);
    Map<String, Double> values = new TreeMap<>();
    for (JsonNode target : panel.path("targets")) {
      for (JsonNode series : series(target)) {
        JsonNode labels = series.path("metric");
        String name =
            LABEL
                .matcher(naming(panel, target))
                .replaceAll(
                    use -> Matcher.quoteReplacement(labels.required(use.group(1)).asText()));
        JsonNode sample = series.has("value") ? series.at("/value/1") : series.at("/values/0/1");
        if (values.put(name, Double.valueOf(sample.asText())) != null) {
          throw new AssertionError(title + " has two series named '" + name + "'");
        }
      }
    }
    return values;
  }

  /** A tile's one number, or null for no data. */
  Double value(String title) {
    return values(title).get("");
  }

  /** The word with which each row of a timeline ends. */
  Map<String, String> words(String title) {
    JsonNode byValue = panel(title).at("/fieldConfig/defaults/mappings/0/options");
    Map<String, String> words = new TreeMap<>();
    values(title)
        .forEach(
            (name, value) -> {
              String number = Integer.toString(value.intValue());
              words.put(name, byValue.path(number).path("text").asText(number));
            });
    return words;
  }

  static JsonNode panel(String title) {
    return panels().stream()
        .filter(panel -> panel.path("title").asText().equals(title))
        .findFirst()
        .orElseThrow();
  }
}
