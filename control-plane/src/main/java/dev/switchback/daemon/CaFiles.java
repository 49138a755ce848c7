package dev.switchback.daemon;

import dev.switchback.Refusal;
import dev.switchback.config.ConfigException;
import dev.switchback.config.Finding;
import dev.switchback.http.Tls;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opens every {@code ca_file} but the providers', which are opened with their keys. */
final class CaFiles {
  private record Setting(String key, @Nullable Path file) {}

  private CaFiles() {}

  static List<Finding> failures(Config config) {
    Setting gateway = new Setting("gateway.ca_file", config.gateway().caFile());
    return failures(Stream.concat(Stream.of(gateway), ofDaemon(config)));
  }

  /** For the daemon's reload, so that no part fails on its file after another has changed. */
  static void requireUsable(Config config) {
    List<Finding> failures = failures(ofDaemon(config));
    if (!failures.isEmpty()) {
      throw new ConfigException(config.file(), failures.get(0).subject(), failures.get(0).text());
    }
  }

  private static Stream<Setting> ofDaemon(Config config) {
    List<Setting> all = new ArrayList<>();
    all.add(new Setting("redis.ca_file", config.redis().login().caFile()));
    all.add(new Setting("payments.ca_file", config.payments().resolver().caFile()));
    all.add(new Setting("paging.ca_file", config.paging().caFile()));
    for (var webhook : config.outbox().webhooks()) {
      all.add(new Setting("outbox.webhooks." + webhook.name() + ".ca_file", webhook.caFile()));
    }
    for (var channel : config.probes().entrySet()) {
      String key = "channels." + channel.getKey() + ".probes";
      channel.getValue().caFiles().forEach(file -> all.add(new Setting(key, file)));
    }
    return all.stream();
  }

  private static List<Finding> failures(Stream<Setting> settings) {
    return settings.map(CaFiles::failure).flatMap(Optional::stream).toList();
  }

  private static Optional<Finding> failure(Setting setting) {
    try {
      Optional.ofNullable(setting.file()).ifPresent(Tls::roots);
      return Optional.empty();
    } catch (Refusal e) {
      return Optional.of(Finding.failure(setting.key(), String.valueOf(e.getMessage())));
    }
  }
}
