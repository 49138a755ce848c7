package dev.switchback.paging;

import dev.switchback.Refusal;
import dev.switchback.http.BoundedHttp;
import dev.switchback.http.JsonPost;
import dev.switchback.paging.alert.Page;
import dev.switchback.paging.alert.Sight;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps one Alertmanager told of the pages that are firing.
 *
 * <p>A page is never withdrawn; it runs out. Prometheus is a scrape behind, and would raise a
 * withdrawn page again as a new one.
 */
final class AlertmanagerClient {
  private static final Duration LIFETIME = Duration.ofSeconds(30);
  private static final Duration REFRESH = Duration.ofSeconds(10);

  private final JsonPost post;
  private final URI alertmanager;
  private final Map<String, String> externalLabels;
  private final Map<String, Instant> sentAt = new HashMap<>();

  AlertmanagerClient(BoundedHttp http, URI alertmanager, Map<String, String> externalLabels) {
    this.post = new JsonPost(http);
    this.alertmanager = alertmanager;
    this.externalLabels = externalLabels;
  }

  /**
   * Sends the direct pages that are new or need refreshing.
   *
   * @throws Refusal when Alertmanager does not take one; the next call tries it again
   */
  void update(Sight sight, Instant now) {
    List<Page> firing = sight.shown().stream().filter(page -> page.alert().isDirect()).toList();
    sentAt.keySet().retainAll(firing.stream().map(Page::key).toList());
    for (Page page : firing) {
      Instant last = sentAt.get(page.key());
      if (last == null || Duration.between(last, now).abs().compareTo(REFRESH) >= 0) {
        raise(page.labels(externalLabels), page.annotations(), now);
        sentAt.put(page.key(), now);
      }
    }
  }

  /** Raises an alert, which runs out unless it is raised again. */
  void raise(Map<String, String> labels, Map<String, String> annotations, Instant now) {
    send(
        List.of(
            Map.ofEntries(
                Map.entry("labels", labels),
                Map.entry("annotations", annotations),
                Map.entry("startsAt", now),
                Map.entry("endsAt", now.plus(LIFETIME)))));
  }

  /** Posts an empty list of alerts, which pages nobody. */
  void reach() {
    send(List.of());
  }

  private void send(List<Map<String, Object>> alerts) {
    JsonPost.Answer answer =
        post.send("Alertmanager", URI.create(alertmanager + "/api/v2/alerts"), alerts);
    if (!answer.isSuccess()) {
      throw new Refusal("Alertmanager answered " + answer.status());
    }
  }
}
