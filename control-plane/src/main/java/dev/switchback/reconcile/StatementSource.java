package dev.switchback.reconcile;

import dev.switchback.provider.Provider;
import dev.switchback.statement.StatementConfig;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a day's statement comes from. */
public interface StatementSource {
  sealed interface Fetched {}

  record Found(Statement statement) implements Fetched {}

  record NotReady(String reason) implements Fetched {}

  record NoTrades() implements Fetched {}

  Fetched fetch(StatementDay day, Path scratch);

  static StatementSource file(Path file) {
    return file(file, file.toString());
  }

  static StatementSource file(Path file, String name) {
    return (day, scratch) -> new Found(new Statement(file, name));
  }

  /** The channel's folder, or else its provider. */
  static Optional<StatementSource> daily(StatementConfig config, @Nullable Provider provider) {
    Path folder = config.daily().folder();
    return folder != null
        ? Optional.of(new StatementFolder(folder))
        : Optional.ofNullable(provider).map(StatementDownload::new);
  }
}
