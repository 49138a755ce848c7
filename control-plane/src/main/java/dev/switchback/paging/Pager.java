package dev.switchback.paging;

import dev.switchback.Refusal;
import dev.switchback.http.BoundedHttp;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps one Alertmanager told of the pages that are firing.
 *
 * <p>A page is never withdrawn; it runs out. Prometheus is a scrape behind, and would raise a
 * withdrawn page again as a new one.
 */
final class Pager {
  private static final Duration LIFETIME = Duration.ofSeconds(30);
  private static final Duration REFRESH = Duration.ofSeconds(10);

  private final JsonPost post;
  private final URI alertmanager;
  private final Map<String, String> externalLabels;
  private final Map<Page, Instant> sentAt = new EnumMap<>(Page.class);

  Pager(BoundedHttp http, URI alertmanager, Map<String, String> externalLabels) {
    this.post = new JsonPost(http);
    this.alertmanager = alertmanager;
    this.externalLabels = externalLabels;
  }

  /**
   * Sends the pages that are new or need refreshing.
   *
   * @throws Refusal when Alertmanager does not take one; the next call tries it again
   */
  void update(Set<Page> firing, Instant now) {
    sentAt.keySet().retainAll(firing);
    for (Page page : firing) {
      Instant last = sentAt.get(page);
      if (last == null || Duration.between(last, now).abs().compareTo(REFRESH) >= 0) {
        send(alerts(page, now));
        sentAt.put(page, now);
      }
    }
  }

  /** Posts an empty list of alerts, which pages nobody. */
  void test() {
    send(List.of());
  }

  private void send(List<Map<String, Object>> alerts) {
    post.send("Alertmanager", URI.create(alertmanager + "/api/v2/alerts"), alerts);
  }

  private List<Map<String, Object>> alerts(Page page, Instant now) {
    return List.of(
        Map.ofEntries(
            Map.entry("labels", page.labels(externalLabels)),
            Map.entry("annotations", page.annotations()),
            Map.entry("startsAt", now),
            Map.entry("endsAt", now.plus(LIFETIME))));
  }
}
