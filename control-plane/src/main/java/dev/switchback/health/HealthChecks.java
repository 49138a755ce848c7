package dev.switchback.health;

import dev.switchback.Refusal;
import dev.switchback.config.Finding;
import dev.switchback.health.probe.ProbeResult;
import dev.switchback.health.probe.ProbeRun;
import dev.switchback.health.probe.ProbesConfig;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The part of {@code switchback check} that is about probes. */
public final class HealthChecks {
  private HealthChecks() {}

  public static List<Finding> offline(Map<String, ProbesConfig> channels) {
    return channels.entrySet().stream()
        .filter(channel -> channel.getValue().types().isEmpty())
        .map(
            channel ->
                Finding.warning(
                    "probes of " + channel.getKey(),
                    "none, so only failing payments can take the channel out"))
        .toList();
  }

  /** Channels are probed side by side, or many hanging ones would take minutes. */
  public static List<Finding> live(ProbeRun run, Map<String, ProbesConfig> channels) {
    Executor threadEach = task -> new Thread(task, "check").start();
    List<CompletableFuture<List<Finding>>> running =
        channels.entrySet().stream()
            .map(
                channel ->
                    CompletableFuture.supplyAsync(
                        () -> probe(run, channel.getKey(), channel.getValue()), threadEach))
            .toList();
    return running.stream().flatMap(channel -> channel.join().stream()).toList();
  }

  private static List<Finding> probe(ProbeRun run, String channel, ProbesConfig probes) {
    try {
      return run.of(probes, true).stream().map(step -> finding(channel, step)).toList();
    } catch (Refusal e) {
      return List.of(Finding.failure("probes of " + channel, String.valueOf(e.getMessage())));
    }
  }

  private static Finding finding(String channel, ProbeRun.Step step) {
    String subject = step.type().title() + " probe of " + channel;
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
}
