package dev.switchback.provider;

import dev.switchback.config.ProviderConfig;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;

/** What a provider's package makes of its keys in the configuration. */
public interface ProviderAccount extends ProviderConfig.Account {
  /** The files to watch: when one changes, the account is connected again. */
  List<Path> keyFiles();

  /** What {@code switchback check} should say of settings that are valid but have a cost. */
  default List<String> warnings() {
    return List.of();
  }

  /** Reads the key files, and refuses a wrong one by name. Sends nothing. */
  Provider connect(ProviderConfig config, Clock clock);
}
