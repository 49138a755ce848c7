package dev.switchback.paging;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What Alertmanager posts to a webhook, as far as a chat message needs it. */
record Notification(List<Alert> alerts) {
  private static final int MAX_ALERTS = 10;
  private static final int MAX_VALUE_LENGTH = 200;

  record Alert(
      @Nullable String status,
      @Nullable Map<String, String> labels,
      @Nullable Map<String, String> annotations) {

    private String text() {
      boolean resolved = "resolved".equals(status);
      String headline =
          "[%s] %s: %s"
              .formatted(
                  resolved ? "RESOLVED" : value(labels, "severity"),
                  value(labels, "alertname"),
                  value(annotations, "summary"));
      return resolved ? headline : headline + "\n" + value(annotations, "runbook_url");
    }
  }

  Notification {
    if (alerts == null || alerts.isEmpty() || alerts.stream().anyMatch(Objects::isNull)) {
      throw new IllegalArgumentException("alerts must list at least one alert");
    }
  }

  String text() {
    String shown = alerts.stream().limit(MAX_ALERTS).map(Alert::text).collect(joining("\n\n"));
    int more = alerts.size() - MAX_ALERTS;
    return "Switchback\n" + shown + (more > 0 ? "\n\nand " + more + " more" : "");
  }

  /** One short line. Feishu reads tags even in plain text, such as the one that calls everyone. */
  private static String value(@Nullable Map<String, String> values, String name) {
    String value = values == null ? "" : requireNonNullElse(values.get(name), "");
    return value
        .replaceAll("\\p{Cntrl}+", " ")
        .replace('<', '\u2039')
        .codePoints()
        .limit(MAX_VALUE_LENGTH)
        .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
        .toString();
  }
}
