package dev.switchback.health;

import dev.switchback.Refusal;
import dev.switchback.config.Finding;
import dev.switchback.daemon.Config;
import dev.switchback.health.probe.ProbeResult;
import dev.switchback.health.probe.ProbeRun;
import dev.switchback.health.probe.Probes;
import dev.switchback.http.BoundedHttp;
import dev.switchback.paging.Pager;
import dev.switchback.routing.config.ChannelConfig;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The part of {@code switchback check} that is about probes and paging. */
public final class HealthChecks {
  private HealthChecks() {}

  public static List<Finding> offline(Config config) {
    List<Finding> findings = new ArrayList<>();
    for (ChannelConfig channel : config.channels().values()) {
      String subject = "probes of " + channel.name();
      if (Probes.typesOf(channel).isEmpty()) {
        findings.add(
            Finding.warning(subject, "none, so only failing payments can take the channel out"));
      }
    }
    return findings;
  }

  /** Channels are probed side by side, or many hanging ones would take minutes. */
  public static List<Finding> live(Config config) {
    Executor threadEach = task -> new Thread(task, "check").start();
    List<CompletableFuture<List<Finding>>> running =
        config.channels().values().stream()
            .map(channel -> CompletableFuture.supplyAsync(() -> probe(config, channel), threadEach))
            .toList();
    List<Finding> findings = new ArrayList<>();
    running.forEach(channel -> findings.addAll(channel.join()));
    config.paging().alertmanagers().forEach(url -> findings.add(reach(config, url)));
    return findings;
  }

  private static List<Finding> probe(Config config, ChannelConfig channel) {
    try {
      return ProbeRun.of(config, channel, true).stream()
          .map(step -> finding(channel, step))
          .toList();
    } catch (Refusal e) {
      return List.of(
          Finding.failure("probes of " + channel.name(), String.valueOf(e.getMessage())));
    }
  }

  private static Finding finding(ChannelConfig channel, ProbeRun.Step step) {
    String subject = step.type().title() + " probe of " + channel.name();
    ProbeResult result = step.result();
    if (result == null) {
      return Finding.warning(subject, "skipped, since an earlier probe failed");
    }
    return switch (result.outcome()) {
      case PASSED ->
          Finding.ok(subject, result.describe() + " in " + result.latency().toMillis() + " ms");
      case RATE_LIMITED, INCONCLUSIVE -> Finding.warning(subject, result.describe());
      case DOWN, CREDENTIALS, REJECTED -> Finding.failure(subject, result.describe());
    };
  }

  private static Finding reach(Config config, URI url) {
    String subject = "Alertmanager at " + url.getHost();
    try {
      new Pager(new BoundedHttp(config.paging().caFile()), url, config.paging().labels()).test();
      return Finding.ok(subject, "takes alerts");
    } catch (Refusal e) {
      return Finding.failure(subject, String.valueOf(e.getMessage()));
    }
  }
}
