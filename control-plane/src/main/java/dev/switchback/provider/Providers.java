package dev.switchback.provider;

import dev.switchback.Refusal;
import dev.switchback.config.ProviderConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The channels' providers, kept in step with the configuration and with their key files. */
public final class Providers {
  private static final Logger LOG = LoggerFactory.getLogger(Providers.class);

  private record Connection(
      ProviderConfig config, List<Integer> fileHashes, Provider provider, boolean filesValid) {}

  private final Clock clock;
  private final Map<String, Connection> connections = new LinkedHashMap<>();
  private volatile Map<String, Provider> byChannel = Map.of();

  public Providers(Clock clock) {
    this.clock = clock;
  }

  public static Provider connect(ProviderConfig config, Clock clock) {
    return account(config).connect(config, clock);
  }

  /** Ask at each use: a reload or a new key file replaces a provider. */
  public Map<String, Provider> byChannel() {
    return byChannel;
  }

  /** Applies all of it or, when a changed account has a wrong key file, none. */
  public synchronized void configure(Map<String, ProviderConfig> accounts) {
    Map<String, Connection> next = connectionsFor(accounts);
    connections.clear();
    connections.putAll(next);
    rereadKeyFiles();
  }

  /** Refuses what {@link #configure} would, and changes nothing. */
  public synchronized void check(Map<String, ProviderConfig> accounts) {
    connectionsFor(accounts);
  }

  private Map<String, Connection> connectionsFor(Map<String, ProviderConfig> accounts) {
    Map<String, Connection> next = new LinkedHashMap<>();
    accounts.forEach(
        (channel, config) -> {
          Connection old = connections.get(channel);
          next.put(channel, old != null && old.config.equals(config) ? old : open(config));
        });
    return next;
  }

  /** Takes up replaced key files. While they are wrong or half replaced, the old keys serve. */
  public synchronized void rereadKeyFiles() {
    connections.replaceAll(this::reread);
    Map<String, Provider> providers = new LinkedHashMap<>();
    connections.forEach((channel, connection) -> providers.put(channel, connection.provider));
    byChannel = Collections.unmodifiableMap(providers);
  }

  public synchronized boolean keyFilesValid(String channel) {
    Connection connection = connections.get(channel);
    return connection == null || connection.filesValid;
  }

  private Connection reread(String channel, Connection old) {
    List<Integer> hashes = fileHashes(old.config);
    if (hashes.equals(old.fileHashes)) {
      return old;
    }
    try {
      Connection connection = open(old.config);
      LOG.info("{} now uses its new key files", channel);
      return connection;
    } catch (Refusal wrongFile) {
      LOG.warn("{} keeps its old keys: {}", channel, wrongFile.getMessage());
      return new Connection(old.config, hashes, old.provider, false);
    }
  }

  private Connection open(ProviderConfig config) {
    return new Connection(config, fileHashes(config), connect(config, clock), true);
  }

  /** By content: a copy that keeps a file's time, or a swapped link, is a change too. */
  private static List<Integer> fileHashes(ProviderConfig config) {
    return account(config).keyFiles().stream().map(Providers::hash).toList();
  }

  private static int hash(Path file) {
    try (var content = Files.newInputStream(file)) {
      return Arrays.hashCode(content.readNBytes(KeyFiles.MAX_BYTES));
    } catch (IOException unreadable) {
      return 0;
    }
  }

  static ProviderAccount account(ProviderConfig config) {
    return (ProviderAccount) config.account();
  }
}
