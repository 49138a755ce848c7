package dev.switchback.system.grafana;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.system.paging.Prometheus;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Finds the names in a query that Prometheus has never seen. An answer alone would hide one: behind
 * an {@code or}, among alternatives, or in a {@code by}.
 */
record Spelling(Prometheus prometheus) {
  private static final Pattern GROUPING = Pattern.compile("\\b(?:by|on) \\(([^)]*)\\)");
  private static final Pattern SELECTOR =
      Pattern.compile("\\b(?!(?:and|or)\\b)([A-Za-z_][\\w:]*+)(?! *\\()(?:\\{([^}]*)})?");
  private static final Pattern ALTERNATIVES = Pattern.compile("(\\w+)=~\"(\\w+(?:\\|\\w+)+)\"");

  List<String> unknownIn(String query) {
    List<String> unknown = new ArrayList<>();
    Set<String> labels = new HashSet<>(Set.of(""));
    for (MatchResult selector : all(SELECTOR, GROUPING.matcher(query).replaceAll(""))) {
      JsonNode found = prometheus.ask("series", "match[]", selector.group());
      if (found.isEmpty()) {
        unknown.add(selector.group());
      }
      found.forEach(series -> series.fieldNames().forEachRemaining(labels::add));
      for (MatchResult choice : all(ALTERNATIVES, selector.group())) {
        List<String> seen = found.findValuesAsText(choice.group(1));
        Pattern.compile("\\|")
            .splitAsStream(choice.group(2))
            .filter(value -> !seen.contains(value))
            .forEach(unknown::add);
      }
    }
    all(GROUPING, query).stream()
        .flatMap(grouping -> Pattern.compile(", ").splitAsStream(grouping.group(1)))
        .filter(label -> !labels.contains(label))
        .forEach(unknown::add);
    return unknown;
  }

  private static List<MatchResult> all(Pattern pattern, String text) {
    return pattern.matcher(text).results().toList();
  }
}
