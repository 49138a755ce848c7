package dev.switchback.config;

import java.nio.file.Path;

/** A mistake in the configuration. The message names the file, the key and the cause. */
public final class ConfigException extends RuntimeException {
  /** A mistake that another process found and worded. */
  public ConfigException(String message) {
    super(message);
  }

  public ConfigException(Path file, String cause) {
    super(file + ": " + cause);
  }

  public ConfigException(Path file, String key, String cause) {
    this(file, key + ": " + cause);
  }

  ConfigException(Path file, int line, String key, String cause) {
    super(file + ":" + line + ": " + (key.isEmpty() ? "" : key + ": ") + cause);
  }
}
