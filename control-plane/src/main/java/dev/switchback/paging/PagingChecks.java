package dev.switchback.paging;

import dev.switchback.Refusal;
import dev.switchback.config.Finding;
import dev.switchback.http.BoundedHttp;
import java.net.URI;
import java.util.List;

/** Whether each Alertmanager takes alerts, for {@code switchback check}. */
public final class PagingChecks {
  private PagingChecks() {}

  public static List<Finding> live(PagingConfig config) {
    return config.alertmanagers().stream().map(url -> reach(config, url)).toList();
  }

  private static Finding reach(PagingConfig config, URI url) {
    String subject = "Alertmanager at " + url.getHost();
    try {
      new AlertmanagerClient(new BoundedHttp(config.caFile()), url, config.labels()).reach();
      return Finding.ok(subject, "takes alerts");
    } catch (Refusal e) {
      return Finding.failure(subject, String.valueOf(e.getMessage()));
    }
  }
}
